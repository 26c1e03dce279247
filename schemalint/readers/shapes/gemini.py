"""Gemini's function declarations, with its own schema dialect or with JSON Schema."""

from __future__ import annotations

from schemalint.model.profile import Profile
from schemalint.readers.shapes.shape import Match, Shape
from schemalint.readers.shapes.site import Site

DECLARATIONS = ("functionDeclarations", "function_declarations")
PROFILE = Profile(target="gemini")
JSON_SCHEMA_PROFILE = Profile(target="gemini-json-schema")


def recognise(site: Site) -> Match | None:
    if site.name is None:
        return None
    if key := site.first_key("parametersJsonSchema", "parameters_json_schema"):
        return Match(Shape("gemini", JSON_SCHEMA_PROFILE, (key,)), site)
    parameters = site.get("parameters")
    is_in_dialect = isinstance(parameters, dict) and parameters.get("type") == "OBJECT" and "type" not in site.value
    if is_in_dialect or (site.collection.key in DECLARATIONS and isinstance(site.key, int)):
        return Match(Shape("gemini", PROFILE, ("parameters",)), site)
    return None
