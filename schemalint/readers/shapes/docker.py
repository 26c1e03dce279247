"""Docker's MCP catalog: `tools.json`, which sums up each parameter, and `server.yaml`."""

from __future__ import annotations

from schemalint.model.profile import Profile
from schemalint.readers.shapes import mcp
from schemalint.readers.shapes.shape import Match, Shape, is_object_schema
from schemalint.readers.shapes.site import Site

# The catalog also leaves the arguments out for tools that have some.
_SUMMARY = Shape(
    "docker", Profile(target="mcp", carries_schema=False), ("arguments",), "unknown", lists_parameters=True
)
_CONTAINER_TOOL = Shape("docker", mcp.PROFILE, ("parameters",))


def recognise(site: Site) -> Match | None:
    if site.name is None:
        return None
    if "container" in site.value and site.is_under_tools:
        is_tool = is_object_schema(site.get("parameters")) or (site.is_described and site.find("container", "image"))
        return Match(_CONTAINER_TOOL, site) if is_tool else None
    if not site.value.keys() <= {"name", "description", "arguments", "annotations"}:
        return None
    arguments = site.get("arguments")
    if arguments:
        is_tool = isinstance(arguments, list) and all(isinstance(each, dict) and "type" in each for each in arguments)
        return Match(_SUMMARY, site) if is_tool and any("desc" in each for each in arguments) else None
    return Match(_SUMMARY, site) if site.is_described and _is_bare_entry(site) else None


def _is_bare_entry(site: Site) -> bool:
    """A name and a description alone fit a hammer too, so the name has to be that of a function."""
    if not site.is_top_level or not isinstance(site.name, str) or site.is_under("prompts"):
        return False
    if site.get("arguments") == []:
        return True
    return site.collection.key == "tools" and site.name.isidentifier() and "_" in site.name
