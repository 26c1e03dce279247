"""A tool without a description."""

from __future__ import annotations

from collections.abc import Iterator

from schemalint.catalog.words import split_words, words
from schemalint.checks.context import Context
from schemalint.checks.prose.descriptions import own_text
from schemalint.checks.prose.explanations import mentions
from schemalint.checks.prose.names import vagueness
from schemalint.model.finding import Finding
from schemalint.model.span import Label
from schemalint.model.tool import Tool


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
        "note" if _is_obvious_choice(tool, context) else "warning",
        group="tools have no description, so the model must guess from the name when to call them",
    )


def _is_obvious_choice(tool: Tool, context: Context) -> bool:
    """An agent's only tool competes with none, and a verb with an object says what it does."""
    server = context.server
    is_alone = len(server.tools) == 1 and not (server.is_mcp or server.unresolved) and tool.profile.generates_schema
    has_verb = not words("names.verbs").isdisjoint(split_words(tool.name))
    return is_alone and has_verb and not vagueness(tool)
