"""Formats that list their parameters one by one in place of a JSON Schema."""

from __future__ import annotations

from typing import Any, NamedTuple

from schemalint.model.span import Pointer
from schemalint.readers.shapes.shape import NO_SCHEMA, Match, Shape
from schemalint.readers.shapes.site import Site

_KEYWORDS = {"type": "type", "desc": "description", "description": "description"} | {
    keyword: keyword for keyword in ("items", "enum", "default")
}
_TYPES = {"str": "string", "int": "integer", "float": "number", "bool": "boolean", "list": "array", "dict": "object"}


class Converted(NamedTuple):
    schema: dict[str, Any]
    origins: dict[Pointer, Pointer]
    """For each part of the schema, where the format has it."""


def recognise(site: Site) -> Match | None:
    """The tool lists of agent frameworks: by name under `tools`, each with typed parameters."""
    if site.collection.key != "tools" or site.collection.parent is None or site.name is None:
        return None
    description = site.first_key("description", "docstring")
    key = site.first_key("arguments", "parameters", "parameter_definitions")
    is_command = description == "docstring" and (key is not None or "signature" in site.value)
    if description and (is_command or (key and _are_typed(site.child(key)))):
        return Match(
            Shape("function", NO_SCHEMA, (key or "arguments",), description=description, lists_parameters=True), site
        )
    return None


def _are_typed(parameters: Site) -> bool:
    if not isinstance(parameters.value, (dict, list)):
        return False
    typed = [each for each in parameters.containers() if isinstance(each.get("type"), str)]
    return len(typed) == len(parameters.value) > 0


def convert(parameters: Site, *, required_by_default: bool) -> Converted:
    properties: dict[str, Any] = {}
    required = []
    origins: dict[Pointer, Pointer] = {(): parameters.pointer}
    for entry in parameters.containers():
        name = entry.key if isinstance(entry.key, str) else entry.get("name")
        if not isinstance(name, str) or not isinstance(entry.value, dict):
            continue
        stated = {keyword: key for key, keyword in _KEYWORDS.items() if entry.get(key) not in (None, "")}
        properties[name] = {keyword: entry.value[key] for keyword, key in stated.items()}
        if isinstance(kind := entry.get("type"), str) and kind in _TYPES:
            properties[name]["type"] = _TYPES[kind]
        origins["properties", name] = entry.pointer if isinstance(entry.key, str) else (*entry.pointer, "name")
        origins |= {("properties", name, keyword): (*entry.pointer, key) for keyword, key in stated.items()}
        is_optional = entry.get("optional") or "default" in stated or not required_by_default
        if entry.value.get("required", not is_optional) is True:
            required.append(name)
    return Converted({"type": "object", "properties": properties, "required": required}, origins)
