"""The rewriting that OpenAI's SDKs apply to make a schema strict."""

from __future__ import annotations

from typing import Any

from schemalint.python.schema.walking import copied, subschemas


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
