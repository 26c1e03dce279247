"""The summaries that a handler reaches, and their events, sorted for the observers."""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from typing import Any, TypeVar

from schemalint.flow.facts.syntax import exits, outline
from schemalint.flow.summaries.events import Block, E, Entered, Event, Read, Summary, Tested
from schemalint.flow.summaries.symbols import Symbols
from schemalint.flow.values import marks
from schemalint.flow.values.data import FlowValue
from schemalint.model.span import Span

T = TypeVar("T")


class _Seen(dict[Summary, tuple[Any, ...]]):
    """What one observer has found in each summary."""

    def __init__(self, observe: Callable[[Summary], Iterable[Any]]) -> None:
        self._observe = observe

    def __missing__(self, summary: Summary) -> tuple[Any, ...]:
        found = self[summary] = tuple(self._observe(summary))
        return found


class Notes:
    """What observers have found. Tools share most of their summaries, so one of these serves a whole project."""

    def __init__(self) -> None:
        self.of_summaries: dict[Callable[[Summary], Any], _Seen] = {}
        self.of_events: dict[tuple[Callable[..., Any], int], tuple[Event, tuple[Any, ...]]] = {}
        """By the identity of the event, which is kept so that no other can take it."""


class Survey:
    def __init__(self, root: Summary, symbols: Symbols, notes: Notes) -> None:
        self.root = root
        self.symbols = symbols
        self.callers: dict[Summary, tuple[Summary, Entered]] = {}
        """The first call of each summary."""
        self._add_callees(root)
        self.summaries = [root, *self.callers]
        """Each before those that it calls."""
        self._notes = notes
        self._events: dict[type, list[Any]] = {}

    def _add_callees(self, caller: Summary) -> None:
        for call in caller.events_of(Entered):
            if call.summary not in self.callers and call.summary is not self.root:
                self.callers[call.summary] = (caller, call)
                self._add_callees(call.summary)

    def events(self, kind: type[E]) -> list[tuple[Summary, E]]:
        if kind not in self._events:
            self._events[kind] = [(summary, event) for summary in self.summaries for event in summary.events_of(kind)]
        return self._events[kind]

    def gather(self, observe: Callable[[Summary], Iterable[T]], summaries: Iterable[Summary] | None = None) -> list[T]:
        """All that `observe` finds in the summaries. It sees each summary once in a project, whichever tool asks."""
        seen = self._notes.of_summaries.get(observe)
        if seen is None:
            seen = self._notes.of_summaries[observe] = _Seen(observe)
        return list(chain.from_iterable(map(seen.__getitem__, self.summaries if summaries is None else summaries)))

    def study(self, observe: Callable[[Summary, E], Iterable[T]], summary: Summary, event: E) -> tuple[T, ...]:
        """As `gather`, for one event."""
        key = (observe, id(event))
        if key not in self._notes.of_events:
            self._notes.of_events[key] = (event, tuple(observe(summary, event)))
        return self._notes.of_events[key][1]

    @property
    def entry_span(self) -> Span | None:
        """The first line of the function that the framework calls."""
        entered = self.root.events_of(Entered)
        if not entered:
            return None
        site = entered[-1].summary.site
        span = site.module.span(site.node)
        return span._replace(end_line=span.line, end_column=span.column + len("def"))

    def stack(self, summary: Summary, event: Event) -> Iterator[tuple[Summary, Event]]:
        """An event, and the calls that lead to it from the innermost on."""
        while summary is not self.root:
            yield summary, event
            summary, event = self.callers[summary]

    def blocks(self, summary: Summary, event: Event) -> Iterator[Block]:
        """The conditional code around an event, also in the functions that lead to it."""
        while summary is not self.root:
            block = event.block
            while block:
                yield block
                block = block.parent
            summary, event = self.callers[summary]


def enclosing(event: Event) -> Iterator[Block]:
    block = event.block
    while block:
        yield block
        block = block.parent


def arms_around(event: Event) -> set[tuple[ast.AST, bool]]:
    return {(block.node, block.taken) for block in enclosing(event)}


def stands_for(data: FlowValue, label: str) -> bool:
    """Whether it is the whole mapping of arguments or the tool's name, as `label` says, and no part of it."""
    return any(taint.origin == (label,) for taint in data.taints)


def function_name(summary: Summary) -> str:
    return getattr(summary.site.node, "name", "")


def span_of(event: Event) -> Span:
    return event.site.module.span(event.site.node)


def encloses(outer: Span, inner: Span) -> bool:
    return outer.path == inner.path and outer.line <= inner.line <= outer.end_line


def whole_parameter(data: FlowValue) -> str | None:
    """The parameter that a value is, at most trimmed or in another case."""
    if len(data.taints) == 0 or len({taint.parameter for taint in data.taints}) > 1:
        return None
    parameter = data.taints[0].parameter
    partial = marks.EMBEDDED | marks.CHARACTER
    if parameter and all(len(taint.origin) == 1 and not taint.marks & partial for taint in data.taints):
        return parameter
    return None


def parameters_behind(summary: Summary, expression: ast.AST) -> tuple[str, ...]:
    """The arguments that an expression depends on, also through calls that the walk knows nothing about."""
    function = outline(summary.site.node)
    nodes = function.sources(expression)
    found: list[str] = []
    for name in function.variables_behind(expression):
        data = summary.parameters.get(name)
        if data and data.level:
            found += [taint.parameter for taint in data.taints if taint.parameter]
    for read in summary.events_of(Read):
        container = read.container
        if container.level and container.fields and read.site.node in nodes:
            part = container.fields.get(read.key.text)
            found += part.parameters if part else ()
    return tuple(dict.fromkeys(found))


def is_refused_on(summary: Summary, *values: ast.AST) -> bool:
    """Whether an `if` that depends on one of these expressions can end the function."""
    function = outline(summary.site.node)
    tests = (event.site.node for event in summary.events_of(Tested))
    refusals = (test.test for test in tests if isinstance(test, ast.If) and exits(test.body))
    return any(not set(values).isdisjoint(function.sources(test)) for test in refusals)
