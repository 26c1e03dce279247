"""Has the code behind a unit's tools followed, or takes the outcome from the cache."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

from schemalint.engine.faults import Faults
from schemalint.engine.reading.interpreter import UnitInterpreter, unmarked
from schemalint.engine.request import Progress
from schemalint.engine.units import Unit
from schemalint.flow.analysis import Analyser
from schemalint.flow.facts import Switches
from schemalint.flow.summaries.events import Summary
from schemalint.model.handler import Handler
from schemalint.model.tool import NOTHING, Tool
from schemalint.python.entry import Entry
from schemalint.python.signatures import written_function

if TYPE_CHECKING:
    from schemalint.engine.reading.handler_cache import HandlerCache


class StoredFlows(NamedTuple):
    """What values that are kept between calls add to the tools."""

    changes: tuple[tuple[int, Handler | None, frozenset[str]], ...]
    """The position of each tool that gains a sink, with its new handler and dependencies."""
    dependencies: frozenset[str]
    is_widened: bool


class _RecordingAnalyser(Analyser):
    walks: list[Summary] | None = None

    def stored_flows(self, tools: Sequence[Tool], entries: Sequence[Entry | None]) -> StoredFlows:
        walks = self.walks = []
        pairs = enumerate(zip(tools, self.with_stored_flows(tools, entries), strict=True))
        return StoredFlows(
            tuple((position, new.handler, new.dependencies) for position, (old, new) in pairs if new is not old),
            frozenset[str]().union(*(walk.all_files() for walk in walks)),
            any(walk.cut_at is not None for walk in walks),
        )

    def walk(self, *arguments: Any) -> Summary:
        walk = super().walk(*arguments)
        if self.walks is not None:
            self.walks.append(walk)
        return walk


def with_handlers(
    tools: list[Tool],
    entries: Sequence[Entry | None],
    unit: Unit,
    interpreter: UnitInterpreter,
    cache: HandlerCache | None,
    faults: Faults,
    progress: Progress,
) -> list[Tool]:
    analyser, switches, tools = _RecordingAnalyser(interpreter, unit.settings), Switches(interpreter), list(tools)
    with interpreter.marking_lookups():
        for position, (tool, entry) in enumerate(zip(tools, entries, strict=True)):
            with faults.guard(tool.span.path, f"following the code of `{tool.name}`", tool.span.line):
                analyse = partial(analyser.handler, tool, entry) if entry else lambda: None
                if handler := cache.step(_key_of(tool, entry), analyse) if cache else analyse():
                    files = unmarked(handler.dependencies)
                    switch, mark = handler.switch or switches.over(tool), handler.approval_mark or switches.mark(tool)
                    handler = handler._replace(switch=switch, approval_mark=mark, dependencies=files)
                    tools[position] = tool._replace(handler=handler, dependencies=tool.dependencies | files)
            progress((position + 1) / len(tools))
        with faults.guard(unit.path, "following the values that its tools keep"):
            join = partial(analyser.stored_flows, tools, entries)
            stored = cache.step(_key_of_stored_flows(tools, entries), join) if cache else join()
            for position, handler, files in stored.changes:
                tools[position] = tools[position]._replace(handler=handler, dependencies=files)
    if interpreter.budget.is_large:
        # The search for loops comes next, and can use their memory.
        analyser.release()
    return tools


def _key_of(tool: Tool, entry: Entry | None) -> tuple[object, ...]:
    """Some readers match a tool with its function by the text of function bodies, which no outline covers."""
    definition = tool._replace(places=NOTHING, documented=NOTHING, output_schema=None)
    function = written_function(entry.function) if entry else None
    if not entry or not function:
        return (definition,)
    return definition, function.scope.module.span(function.node), entry.passing, entry.called_as


def _key_of_stored_flows(tools: Sequence[Tool], entries: Sequence[Entry | None]) -> tuple[object, ...]:
    """The tools that keep what some tool reads, or read what some tool keeps."""
    handlers = [(position, tool.handler) for position, tool in enumerate(tools) if tool.handler]
    kept = {place for _, handler in handlers for place in handler.keeps}
    shared = frozenset(place for _, handler in handlers for place in handler.reads & kept)
    return shared, *(
        (position, _key_of(tools[position], entries[position]))
        for position, handler in handlers
        if shared & handler.keeps or shared & handler.reads
    )
