"""What the walk knows about a value. `FlowValue` is never changed: an update makes a new one."""

from __future__ import annotations

import ast
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from operator import attrgetter
from typing import TYPE_CHECKING, Any, NamedTuple

from schemalint.flow.values.marks import SAFE_FOR_ALL
from schemalint.flow.values.taint import NO_GUARDS, Guards, Taint, identity
from schemalint.python.values import FALSE, NONE, TRUE, UNKNOWN, Class, Const, Function, Instance, Value, key_of

if TYPE_CHECKING:
    from schemalint.python.scope import Scope

HOLE = "\ue000"
"""Stands in a text for an unknown stretch."""
ARGUMENT_HOLE = "\ue001"
"""Stands in a text for a stretch that the model chooses."""

CLIENT_SWITCHES = ("follow_redirects", "event_hooks", "transport")
"""The keywords that a library's object remembers among its constants, as `name=True`."""

_OPAQUE = ((UNKNOWN,), (NONE,), (UNKNOWN, NONE), (NONE, UNKNOWN), ())

_KEPT: Any = object()

LABELLED, TAINTED = 1, 2

FunctionNode = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda


class ExternalName(NamedTuple):
    """Something from outside the project, named as by `External`: `sqlite3.connect().cursor()`."""

    name: str
    constants: tuple[object, ...] = ()
    """The known strings and foreign names given to the first call on the way, such as a pattern and its flags."""


class Object(NamedTuple):
    """An object of a project class that the walk built, or (not `exact`) knows only by an annotation."""

    cls: Class
    exact: bool


class Closure(NamedTuple):
    """A function defined during the walk, with the variables that it uses."""

    node: FunctionNode
    scope: Scope
    captured: tuple[tuple[str, FlowValue], ...]
    parent: Function | Closure


class Bound(NamedTuple):
    """A method with its receiver first among the arguments, or a `functools.partial`."""

    function: FlowValue
    arguments: tuple[FlowValue, ...]
    keywords: tuple[tuple[str, FlowValue], ...] = ()


Ref = Value | ExternalName | Object | Closure | Bound
FUNCTIONS_WITH_DATA = frozenset({Bound, Closure})


