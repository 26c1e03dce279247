"""Schemas for structured output, which providers hold to the same rules as those of tools."""

from __future__ import annotations

from schemalint.model.profile import Profile
from schemalint.readers.shapes import bedrock, gemini, openai
from schemalint.readers.shapes.shape import Match, Shape, is_object_schema
from schemalint.readers.shapes.site import Site

_OPENAI = Shape("openai", openai.PROFILE, ("schema",))
_ANTHROPIC = Shape("anthropic", Profile(target="anthropic-strict"), ("schema",))
_BORROWED = Shape("function", Profile(), ("schema",))
_BEDROCK = Shape("bedrock", bedrock.PROFILE, ("schema",))
_GEMINI_PROFILES = {
    "responseSchema": gemini.PROFILE,
    "response_schema": gemini.PROFILE,
    "responseJsonSchema": gemini.JSON_SCHEMA_PROFILE,
    "response_json_schema": gemini.JSON_SCHEMA_PROFILE,
}
_GEMINI_SETTINGS = ("generationConfig", "generation_config")


def recognise(site: Site) -> Match | None:
    if site.get("type") == "json_schema":
        return _typed_format(site)
    if isinstance(site.get("strict"), bool) and isinstance(site.name, str) and is_object_schema(site.get("schema")):
        return Match(_OPENAI, site)
    media_type = site.get("responseMimeType") or site.get("response_mime_type")
    is_gemini = site.key in _GEMINI_SETTINGS or isinstance(media_type, str)
    if is_gemini and (key := site.first_key(*_GEMINI_PROFILES)) and isinstance(site.value[key], dict):
        return Match(Shape("gemini", _GEMINI_PROFILES[key], (key,)), site)
    return None


def _typed_format(site: Site) -> Match | None:
    if (body := site.find("json_schema")) and isinstance(body.get("schema"), dict):
        return Match(_OPENAI, body)
    if (body := site.find("structure", "jsonSchema")) and body.get("schema"):
        return Match(_BEDROCK, body)
    if not isinstance(site.get("schema"), dict):
        return None
    if "name" in site.value:
        return Match(_OPENAI, site)
    # Agent SDKs take the same object under `output_format`, and hold it to none of the API's limits.
    is_in_request = site.parent is not None and site.parent.get("messages") is not None
    is_for_api = site.collection.key == "output_config" or is_in_request
    return Match(_ANTHROPIC if is_for_api else _BORROWED, site)
