"""A tool's input schema as rows that people can scan."""

from __future__ import annotations

import json
from collections.abc import Iterable
from typing import Any, NamedTuple

from schemalint.model.parameter import Parameter, parameters
from schemalint.model.tool import Tool
from schemalint.reports.display import visible, visible_lines

_CONSTRAINTS = (
    "default",
    "format",
    "pattern",
    "minimum",
    "exclusiveMinimum",
    "maximum",
    "exclusiveMaximum",
    "multipleOf",
    "minLength",
    "maxLength",
    "minItems",
    "maxItems",
)


class Row(NamedTuple):
    name: str
    type: str
    details: list[str]
    description: list[str]


def outline(tool: Tool) -> list[Row]:
    """A row for each parameter, with the nested ones straight after their parent."""
    found = parameters(tool, nested=True)
    order = {parameter.name: index for index, parameter in enumerate(found)}

    def lineage(parameter: Parameter) -> list[int]:
        parts = parameter.name.split("/")
        names = ("/".join(parts[: depth + 1]) for depth in range(len(parts)))
        return [order[name] for name in names if name in order]

    return [_row(tool, parameter) for parameter in sorted(found, key=lineage)]


def description_lines(text: str | None) -> list[str]:
    return visible_lines(text.strip("\n").rstrip()) if text and text.strip() else []


def remarks(tool: Tool) -> dict[str, list[str]]:
    """What there is to say about a definition besides its description and parameters, by title."""
    flags = {"strict": tool.strict, "needs approval": tool.needs_approval}
    hints = [f"{name} {_json(value)}" for name, value in tool.annotations.items()]
    found = {
        "output": _output_fields(tool),
        "hints": hints + [name for name, is_set in flags.items() if is_set],
        "unresolved": list(tool.unresolved),
    }
    return {title: [visible(part) for part in parts] for title, parts in found.items() if parts}


def _output_fields(tool: Tool) -> list[str]:
    if tool.output_schema is None:
        return []
    fields = parameters(tool._replace(input_schema=tool.output_schema))
    return [f"{field.name} ({_type(field.variants) or 'any'})" for field in fields] or [
        _type([tool.output_schema]) or "any"
    ]


def _row(tool: Tool, parameter: Parameter) -> Row:
    stated = {key: variant[key] for key in _CONSTRAINTS for variant in reversed(parameter.variants) if key in variant}
    details = [visible(f"{key} {_json(value)}") for key, value in stated.items()]
    unknown = "any" if tool.is_resolved(*parameter.pointer) else "unresolved"
    return Row(
        visible(parameter.name),
        visible(_type(parameter.variants)) or unknown,
        ["required", *details] if parameter.required else details,
        description_lines(parameter.description),
    )


def _type(variants: Iterable[dict[str, Any]]) -> str:
    return " | ".join(dict.fromkeys(name for variant in variants for name in _types(variant)))


def _types(schema: dict[str, Any]) -> list[str]:
    if "const" in schema:
        return [_json(schema["const"])]
    if isinstance(schema.get("enum"), list):
        return [_json(choice) for choice in schema["enum"]]
    stated = schema.get("type")
    names = [name.lower() for name in (stated if isinstance(stated, list) else [stated]) if isinstance(name, str)]
    return [_array(schema.get("items")) if name == "array" else name for name in names]


def _array(items: Any) -> str:
    match _types(items) if isinstance(items, dict) else []:
        case []:
            return "array"
        case [only]:
            return f"array of {only}"
        case several:
            return f"array of ({' | '.join(several)})"


def _json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)
