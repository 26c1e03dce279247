"""The rewriting that OpenAI's SDKs apply to make a schema strict."""

from __future__ import annotations

from typing import Any


def make_strict(root: dict[Any, Any], *, keeps_null_defaults: bool = False) -> None:
    """Close every object and require every property, in place."""
    definitions = root.get("$defs") if isinstance(root.get("$defs"), dict) else {}
    pending: list[Any] = [root]
    references = []
    for schema in pending:
        if not isinstance(schema, dict):
            continue
        if schema.get("type") == "object":
            schema.setdefault("additionalProperties", False)
        if isinstance(schema.get("properties"), dict):
            schema["required"] = [name for name in schema["properties"] if name is not ...]
        if schema.get("default", ...) is None and not keeps_null_defaults:
            del schema["default"]
        if "oneOf" in schema:
            schema["anyOf"] = schema.pop("oneOf")
        if isinstance(schema.get("$ref"), str) and len(schema) > 1:
            references.append(schema)
        for keyword in ("properties", "$defs"):
            pending += schema[keyword].values() if isinstance(schema.get(keyword), dict) else ()
        for keyword in ("anyOf", "allOf"):
            pending += schema[keyword] if isinstance(schema.get(keyword), list) else ()
        pending.append(schema.get("items"))
    # A `$ref` may have no siblings. The copies are taken first, so that a recursive type stays finite.
    targets = [_copied((definitions or {}).get(schema["$ref"].rpartition("/")[2])) for schema in references]
    for schema, target in zip(references, targets, strict=True):
        if isinstance(target, dict):
            del schema["$ref"]
            schema.update(target | schema)


def _copied(data: Any) -> Any:
    if isinstance(data, dict):
        return {key: _copied(value) for key, value in data.items()}
    return [_copied(item) for item in data] if isinstance(data, list) else data
