"""How a format lays out one definition."""

from __future__ import annotations

from typing import Any, Literal, NamedTuple

from schemalint.model.profile import Profile
from schemalint.readers.shapes.site import Site

NO_SCHEMA = Profile(carries_schema=False)


class Shape(NamedTuple):
    framework: str
    profile: Profile
    schema: tuple[str, ...] = ()
    """The keys that lead to the input schema; none where the format has no place for one."""
    without_schema: Literal["no parameters", "invalid", "unknown"] = "no parameters"
    """What a definition means that leaves the schema out."""
    description: str = "description"
    lists_parameters: bool = False
    """In place of JSON Schema there is a list or mapping of parameters."""


class Match(NamedTuple):
    shape: Shape
    body: Site
    """The object that holds the name, inside any wrapper."""


def is_object_schema(value: Any) -> bool:
    """Whether this is meant as the schema of an object, and is not the arguments of a recorded call."""
    if not isinstance(value, dict):
        return False
    if str(value.get("type")).lower() in ("object", "dict"):
        return True
    properties = value.get("properties")
    return isinstance(properties, dict) and all(isinstance(each, dict) or each is ... for each in properties.values())


def has_schema(site: Site, key: str) -> bool:
    """For keys that few other formats use. Among tools, or beside a description, a faulty schema counts too."""
    if key not in site.value:
        return False
    schema = site.value[key]
    is_faulty = site.is_described and isinstance(schema, dict) and (not schema or "type" in schema or "$ref" in schema)
    return schema is ... or is_object_schema(schema) or is_faulty or site.is_under_tools