class FlowValue:
    """Any of the strings in `texts`, any of the things in `refs`, or a container. See also `constant`."""

    __slots__ = (
        "_hash",
        "choices",
        "depth",
        "fields",
        "is_default",
        "items",
        "keys",
        "level",
        "refs",
        "rest",
        "size",
        "taints",
        "texts",
        "when_false",
        "when_true",
    )

    def __init__(
        self,
        refs: tuple[Ref, ...] = (),
        texts: tuple[str, ...] = (),
        taints: tuple[Taint, ...] = (),
        when_true: Guards | None = NO_GUARDS,
        when_false: Guards | None = NO_GUARDS,
        is_default: bool = False,
        items: tuple[FlowValue, ...] | None = None,
        rest: tuple[FlowValue, ...] = (),
        fields: Mapping[Any, FlowValue] | None = None,
        keys: FlowValue | None = None,
    ) -> None:
        self.refs = refs
        """Holds `UNKNOWN` if it may be something else, and a `Const` for each constant that is no string."""
        self.texts = texts
        self.taints = taints
        """Its own; `all_taints` adds those of its contents."""
        self.when_true = when_true
        """What is proved if it is true; None if it cannot be."""
        self.when_false = when_false
        self.is_default = is_default
        """The constant is only a default, which an operator or other code may change."""
        self.items = items
        """The leading items of a list, tuple or set; None for anything else."""
        self.rest = rest
        """Further items that may follow, in order; or a mapping's values under unknown keys."""
        self.fields = fields
        """A mapping's values, or an object's attributes."""
        self.keys = keys
        """A mapping's unknown keys."""
        self.choices: frozenset[object] | None = None
        """The constants that a check has left it. Whatever is made from it, as by `but`, has none."""
        self._hash = 0
        level = depth = 0
        size = len(taints)
        if size:
            level = LABELLED
            for taint in taints:
                if taint.parameter and taint.marks & SAFE_FOR_ALL != SAFE_FOR_ALL:
                    level = TAINTED
                    break
        parts = self.contents() if fields or keys else items + rest if items else rest
        for ref in refs:
            if type(ref) in FUNCTIONS_WITH_DATA:
                parts = self.held()
                break
        if parts:
            for inner in parts:
                if inner.depth > depth:
                    depth = inner.depth
                if inner.level:
                    size += inner.size
                    if inner.level > level:
                        level = inner.level
            depth += 1
        self.level: int = level
        """`TAINTED` if a free argument is anywhere in it, else `LABELLED` if a label or a harmless argument is."""
        self.depth: int = depth
        self.size: int = size
        """How many taints it holds, counting repeats."""

    def but(
        self,
        refs: tuple[Ref, ...] = _KEPT,
        texts: tuple[str, ...] = _KEPT,
        taints: tuple[Taint, ...] = _KEPT,
        when_true: Guards | None = _KEPT,
        when_false: Guards | None = _KEPT,
        is_default: bool = _KEPT,
        items: tuple[FlowValue, ...] | None = _KEPT,
        rest: tuple[FlowValue, ...] = _KEPT,
        fields: Mapping[Any, FlowValue] | None = _KEPT,
        keys: FlowValue | None = _KEPT,
    ) -> FlowValue:
        return FlowValue(
            self.refs if refs is _KEPT else refs,
            self.texts if texts is _KEPT else texts,
            self.taints if taints is _KEPT else taints,
            self.when_true if when_true is _KEPT else when_true,
            self.when_false if when_false is _KEPT else when_false,
            self.is_default if is_default is _KEPT else is_default,
            self.items if items is _KEPT else items,
            self.rest if rest is _KEPT else rest,
            self.fields if fields is _KEPT else fields,
            self.keys if keys is _KEPT else keys,
        )

    def judged(self, when_true: Guards | None, when_false: Guards | None, is_default: bool) -> FlowValue:
        """As `but` for the verdict alone, which spares measuring the parts again."""
        made = object.__new__(FlowValue)
        made.refs, made.texts, made.taints = self.refs, self.texts, self.taints
        made.when_true, made.when_false, made.is_default = when_true, when_false, is_default
        made.items, made.rest = self.items, self.rest
        made.fields, made.keys = self.fields, self.keys
        made.level, made.depth, made.size = self.level, self.depth, self.size
        made.choices, made._hash = self.choices, self._hash
        return made

    def among(self, choices: frozenset[object] | None) -> FlowValue:
        """The same value, known to equal one of these."""
        if choices == self.choices:
            return self
        made = self.copy()
        made.choices = choices
        return made

    def copy(self) -> FlowValue:
        """Equal to it, but not changed along with it."""
        return self.judged(self.when_true, self.when_false, self.is_default)

    def contents(self) -> list[FlowValue]:
        """Its items, keys, values and attributes."""
        found = [*self.items, *self.rest] if self.items else [*self.rest]
        if self.fields:
            found += self.fields.values()
        if self.keys:
            found.append(self.keys)
        return found

    def held(self) -> list[FlowValue]:
        """Its contents, and what the functions that it may be have captured or been given."""
        found = self.contents()
        for ref in self.refs:
            if type(ref) is Bound:
                found += [ref.function, *ref.arguments, *(data for _, data in ref.keywords)]
            elif type(ref) is Closure:
                found += [data for _, data in ref.captured]
        return found

    def all_taints(self) -> Sequence[Taint]:
        if not self.depth or not self.level:
            return self.taints
        found: list[Taint] = []
        pending, seen = [self], set()
        for data in pending:
            found += data.taints
            if data.depth and id(data) not in seen:
                seen.add(id(data))
                pending += [inner for inner in data.contents() if inner.level]
        return found

    def held_taints(self) -> Iterator[Taint]:
        """As `all_taints`, with those that its functions have captured or been given."""
        pending, seen = [self], set()
        for inner in pending:
            if inner.level and id(inner) not in seen:
                seen.add(id(inner))
                yield from inner.taints
                pending += inner.held()

    @property
    def parameters(self) -> tuple[str, ...]:
        """The tool's parameters that it holds or is made from."""
        if len(self.taints) == 1 == self.size:
            return (self.taints[0].parameter,) if self.taints[0].parameter else ()
        return tuple({taint.parameter: None for taint in self.all_taints() if taint.parameter}) if self.level else ()

    @property
    def labels(self) -> frozenset[str]:
        if not self.level:
            return frozenset()
        return frozenset([taint.origin[0] for taint in self.all_taints() if not taint.parameter])

    @property
    def names(self) -> list[str]:
        """The dotted names of the foreign things that it may be."""
        found = []
        for ref in self.refs:
            if type(ref) is ExternalName:
                found.append(ref.name)
        return found

    @property
    def text(self) -> str | None:
        """The one string that it is known to be."""
        if not self.refs and len(self.texts) == 1 and self.items is None and self.fields is None:
            return None if HOLE in (text := self.texts[0]) or ARGUMENT_HOLE in text else text
        if UNKNOWN in self.refs:
            return None
        known = self.constants
        return known[0] if known and len(known) == 1 and isinstance(known[0], str) else None

    @property
    def constants(self) -> tuple[object, ...] | None:
        """Every value that it may have, as `==` sees them; None unless all are constants or enum members."""
        if UNKNOWN in self.refs or self.items is not None or self.fields is not None:
            return None
        found: list[object] = []
        for ref in self.refs:
            if type(ref) is Const:
                found.append(ref.value)
            elif type(ref) is Instance and ref.is_member:
                found.append(key_of(ref))
            else:
                return None
        for text in self.texts:
            if HOLE in text or ARGUMENT_HOLE in text:
                return None
            found.append(text)
        return tuple(found) or None

    @property
    def is_opaque(self) -> bool:
        """Whether nothing is known of its type."""
        if self.texts or self.items is not None or self.fields is not None:
            return False
        return self.refs in _OPAQUE

    def __hash__(self) -> int:
        if not self._hash:
            taints = tuple(map(identity, self.taints)) if self.taints else ()
            fields = tuple(self.fields.items()) if self.fields else ()
            self._hash = hash((self.refs, self.texts, taints, self.items, self.rest, fields))
        return self._hash

    def __eq__(self, other: object) -> bool:
        """Traces do not count."""
        if self is other:
            return True
        if type(other) is not FlowValue or self.size != other.size or self.depth != other.depth:
            return False
        # Only for deep values do the hashes, which are kept, save more than they cost.
        if self.depth > 1 and hash(self) != hash(other):
            return False
        return (
            self.refs == other.refs
            and self.texts == other.texts
            and self.fields == other.fields
            and list(self.fields or ()) == list(other.fields or ())
            and self.items == other.items
            and self.rest == other.rest
            and self.keys == other.keys
            and self.is_default == other.is_default
            and self.choices == other.choices
            and self.when_true == other.when_true
            and self.when_false == other.when_false
            and (self.taints is other.taints or [*map(identity, self.taints)] == [*map(identity, other.taints)])
        )


