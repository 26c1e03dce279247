"""Finds, among the calls of a walk, those that an unguarded argument reaches."""

from __future__ import annotations

import ast
import re
import zlib
from collections.abc import Iterator

from schemalint.catalog.models import Models, Sink, matches
from schemalint.flow.commands import Exposure, command_exposures, exposures, words_of
from schemalint.flow.data import TAINTED, constant
from schemalint.flow.events import Called, Run
from schemalint.flow.library import selected
from schemalint.flow.repairs import repair_for
from schemalint.flow.syntax import last_name
from schemalint.flow.taint import Step, Taint
from schemalint.model.sinks import SinkFlow, SinkKind
from schemalint.model.span import Label, Span
from schemalint.model.tool import Tool

_ARRIVALS: dict[SinkKind, str] = {
    "sql": "run as a query by",
    "shell": "run in a shell by",
    "argv": "given to a program by",
    "eval": "run as code by",
    "path": "used as a path by",
    "url": "requested by",
    "template": "compiled as a template by",
    "deserialize": "turned into objects by",
}
_MAX_TRACE = 24


class _Arrival:
    """The arguments that reach one call for one kind of harm."""

    def __init__(self, event: Called, sink: Sink) -> None:
        self.event = event
        self.sink = sink
        self.whole: dict[str, Taint] = {}
        self.spliced: dict[str, Taint] = {}


def find_sinks(root: Run, tool: Tool, models: Models) -> tuple[SinkFlow, ...]:
    arrivals: dict[tuple[ast.AST, SinkKind], _Arrival] = {}
    for run, event in root.walk() if root.reaches_sink else ():
        if type(event) is not Called or not run.reaches_sink:
            continue
        for sink in _sinks(event, models):
            for kind, taint, by_design in _exposures(event, sink, models):
                arrival = arrivals.setdefault((event.site.node, kind), _Arrival(event, sink))
                (arrival.whole if by_design else arrival.spliced).setdefault(taint.parameter, taint)
    return tuple(flow for (_, kind), arrival in arrivals.items() for flow in _flows(kind, arrival, tool))


def _sinks(event: Called, models: Models) -> Iterator[Sink]:
    """The first model of each kind that fits. A command is run either by a shell or without one."""
    candidates = [sink for name in event.names for sink in models.sinks_for(name)]
    if not candidates or all(data.level != TAINTED for data in event.inputs()):
        return
    seen: set[str] = set()
    for sink in candidates:
        kind = "shell" if sink.kind == "argv" else sink.kind
        if kind not in seen and _fits(event, sink):
            seen.add(kind)
            yield sink


def _fits(event: Called, sink: Sink) -> bool:
    if sink.when and not any(_holds(condition, event) for condition in sink.when):
        return False
    if any(_holds(condition, event) for condition in sink.unless):
        return False
    if sink.receivers:
        variable = last_name(getattr(getattr(event.site.node, "func", None), "value", event.site.node)).lower()
        is_own_type = event.receiver is not None and (event.receiver.texts or event.receiver.taints)
        return not is_own_type and any(f"_{variable}".endswith(f"_{word}") for word in sink.receivers)
    texts = (text for data in selected(event, sink.arguments) for text in data.texts)
    return not sink.looks_like or any(re.search(sink.looks_like, text[:2000]) for text in texts)


def _holds(condition: str, event: Called) -> bool:
    keyword, is_flag, _ = condition.partition("=True")
    if is_flag:
        given = event.arguments.keywords.get(keyword)
        return given is not None and given.when_true is not None
    inputs = event.inputs()
    names = [name for data in inputs for name in data.names]
    names += ["builtins.list()" for data in inputs[:1] if data.items is not None]
    return any(matches(condition, name) for name in names)


def _exposures(event: Called, sink: Sink, models: Models) -> Iterator[Exposure]:
    given = selected(event, sink.arguments)
    if sink.kind != "argv":
        for data in given:
            yield from exposures(sink.kind, data, event.guards)
        return
    words = [constant(sink.program)] if sink.program else []
    words += [word for data in given for word in words_of(data)]
    yield from command_exposures(words, models.programs, event.guards)


def _flows(kind: SinkKind, arrival: _Arrival, tool: Tool) -> Iterator[SinkFlow]:
    event, sink = arrival.event, arrival.sink
    span = event.site.module.span(event.site.node)
    callee = _callee(event)
    # An argument that may be the whole statement gains nothing from being spliced into it too.
    spliced = {name: taint for name, taint in arrival.spliced.items() if name not in arrival.whole}
    for by_design, taints in ((False, spliced), (True, arrival.whole)):
        if not taints:
            continue
        first = next(iter(taints.values()))
        trace = (*_trace(first, tool), Label(span, f"{_ARRIVALS[kind]} `{callee}`"))
        is_own = kind == sink.kind
        repair = repair_for(event, sink, list(taints.values()), by_design, tool) if is_own else None
        yield SinkFlow(
            kind, span, _signature(event), tuple(taints), by_design, trace, sink.help if is_own else "", repair
        )


def _signature(event: Called) -> str:
    literals = (node.value for node in ast.walk(event.site.node) if isinstance(node, ast.Constant))
    words = " ".join(word for text in literals if isinstance(text, str) for word in text.split())
    return f"{event.method} {zlib.crc32(words.encode(errors='replace')):08x}"


def _callee(event: Called) -> str:
    """As its reader knows it: `subprocess.run`, `open`, `cursor.execute`."""
    name = event.names[0]
    if "(" not in name and not name.startswith("?"):
        return name.removeprefix("builtins.")
    function = getattr(event.site.node, "func", None)
    owner = function.value if isinstance(function, ast.Attribute) and function.attr == event.method else None
    variable = last_name(owner) if isinstance(owner, ast.Name | ast.Attribute) else ""
    return f"{variable}.{event.method}" if variable else event.method


def _trace(taint: Taint, tool: Tool) -> list[Label]:
    steps: list[Step] = []
    step = taint.trace
    while step:
        steps.append(step)
        step = step.previous
    labels = [Label(step.site.module.span(step.site.node), step.message) for step in steps[-2::-1]]
    if len(labels) > _MAX_TRACE:
        del labels[_MAX_TRACE // 2 : -_MAX_TRACE // 2]
    return [Label(_declaration(taint, tool), f"the model chooses `{taint.parameter}`"), *dict.fromkeys(labels)]


def _declaration(taint: Taint, tool: Tool) -> Span:
    name = taint.parameter.partition("/")[0]
    place = tool.places.get(("inputSchema", "properties", name))
    return place.span if place else tool.span
