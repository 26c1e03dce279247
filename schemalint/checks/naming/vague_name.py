"""A name that does not say what the tool acts on."""

from __future__ import annotations

from collections.abc import Iterator

from schemalint.checks.context import Context
from schemalint.checks.prose.names import better_name, vagueness
from schemalint.model.finding import Finding
from schemalint.model.tool import Tool


def check_tool(tool: Tool, context: Context) -> Iterator[Finding]:
    if not tool.is_resolved("name") or not (severity := vagueness(tool)):
        return
    identifiers = [parameter.name for parameter in context.parameters(tool) if parameter.name.lower().endswith("id")]
    suggestion = better_name(tool, identifiers)
    yield Finding(
        f"`{tool.name}` does not say what the tool acts on, so the model will pick it for the wrong requests",
        tool.span,
        f"name the action and its object, as in `{suggestion}`"
        if suggestion
        else "name the action and its object, as in `list_open_invoices`; if it has several objects, split the tool",
        severity,
    )
