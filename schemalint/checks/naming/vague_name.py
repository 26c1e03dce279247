"""A name that does not say what the tool acts on."""

from __future__ import annotations

from collections.abc import Iterator

from schemalint.checks.context import Context
from schemalint.checks.prose.names import vagueness
from schemalint.model.finding import Finding
from schemalint.model.tool import Tool


def check_tool(tool: Tool, context: Context) -> Iterator[Finding]:
    if not tool.is_resolved("name") or not (severity := vagueness(tool)):
        return
    from schemalint.checks.prose.redesigns import better_name

    suggestion = better_name(tool, context)
    yield Finding(
        f"`{tool.name}` does not say what the tool acts on, so the model will pick it for the wrong requests",
        tool.span,
        f"name the action and its object, as in `{suggestion}`; if there are several objects, make a tool for each",
        severity,
    )
