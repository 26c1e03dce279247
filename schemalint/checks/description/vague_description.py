"""A description that is a placeholder, or only repeats the name."""

from __future__ import annotations

from collections.abc import Iterator

from schemalint.catalog.words import split_words, words
from schemalint.checks.context import Context
from schemalint.checks.prose.descriptions import (
    is_as_short_as_name,
    is_bare_echo,
    is_placeholder,
    own_text,
    restates,
    without_empty_sections,
)
from schemalint.checks.prose.explanations import own_description
from schemalint.checks.prose.generic_tools import is_named_as_gateway
from schemalint.checks.prose.names import vagueness
from schemalint.checks.text import excerpt
from schemalint.model.finding import Finding, Severity
from schemalint.model.tool import Tool


def check_tool(tool: Tool, context: Context) -> Iterator[Finding]:
    text = own_text(tool.name, tool.description)
    if not text or not tool.is_resolved("description"):
        return
    is_name_clear = vagueness(tool) != "warning"
    summary = without_empty_sections(tool.name, text, sorted(context.parameter_names(tool)))
    severity: Severity
    if is_placeholder(text):
        fault, severity = "is a placeholder", "warning"
    elif restates(tool.name, summary, _main_parameters(tool, context), is_name_clear=is_name_clear):
        is_vague = not is_name_clear and not is_named_as_gateway(tool)
        is_sure = is_vague or (is_bare_echo(tool.name, text) and _is_unexplained_search(tool, context))
        fault, severity = ("adds nothing to the name", "warning") if is_sure else ("adds little to the name", "note")
    elif is_as_short_as_name(tool.name, summary):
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


def _is_unexplained_search(tool: Tool, context: Context) -> bool:
    """A search has to say what it matches, in its name, its description or those of its parameters."""
    said = split_words(tool.name)
    is_search = len(said) == 2 and not words("descriptions.searching").isdisjoint(said)
    return is_search and not any(map(own_description, context.parameters(tool)))


def _main_parameters(tool: Tool, context: Context) -> list[str]:
    parameters = context.parameters(tool)
    return [found.name for found in parameters if found.required] or [found.name for found in parameters]
