"""Closes a property of a hand-written schema to its values."""

from __future__ import annotations

from collections.abc import Iterator

from schemalint.fixes.text import Refusal, Splice
from schemalint.fixes.written.objects import edit_object
from schemalint.fixes.written.values import Written


def add_enum(schema: Written, values: tuple[str, ...]) -> Iterator[Splice]:
    if not isinstance(schema.value, dict) or "enum" in schema.value or "$ref" in schema.value:
        raise Refusal
    default = schema.value.get("default")
    if isinstance(default, str) and default not in values:
        raise Refusal
    types, members = _types(schema), schema.members()
    if "array" in types and "string" not in types and "items" in members:
        return add_enum(members["items"], values)
    if union := members.get("anyOf") or members.get("oneOf"):
        branches = [branch for branch in union.members().values() if _types(branch) != {"null"}]
        if len(branches) != 1:
            raise Refusal
        return add_enum(branches[0], values)
    # An enum binds every type, so it would shut out the others.
    if types - {"string", "null"}:
        raise Refusal
    is_nullable = "null" in types or schema.value.get("nullable") is True
    return edit_object(schema, {"enum": [*values, None] if is_nullable else list(values)})


def _types(schema: Written) -> set[str]:
    stated = schema.value.get("type", []) if isinstance(schema.value, dict) else ...
    return {str(name).lower() for name in (stated if isinstance(stated, list) else [stated])}
