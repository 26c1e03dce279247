"""Tests that can come out only one way. Each answer is None unless it is sure, since the other arm is not walked."""

from __future__ import annotations

import ast
from collections.abc import Iterable

from schemalint.flow.values import marks
from schemalint.flow.values.containers import is_exact
from schemalint.flow.values.data import FlowValue, Object, Ref
from schemalint.flow.values.strings import is_literal
from schemalint.python.values import Class, Const, External, Function, Instance

_BUILT_INS = {f"builtins.{it.__name__}": it for it in (str, bytes, int, float, bool, list, tuple, set, dict)}
_PLAIN_BASES = frozenset({"builtins.object", "enum.Enum", "pydantic.BaseModel"})
"""They neither make an object a built-in value nor change what counts as an instance."""


def choices_in(values: Iterable[FlowValue]) -> frozenset[object] | None:
    """Every constant that one of them may be."""
    found: set[object] = set()
    for data in values:
        known = data.choices or (None if data.is_default else data.constants)
        if not known or any(map(has_own_equality, data.refs)):
            return None
        found.update(known)
    return frozenset(found) or None


def has_own_equality(ref: Ref) -> bool:
    return type(ref) is Instance and isinstance(ref.cls.find("__eq__"), Function)


def _members(container: FlowValue) -> frozenset[object] | None:
    """Exactly what it holds."""
    if not is_exact(container) or container.parameters:
        return None
    if container.items is None:
        return None if container.is_default else frozenset(container.fields or ()) or None
    is_fixed = container.fields is None and all(len(it.constants or ()) == 1 for it in container.items)
    return choices_in(container.items) if is_fixed else None


def _only(outcomes: Iterable[bool | None]) -> bool | None:
    found = set(outcomes)
    return found.pop() if len(found) == 1 else None


def _is_mixed(constants: Iterable[object]) -> bool:
    """A framework may hand on the value of an enum's member in its place."""
    return len({type(it) is Instance for it in constants if it is not None}) > 1


def equality(left: FlowValue, right: FlowValue) -> bool | None:
    ours, theirs = left.choices or left.constants, right.choices or right.constants
    if not (ours and theirs) or any(map(has_own_equality, left.refs + right.refs)):
        return None
    if (left.choices or right.choices) and _is_mixed((*ours, *theirs)):
        return None
    return _only(one == other for one in ours for other in theirs)


def membership(item: FlowValue, container: FlowValue) -> bool | None:
    wanted = item.choices or item.constants
    if not wanted or any(has_own_equality(ref) for it in (item, *(container.items or ())) for ref in it.refs):
        return None
    if container.texts and container.items is None and container.fields is None:
        # Resolving a path may take away a fixed part.
        is_resolved = any(taint.marks & marks.RESOLVED for taint in container.taints)
        if container.text is None and (container.refs or container.is_default or is_resolved):
            return None
        return _only(_in_text(one, text) for one in wanted for text in container.texts)
    if item.choices or len(wanted) > 1:
        members = _members(container)
        return _only(one in members for one in wanted) if members and not _is_mixed((*wanted, *members)) else None
    [one] = wanted
    if container.parameters:
        return None
    if container.fields is not None:
        if one in container.fields:
            return None if container.is_default else True
        return False if container.fields and is_exact(container) else None
    listed = [inner.constants for inner in container.items or ()]
    is_complete = listed and is_exact(container) and all(found and len(found) == 1 for found in listed)
    return (one,) in listed or (False if is_complete else None)


def _in_text(wanted: object, text: str) -> bool | None:
    """What the fixed part of a template lacks may be in its holes."""
    return (wanted in text or (False if is_literal(text) else None)) if isinstance(wanted, str) else None


def is_always_key(key: FlowValue, container: FlowValue) -> bool:
    return bool(key.choices and container.fields and membership(key, container))


def narrowed(data: FlowValue, operator: ast.cmpop, other: FlowValue, outcome: bool) -> FlowValue:
    """The left side of a comparison that came out this way."""
    kind = type(operator)
    holds = outcome == (kind in (ast.Eq, ast.Is, ast.In))
    is_open = not (data.depth or data.constants) and (data.is_opaque or not data.refs)
    if kind in (ast.In, ast.NotIn) and (data.choices or (holds and is_open)):
        listed = _members(other)
    elif kind in (ast.Eq, ast.NotEq) or (kind in (ast.Is, ast.IsNot) and not other.texts):
        listed = choices_in([other]) if data.choices and len(other.constants or ()) == 1 else None
    else:
        return data
    if not listed:
        return data
    return data.among(((data.choices or listed) & listed if holds else (data.choices or listed) - listed) or None)


def instance(data: FlowValue, classes: FlowValue) -> bool | None:
    """`isinstance` of None, a number, a member of an enum, or an object that the walk has built."""
    if data.texts or data.items is not None or not classes.refs:
        return None
    if data.fields is not None and "builtins.dict" in classes.names and Object not in map(type, data.refs):
        # A mapping has no ref of its own, so these only tell what else the value may be.
        return None
    each = ([_is_instance(ref, kind) for kind in classes.refs] for ref in data.refs)
    return _only(map(_only, each))


def _is_instance(ref: Ref, kind: Ref) -> bool | None:
    built_in = _BUILT_INS.get(getattr(kind, "name", "")) if type(kind) is not Class else None
    if not (built_in or (type(kind) is Class and _is_plain(kind))):
        return None
    if type(ref) is Const:
        # True and False also stand for the results of other tests, such as a match.
        return None if type(ref.value) is bool else bool(built_in and isinstance(ref.value, built_in))
    if not (type(ref) is Instance or (type(ref) is Object and ref.exact)) or not _is_plain(ref.cls):
        return None
    if type(kind) is Class and any(type(base) is Class and base.node is kind.node for base in ref.cls.mro):
        # An object that was looked up or validated may be None instead.
        return True if type(ref) is Instance and ref.is_member else None
    return False


def _is_plain(cls: Class) -> bool:
    """Whether all its bases are known, and it is as it is written."""
    return all(
        not base.node.keywords and len(base.bases) == len(base.node.bases) and all(map(_is_known, base.bases))
        for base in cls.mro
        if type(base) is Class
    )


def _is_known(base: object) -> bool:
    return type(base) is Class or (type(base) is External and base.name in _PLAIN_BASES)
