"""Whether two callables that one factory made can behave differently."""

from __future__ import annotations

import ast
from collections.abc import Hashable, Iterable
from functools import lru_cache

from schemalint.python.values import (
    Const,
    Dict,
    External,
    Function,
    Instance,
    Modelled,
    OneOf,
    Partial,
    Seq,
    Text,
    Value,
)

_MAX_PARTS = 500
"""A closure that captures more holds a whole application, and comparing it would cost more than it saves."""


def closure_key(callee: Value) -> Hashable:
    """Equal for callables with the same code and equal captured values. What is too large counts by its identity."""
    numbers: dict[Value, int] = {}

    def key(value: Value) -> Hashable:
        if isinstance(value, Const):
            return type(value.value).__name__, value.value
        if value in numbers or len(numbers) >= _MAX_PARTS:
            return numbers.get(value, value)
        numbers[value] = len(numbers)
        label, parts = _parts(value)
        return label, tuple(map(key, parts))

    return key(callee)


@lru_cache(maxsize=256)
def _names_in(function: ast.AST) -> tuple[str, ...]:
    return tuple({node.id: None for node in ast.walk(function) if isinstance(node, ast.Name)})


def _parts(value: Value) -> tuple[Hashable, Iterable[Value]]:
    if isinstance(value, Function):
        names = _names_in(value.node) if value.scope.parent else ()
        holders = ((name, value.scope.holder(name)) for name in names)
        captured = [holder.names[name] for name, holder in holders if holder and holder.parent]
        return value.node, [*captured, *value.defaults.values()]
    if isinstance(value, (Partial, External)):
        origin = value.function if isinstance(value, Partial) else value.parent
        label = (getattr(value, "name", Partial), *value.keywords)
        return label, [*([origin] if origin else []), *value.arguments, *value.keywords.values()]
    if isinstance(value, Instance):
        return (value.cls.node, *value.attributes), value.attributes.values()
    if isinstance(value, Seq):
        return (value.kind, value.complete), value.items
    if isinstance(value, Dict):
        return (dict, value.complete), [part for entry in value.entries.values() for part in entry]
    if isinstance(value, OneOf):
        return OneOf, value.options
    # The walk does not look into a framework's objects, such as servers.
    return (value.parts if isinstance(value, Text) else Modelled if isinstance(value, Modelled) else value), ()
