"""How the schema of a pydantic 1 model differs from that of its pydantic 2 twin."""

from __future__ import annotations

from schemalint.python.fields import Field, is_field_call
from schemalint.python.schema.plain import Schema
from schemalint.python.schema.walking import subschemas
from schemalint.python.values import External, key_of

_NULL = {"type": "null"}


def downgrade(schema: Schema, fields: list[Field]) -> None:
    """Null is never mentioned. A field that may be None is optional instead, unless its default is `...`."""
    for field, (name, inner) in zip(fields, schema["properties"].items(), strict=False):
        admits_none = _NULL in inner.get("anyOf", ()) or inner.keys() <= {"title", "description"}
        if admits_none and name in schema.get("required", ()) and not _is_marked_required(field):
            schema["required"].remove(name)
    if not schema.get("required"):
        schema.pop("required", None)
    for inner in subschemas(schema):
        if isinstance(branches := inner.get("anyOf"), list) and _NULL in branches:
            branches.remove(_NULL)
            if len(branches) == 1:
                inner.update(inner.pop("anyOf")[0] | inner)
        if inner.get("default", ...) is None:
            del inner["default"]
        if inner.get("additionalProperties") is True:
            del inner["additionalProperties"]
        if "const" in inner:
            inner["enum"] = [inner.pop("const")]


def _is_marked_required(field: Field) -> bool:
    default = field.default
    if isinstance(default, External) and is_field_call(default):
        default = next(iter(default.arguments), default.keywords.get("default"))
    return default is not None and key_of(default) is ...
