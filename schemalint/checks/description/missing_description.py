"""A tool without a description."""

from __future__ import annotations

from collections.abc import Iterator

from schemalint.catalog.words import split_words
from schemalint.checks.context import Context
from schemalint.checks.prose.descriptions import own_text
from schemalint.checks.prose.explanations import mentions
from schemalint.checks.prose.names import vagueness
from schemalint.model.finding import Finding
from schemalint.model.span import Label
from schemalint.model.tool import Server, Tool

_MOST_OVERSIGHTS = 3


def check_tool(tool: Tool, context: Context) -> Iterator[Finding]:
    if not tool.is_resolved("description") or own_text(tool.name, tool.description):
        return
    if loss := next((loss for loss in tool.losses if loss.part == "description"), None):
        yield Finding(
            f"`{tool.name}` has no description: {loss.cause}",
            loss.span,
            loss.remedy,
            "warning",
            group=f"tools have no description: {loss.cause}",
            decision=loss.cause,
        )
        return
    what = "a docstring" if tool.profile.reads_docstring else "a `description`"
    help = f"add {what} that says what the tool does, when to use it and what it returns"
    # A name of one word may be a plain word of the prompt.
    prompts = context.server.prompts if len(split_words(tool.name)) > 1 else ()
    if prompt := next((label for label in prompts if mentions(tool.name, label.message)), None):
        message = f"`{tool.name}` has no description of its own, so the model has to rely on the system prompt"
        yield Finding(message, tool.span, help, "note", related=(Label(prompt.span, "named here"),))
        return
    yield Finding(
        f"`{tool.name}` has no description, so the model must guess from the name when to call it",
        tool.span,
        help,
        "note" if _can_do_without(tool, context) else "warning",
        group="tools have no description, so the model must guess from the name when to call them",
        decision="tools are left undescribed" if context.derive(_undescribed) > _MOST_OVERSIGHTS else "",
    )


def _can_do_without(tool: Tool, context: Context) -> bool:
    """An agent's author picks its few tools, so a clear name may do. An MCP server's tools meet strangers."""
    if context.server.is_mcp or tool.profile.target == "mcp" or vagueness(tool) == "warning":
        return False
    is_alone = len(context.server.tools) == 1 and tool.profile.generates_schema and not context.server.unresolved
    return is_alone or not context.parameters(tool) or bool(tool.handler and tool.handler.is_stub)


def _undescribed(server: Server) -> int:
    return sum(tool.is_resolved("description") and not own_text(tool.name, tool.description) for tool in server.tools)
