"""A description that is a placeholder, or only repeats the name."""

from __future__ import annotations

from collections.abc import Iterator

from schemalint.checks.context import Context
from schemalint.checks.prose.descriptions import is_as_short_as_name, is_placeholder, own_text, restates
from schemalint.checks.prose.names import vagueness
from schemalint.checks.text import excerpt
from schemalint.model.finding import Finding, Severity
from schemalint.model.tool import Tool


def check_tool(tool: Tool, context: Context) -> Iterator[Finding]:
    text = own_text(tool.name, tool.description)
    if not text or not tool.is_resolved("description"):
        return
    severity: Severity
    if is_placeholder(text):
        fault, severity = "is a placeholder", "warning"
    elif restates(tool.name, text, [parameter.name for parameter in context.parameters(tool)]):
        fault, severity = "adds nothing to the name", "warning" if vagueness(tool) == "warning" else "note"
    elif is_as_short_as_name(tool.name, text):
        fault, severity = "is too short to add to the name", "note"
    else:
        return
    yield Finding(
        f'the description of `{tool.name}`, "{excerpt(text)}", {fault}, so the model must guess when to call it',
        tool.span_of("description"),
        "say what the tool returns or changes, when to use it, and what it leaves out",
        severity,
        group=f"the description of a tool {fault}, so the model must guess when to call it",
    )
