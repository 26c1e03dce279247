"""Tools of Anthropic's Messages API. Its built-in tools have no schema, and are passed over."""

from __future__ import annotations

from schemalint.model.profile import Profile
from schemalint.readers.shapes.shape import Match, Shape, has_schema
from schemalint.readers.shapes.site import Site

_TOOL = Shape("anthropic", Profile(target="anthropic"), ("input_schema",), "invalid")


def recognise(site: Site) -> Match | None:
    return Match(_TOOL, site) if has_schema(site, "input_schema") and site.name is not None else None