UNKNOWN_VALUE = FlowValue((UNKNOWN,))
NONE_VALUE = FlowValue((NONE,), when_true=None)


@lru_cache(maxsize=8192, typed=True)
def constant(value: Any) -> FlowValue:
    """Bytes count as text."""
    if value is None:
        # It is told by its identity, which the cache does not keep for ever.
        return NONE_VALUE
    when_true, when_false = (NO_GUARDS, None) if value else (None, NO_GUARDS)
    if isinstance(value, (str, bytes)):
        return FlowValue((), (value if isinstance(value, str) else value.decode("latin-1"),), (), when_true, when_false)
    ref = TRUE if value is True else FALSE if value is False else Const(value)
    return FlowValue((ref,), (), (), when_true, when_false)


_level_of = attrgetter("level")


def holds_argument(values: Iterable[FlowValue]) -> bool:
    return TAINTED in map(_level_of, values)


class Arguments(NamedTuple):
    """What a call is given."""

    positional: tuple[FlowValue, ...] = ()
    keywords: Mapping[str, FlowValue] = {}
    more: tuple[FlowValue, ...] = ()
    """Positional arguments from a `*` of unknown length on."""
    more_keywords: FlowValue | None = None
    """A `**` mapping with keys that are not known."""

    def get(self, position: int | None, *names: str) -> FlowValue | None:
        if position is not None and position < len(self.positional):
            return self.positional[position]
        for name in names:
            if name in self.keywords:
                return self.keywords[name]
        return None

    def values(self) -> list[FlowValue]:
        found = [*self.positional, *self.more, *self.keywords.values()]
        return [*found, self.more_keywords] if self.more_keywords else found
