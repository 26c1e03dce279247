"""Tools of Bedrock's Converse API, and the functions of a Bedrock agent."""

from __future__ import annotations

from schemalint.model.profile import Profile
from schemalint.readers.shapes.shape import NO_SCHEMA, Match, Shape, is_object_schema
from schemalint.readers.shapes.site import Site

PROFILE = Profile(target="bedrock")
_TOOL = Shape("bedrock", PROFILE, ("inputSchema", "json"), "invalid")
_AGENT_PROFILE = NO_SCHEMA._replace(approval='"requireConfirmation": "ENABLED"')
AGENT_FUNCTION = Shape("bedrock-agents", _AGENT_PROFILE, ("parameters",), lists_parameters=True)


def recognise(site: Site) -> Match | None:
    body = site.find("toolSpec")
    if body and isinstance(body.value, dict) and body.name is not None:
        return Match(_TOOL, body)
    if site.name is None:
        return None
    if site.find("inputSchema", "json"):
        return Match(_TOOL, site)
    if site.owner.key == "functionSchema" or "requireConfirmation" in site.value or _has_agent_parameters(site):
        is_function = site.is_under_tools or (site.is_top_level and site.is_described)
        return Match(AGENT_FUNCTION, site) if is_function and "type" not in site.value else None
    return None


def _has_agent_parameters(site: Site) -> bool:
    parameters = site.get("parameters")
    if not isinstance(parameters, dict) or is_object_schema(parameters) or not site.is_described:
        return False
    stated = list(parameters.values())
    is_typed = all(isinstance(each, dict) and "type" in each for each in stated)
    is_plain = site.value.keys() <= {"name", "description", "parameters"}
    return is_plain and is_typed and any(isinstance(each.get("required"), bool) for each in stated)
