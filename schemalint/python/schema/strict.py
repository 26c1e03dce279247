"""Walking a finished schema, and the rewriting that OpenAI's SDKs apply to make one strict."""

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


def make_strict(root: dict[Any, Any]) -> None:
    """Close every object and require every property, in place."""
    definitions = root.get("$defs") if isinstance(root.get("$defs"), dict) else {}
    references = []
    for schema in subschemas(root):
        if schema.get("type") == "object":
            schema.setdefault("additionalProperties", False)
        if isinstance(schema.get("properties"), dict):
            schema["required"] = [name for name in schema["properties"] if name is not ...]
        if schema.get("default", ...) is None:
            del schema["default"]
        if "oneOf" in schema:
            schema["anyOf"] = schema.pop("oneOf")
        if isinstance(schema.get("$ref"), str) and len(schema) > 1:
            references.append(schema)
    # A `$ref` may have no siblings. The copies are taken first, so that a recursive type stays finite.
    targets = [copied((definitions or {}).get(schema["$ref"].rpartition("/")[2])) for schema in references]
    for schema, target in zip(references, targets, strict=True):
        if isinstance(target, dict):
            del schema["$ref"]
            schema.update(target | schema)


def copied(data: Any) -> Any:
    if isinstance(data, dict):
        return {key: copied(value) for key, value in data.items()}
    return [copied(item) for item in data] if isinstance(data, list) else data
