"""The values of a loop, as a graph.

A symbol's role is known as soon as it is made. What it holds is asked only when all code has been walked, so a list
that is sent first and filled later, or in another method, needs no second pass.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from enum import Enum, auto
from itertools import islice
from operator import attrgetter
from typing import TYPE_CHECKING, Any, Literal

from schemalint.python.values import Site, Value

if TYPE_CHECKING:
    from schemalint.loops.trace import Request
    from schemalint.model.loop import Dispatch

VARIES: Any = object()
"""Stands in for the constant of a symbol that has none."""
MAX_OPTIONS = 256
"""In a framework, shared objects tie every list to every other, and asking them all would take quadratic time."""


class Role(Enum):
    """In the order in which they count where a value may have several."""

    TOOL = auto()  # What was looked up by the model's name.
    NAME = auto()
    ARGUMENTS = auto()
    ARGUMENT = auto()
    CALL = auto()  # One tool call, or a list of them.
    FUNCTION = auto()  # The `function` part of a chat call.
    CALL_ID = auto()
    OTHER_ID = auto()  # The id of a reply or an item, which is not a call's.
    RESULT = auto()
    PARSED = auto()  # JSON from a reply's text.
    REPLY = auto()  # A reply, or any part of it.
    PREFIXED_NAME = auto()  # Any text that holds the name and more.
    NAMESPACE = auto()  # `globals()` and its like.
    ALLOWS = auto()  # True only for an allowed name.
    REFUSES = auto()  # False only for an allowed name.


_RANKS = {role: rank for rank, role in enumerate([*Role, None])}
_options_of = attrgetter("options")


class Symbol:
    __slots__ = (
        "api",
        "borrowed",
        "constant",
        "dispatch",
        "fields",
        "is_copy",
        "is_open",
        "items",
        "known",
        "label",
        "later",
        "options",
        "parts",
        "request",
        "role",
        "site",
        "table",
    )

    def __init__(self, role: Role | None = None, site: Site | None = None, parts: Iterable[Symbol] = ()) -> None:
        self.role = role
        self.site = site
        self.parts = list(parts)
        """What it was computed from."""
        self.options: list[Symbol] = []
        """What else it may be."""
        self.fields: dict[str, Symbol] = {}
        self.items: list[Symbol] = []
        self.is_copy = False
        """It is a new list with the items of its options."""
        self.borrowed: tuple[Symbol, ...] = ()
        """The items that were only added to a copy of it."""
        self.later: tuple[Symbol, ...] = ()
        """What took its place after it was read."""
        self.is_open = False
        """It may have further fields."""
        self.constant: Any = VARIES
        self.known: Value | None = None
        """What the interpreter makes of it."""
        self.label = ""
        """The callee that built it; for a verdict, the tool name that it tests for."""
        self.api = ""
        self.request: Request | None = None
        self.dispatch: Dispatch | None = None
        self.table: Symbol | None = None
        """For a tool, where the model's name found it."""

    def derive(self, role: Role | None, site: Site | None = None) -> Symbol:
        """A part or a variant of this value, from the same reply or look-up."""
        derived = Symbol(role, site or self.site, [self])
        derived.api, derived.request, derived.dispatch = self.api, self.request, self.dispatch
        return derived

    def each(self) -> list[Symbol]:
        """Itself and the nearest of what else it may be."""
        if not self.options:
            return [self]
        return list(islice(_closure([self], _options_of), MAX_OPTIONS))

    def field(self, key: str) -> Symbol | None:
        found = [symbol.fields[key] for symbol in self.each() if key in symbol.fields]
        return join(found) if found else None

    def text(self, key: str) -> str | None:
        """The string that a field is known to be."""
        found = self.field(key)
        return found.constant if found and isinstance(found.constant, str) else None

    def field_names(self) -> set[str]:
        return {key for symbol in self.each() for key in symbol.fields}

    def put(self, key: str, value: Symbol) -> None:
        """What the field held before stays possible, because the code may run in any order."""
        for symbol in self.each():
            symbol.fields[key] = join([value, symbol.fields[key]]) if key in symbol.fields else value

    def update(self, source: Symbol) -> None:
        for each in source.each():
            for key, value in list(each.fields.items()):
                self.put(key, value)
        self.is_open |= source.is_open

    def add(self, item: Symbol) -> None:
        own = {self}
        for symbol in self.each():
            symbol.items.append(item)
            if symbol not in own:
                symbol.borrowed += (item,)
            elif not symbol.is_copy:
                own.update(symbol.options)

    def children(self) -> list[Symbol]:
        return [*self.options, *self.parts, *self.items, *self.fields.values()]


