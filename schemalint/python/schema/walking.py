"""Going through a finished schema."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any


def subschemas(root: dict[Any, Any]) -> Iterator[dict[Any, Any]]:
    """The schema and those inside it, outer ones first. Each may be changed before its inner ones are looked for."""
    pending: list[Any] = [root]
    for schema in pending:
        if isinstance(schema, dict):
            yield schema
            for keyword in ("properties", "$defs"):
                pending += schema[keyword].values() if isinstance(schema.get(keyword), dict) else ()
            for keyword in ("anyOf", "oneOf", "allOf", "prefixItems"):
                pending += schema[keyword] if isinstance(schema.get(keyword), list) else ()
            pending += (schema.get("items"), schema.get("additionalProperties"))


def properties_of(schema: dict[Any, Any]) -> dict[Any, dict[Any, Any]]:
    """Those that are schemas, whatever was written."""
    listed = schema.get("properties")
    return (
        {name: inner for name, inner in listed.items() if isinstance(inner, dict)} if isinstance(listed, dict) else {}
    )


def copied(data: Any) -> Any:
    if isinstance(data, dict):
        return {key: copied(value) for key, value in data.items()}
    return [copied(item) for item in data] if isinstance(data, list) else data
