"""The `languageModelTools` that a VS Code extension contributes in its `package.json`."""

from __future__ import annotations

from schemalint.model.profile import Profile
from schemalint.readers.shapes.shape import Match, Shape
from schemalint.readers.shapes.site import Site

_TOOL = Shape("vscode", Profile(), ("inputSchema",), description="modelDescription")


def recognise(site: Site) -> Match | None:
    return Match(_TOOL, site) if site.collection.key == "languageModelTools" and site.name is not None else None
