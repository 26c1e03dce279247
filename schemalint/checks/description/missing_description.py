"""A tool without a description."""

from __future__ import annotations

from collections.abc import Iterator

from schemalint.checks.context import Context
from schemalint.checks.prose.descriptions import own_text
from schemalint.model.finding import Finding
from schemalint.model.tool import Tool


def check_tool(tool: Tool, context: Context) -> Iterator[Finding]:
    if not tool.is_resolved("description") or own_text(tool.name, tool.description):
        return
    what = "a docstring" if tool.profile.generates_schema else "a `description`"
    yield Finding(
        f"`{tool.name}` has no description, so the model must guess from the name when to call it",
        tool.span,
        f"add {what} that says what the tool does, when to use it and what it returns",
        "warning",
        group="tools have no description, so the model must guess from the name when to call them",
    )
