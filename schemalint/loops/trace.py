"""What a walk notes on its way, for `facts` to judge afterwards."""

from __future__ import annotations

import ast
from collections.abc import Iterable
from itertools import zip_longest
from typing import Any, NamedTuple

from schemalint.loops.symbols import Symbol
from schemalint.model.loop import Api, Dispatch, Passing
from schemalint.model.span import Span
from schemalint.python.values import Site

CAUGHT = "caught"
"""The label of JSON that is parsed inside a `try` statement."""


class Checks(NamedTuple):
    """What has been checked on the way to a place."""

    allowed: bool = False
    """The model's name is one of a list."""
    tool: str = ""
    """The one name that it is known to be."""
    validated: bool = False

    def meet(self, other: Checks) -> Checks:
        # Validation is often conditional, as in `if schema:`, and the other way has nothing to validate against.
        return Checks(
            self.allowed and other.allowed,
            self.tool if self.tool == other.tool else "",
            self.validated or other.validated,
        )


class Request(NamedTuple):
    site: Site
    api: Api
    options: Symbol
    """Its keywords as fields, and its positional arguments as items."""
    client: Symbol
    is_guess: bool = False
    """It goes to an API that is not known, whose messages may look like `api`'s and follow other rules."""


class Catch:
    """A `try` statement that is meant for a tool's exceptions."""

    __slots__ = ("handler", "recovers", "wraps")

    def __init__(self, handler: Site, wraps: bool = False) -> None:
        self.handler = handler
        self.wraps = wraps
        """It raises an exception of the project's own instead, for which some caller may well be waiting."""
        self.recovers = False
        """The loop goes on, and the model is told."""


class ToolRun(NamedTuple):
    site: Site
    written: ast.expr
    """The callee."""
    callee: Symbol
    passing: Passing
    checks: Checks
    catches: tuple[Catch, ...]
    result: Symbol


class Addition(NamedTuple):
    site: Site
    receiver: Symbol
    item: Symbol


class Step(NamedTuple):
    """What one statement leads to, also in its blocks and helpers."""

    answers: list[Symbol]
    requests: list[Request]
    additions: list[Addition]


class CallLoop:
    """A `for` statement over the calls of a reply, or over all its blocks."""

    __slots__ = ("earlier", "element", "name_tests", "site", "source", "steps")

    def __init__(self, site: Site, source: Symbol, element: Symbol, earlier: list[Addition]) -> None:
        self.site = site
        self.source = source
        self.element = element
        self.earlier = earlier
        """What was added to lists just before it."""
        self.steps: dict[ast.stmt, Step] = {}
        self.name_tests: dict[ast.expr, bool] = {}
        """The conditions on the tool's name, each with its outcome for a known one."""


class Trace:
    """All that happens from one starting function on."""

    def __init__(self, name: str, start: Site) -> None:
        self.name = name
        self.start = start
        self.requests: list[Request] = []
        self.dispatches: list[Dispatch] = []
        self.runs: list[ToolRun] = []
        self.messages: list[Symbol] = []
        """Everything that is built like a message or a result block."""
        self.answers: list[Symbol] = []
        self.parses: list[Symbol] = []
        self.validated: list[Symbol] = []
        """Parsed replies that are then checked against a model or schema."""
        self.call_loops: list[CallLoop] = []
        self.entered: list[Site] = []
        self.paths = {start.module.path}
        self.events: tuple[list[Any], ...] = (
            *(self.requests, self.dispatches, self.runs, self.messages, self.answers),
            *(self.parses, self.validated, self.call_loops, self.entered),
        )

    def drop_repeats(self, before: Iterable[int] = ()) -> None:
        """Summaries nest, so repeats would multiply with each level. `before` counts the events to leave alone."""
        for events, start in zip_longest(self.events, before):
            events[start:] = dict.fromkeys(events[start:])


def span_of(site: Site) -> Span:
    return site.module.span(site.node)


def code_of(node: ast.AST) -> str:
    code = ast.unparse(node)
    return code if len(code) <= 40 else f"{code[:37]}..."
