"""Reads one unit into servers and loops, with the facts about the code behind them."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from schemalint.engine.faults import Faults
from schemalint.engine.request import Request
from schemalint.engine.units import Unit
from schemalint.model.loop import Loop
from schemalint.model.tool import Server
from schemalint.sources import Sources

if TYPE_CHECKING:
    from schemalint.python.interpreter import Interpreter
    from schemalint.readers.python import Declaration

_SHARE_OF_DEFINITIONS = 0.4


class Reading:
    """Imports each layer only when a unit needs it."""

    def __init__(self, unit: Unit, request: Request, *, follow_code: bool = True) -> None:
        self.sources = Sources(request.overlay)
        self.faults = Faults()
        self.servers: list[Server] = []
        self.loops: list[Loop] = []
        self._unit = unit
        self._request = request
        with self.faults.guard(unit.path, "reading it"):
            if unit.python_files:
                self._read_python(follow_code)
            else:
                self._read_document()

    def _read_document(self) -> None:
        from schemalint.readers.document import read_document

        self.servers = read_document(self._unit.path, self.sources)

    def _read_python(self, follow_code: bool) -> None:
        from schemalint.flow.loops import find_loops
        from schemalint.python.interpreter import Interpreter
        from schemalint.readers.python import read_python

        unit, memory = self._unit, self._request.memory
        interpreter = Interpreter(unit.path, unit.python_files, self.sources, memory.trees if memory else None)
        declarations = read_python(interpreter, unit.settings)
        self.servers = [declaration.server for declaration in declarations]
        if follow_code:
            if any(entry for declaration in declarations for entry in declaration.entries):
                self.servers = self._with_handlers(declarations, interpreter)
            with self.faults.guard(unit.path, "looking for tool loops"):
                self.loops = find_loops(interpreter)
        self.faults.extend(interpreter.problems)

    def _with_handlers(self, declarations: list[Declaration], interpreter: Interpreter) -> list[Server]:
        from schemalint.flow.analysis import Analyser

        analyser, memory = Analyser(interpreter, self._unit.settings), self._request.memory
        recall = memory.handlers_of(self._unit, self.sources) if memory else lambda tool, analyse: analyse()
        done, total = 0, sum(len(declaration.entries) for declaration in declarations)
        servers = []
        for declaration in declarations:
            tools = []
            for tool, entry in zip(declaration.server.tools, declaration.entries, strict=True):
                with self.faults.guard(tool.span.path, f"following the code of `{tool.name}`", tool.span.line):
                    if entry and (handler := recall(tool, partial(analyser.handler, tool, entry))):
                        tool = tool._replace(handler=handler, dependencies=tool.dependencies | handler.dependencies)
                tools.append(tool)
                done += 1
                self._request.progress(_SHARE_OF_DEFINITIONS + (1 - _SHARE_OF_DEFINITIONS) * done / total)
            servers.append(declaration.server._replace(tools=tuple(tools)))
        return servers
