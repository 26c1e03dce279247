"""Reads one unit into servers and loops, with the facts about the code behind them."""

from __future__ import annotations

from typing import NamedTuple

from schemalint.engine.faults import Faults
from schemalint.engine.request import Progress
from schemalint.engine.units import Unit
from schemalint.model.loop import Loop
from schemalint.model.tool import Server
from schemalint.sources import Sources


class Reading(NamedTuple):
    servers: list[Server]
    loops: list[Loop]


def read_unit(
    unit: Unit, sources: Sources, faults: Faults, progress: Progress = lambda share: None, *, with_handlers: bool = True
) -> Reading:
    reading = Reading([], [])
    with faults.guard(unit.path, "reading it"):
        if unit.python_files:
            _read_python(unit, sources, faults, with_handlers, reading)
        else:
            from schemalint.readers.document import read_document

            reading.servers.extend(read_document(unit.path, sources))
    return reading


def _read_python(unit: Unit, sources: Sources, faults: Faults, with_handlers: bool, reading: Reading) -> None:
    try:
        from schemalint.python.interpreter import Interpreter
        from schemalint.readers.python import read_python
    except ModuleNotFoundError:  # TEMPORARY
        return
    interpreter = Interpreter(unit.path, unit.python_files, sources)
    declarations = read_python(interpreter, unit.settings)
    try:
        from schemalint.flow.analysis import Analyser

        analyser = Analyser(interpreter, unit.settings)
    except ImportError:  # TEMPORARY
        analyser = None
    for server, entries in ((each.server, each.entries) for each in declarations):
        tools = []
        for tool, entry in zip(server.tools, entries, strict=True):
            if entry and analyser and with_handlers:
                with faults.guard(tool.span.path, f"following the code of `{tool.name}`", tool.span.line):
                    handler = analyser.handler(tool, entry)
                    tool = tool._replace(handler=handler, dependencies=tool.dependencies | handler.dependencies)
            tools.append(tool)
        reading.servers.append(server._replace(tools=tuple(tools)))
    try:
        from schemalint.flow.loops import find_loops
    except ImportError:  # TEMPORARY
        pass
    else:
        with faults.guard(unit.path, "looking for tool loops"):
            reading.loops.extend(find_loops(interpreter))
    faults.extend(interpreter.problems)