class Portion(Symbol):
    """Stands among the options of a value that is only some of a list: its first calls, or its last messages."""

    __slots__ = ("kind", "whole")

    def __init__(self, kind: Literal["calls", "tail"], whole: Symbol, site: Site) -> None:
        super().__init__(site=site)
        self.kind = kind
        self.whole = whole


def constant(value: Any, site: Site | None = None) -> Symbol:
    symbol = Symbol(site=site)
    symbol.constant = value
    return symbol


def sequence(items: Iterable[Symbol], site: Site | None = None) -> Symbol:
    symbol = Symbol(site=site)
    symbol.items = list(items)
    return symbol


def join(symbols: Iterable[Symbol]) -> Symbol:
    distinct = list(dict.fromkeys(symbols))
    return distinct[0] if len(distinct) == 1 else either(distinct)


def either(options: list[Symbol]) -> Symbol:
    """A new symbol that may be any of these, and passes for the most telling one."""
    joined = Symbol()
    joined.options = options
    if options:
        best = min(options, key=_rank)
        joined.role, joined.site, joined.known, joined.label = best.role, best.site, best.known, best.label
        joined.api, joined.request, joined.dispatch = best.api, best.request, best.dispatch
        if all(symbol.constant == best.constant for symbol in options):
            joined.constant = best.constant
    return joined


def copy_of(options: list[Symbol]) -> Symbol:
    copied = either(options)
    copied.is_copy = True
    return copied


def _rank(symbol: Symbol) -> tuple[int, bool, bool]:
    """A table of tools is no protection where reflection is its fallback."""
    return _RANKS[symbol.role], symbol.dispatch is None, symbol.known is None


def reach(starts: Iterable[Symbol], stop: Callable[[Symbol], bool] = lambda _: False) -> Iterator[Symbol]:
    """These symbols and all that they hold or were computed from, without looking into those that `stop` names."""
    return _closure(starts, lambda symbol: [] if stop(symbol) else symbol.children())


def contents(start: Symbol) -> Iterator[Symbol]:
    """A symbol and what it holds, leaving out what it was merely computed from."""
    return _closure([start], lambda symbol: [*symbol.options, *symbol.items, *symbol.fields.values()])


def members(start: Symbol) -> list[Symbol]:
    """What a list may be, and what its own items may be. Lists inside it are not looked into."""
    lists = list(islice(_closure([start], lambda symbol: [*symbol.options, *symbol.later]), MAX_OPTIONS))
    items = (item for each in lists for item in each.items if item not in each.borrowed)
    # A variable that is tested for being a call stands for that call, and not for the reply that it came from.
    inner = _closure(items, lambda each: [] if each.role is Role.CALL and len(each.options) == 1 else each.options)
    return [*lists, *islice(inner, MAX_OPTIONS)]


def _closure(starts: Iterable[Symbol], following: Callable[[Symbol], list[Symbol]]) -> Iterator[Symbol]:
    pending = list(dict.fromkeys(starts))
    seen = set(pending)
    for symbol in pending:
        yield symbol
        for inner in following(symbol):
            if inner not in seen:
                seen.add(inner)
                pending.append(inner)
