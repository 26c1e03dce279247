"""One pass over a handler's events, sorted for the observers."""

from __future__ import annotations

import ast
from collections import defaultdict
from collections.abc import Iterator
from typing import Any, TypeVar

from schemalint.flow import marks
from schemalint.flow.data import Data
from schemalint.flow.events import Block, Entered, Event, Read, Run
from schemalint.flow.facts.syntax import outline
from schemalint.model.span import Span

E = TypeVar("E", bound=Event)


class Survey:
    def __init__(self, root: Run) -> None:
        self.root = root
        self.callers: dict[Run, tuple[Run, Entered]] = {}
        """The first call of each run."""
        self._events: dict[type, list[Any]] = defaultdict(list)
        for pair in root.walk():
            event = pair[1]
            self._events[type(event)].append(pair)
            if type(event) is Entered and event.run is not root:
                self.callers.setdefault(event.run, (pair[0], event))

    def events(self, kind: type[E]) -> list[tuple[Run, E]]:
        return self._events[kind]

    @property
    def entry_span(self) -> Span | None:
        """The first line of the function that the framework calls."""
        entered = [event for event in self.root.events if type(event) is Entered]
        if not entered:
            return None
        site = entered[-1].run.site
        span = site.module.span(site.node)
        return span._replace(end_line=span.line, end_column=span.column + len("def"))

    def stack(self, run: Run, event: Event) -> Iterator[tuple[Run, Event]]:
        """An event, and the calls that lead to it from the innermost on."""
        while run is not self.root:
            yield run, event
            run, event = self.callers[run]

    def blocks(self, run: Run, event: Event) -> Iterator[Block]:
        """The conditional code around an event, also in the functions that lead to it."""
        for _, step in self.stack(run, event):
            yield from enclosing(step)


def enclosing(event: Event) -> Iterator[Block]:
    block = event.block
    while block:
        yield block
        block = block.parent


def own_events(run: Run, kind: type[E]) -> list[E]:
    return [event for event in run.events if type(event) is kind]


def span_of(event: Event) -> Span:
    return event.site.module.span(event.site.node)


def whole_parameter(data: Data) -> str | None:
    """The parameter that a value is, at most trimmed or in another case."""
    if len(data.taints) == 0 or len({taint.parameter for taint in data.taints}) > 1:
        return None
    parameter = data.taints[0].parameter
    if parameter and all(len(taint.origin) == 1 and not taint.marks & marks.EMBEDDED for taint in data.taints):
        return parameter
    return None


def parameters_behind(run: Run, expression: ast.AST) -> tuple[str, ...]:
    """The arguments that an expression depends on, also through calls that the walk knows nothing about."""
    nodes = outline(run.site.node).sources(expression)
    found: list[str] = []
    for node in nodes:
        data = run.parameters.get(node.id) if type(node) is ast.Name else None
        if data and data.level:
            found += [taint.parameter for taint in data.taints if taint.parameter]
    among = set(nodes)
    for read in own_events(run, Read):
        part = read.container.fields.get(read.key.text) if read.container.fields else None
        if part and part.level and read.site.node in among:
            found += part.parameters
    return tuple(dict.fromkeys(found))
