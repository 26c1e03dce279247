"""A name that does not say what the tool acts on."""

from __future__ import annotations

from collections.abc import Iterator

from schemalint.catalog.words import is_noun, split_words, words
from schemalint.checks.context import Context
from schemalint.checks.prose.explanations import head_word
from schemalint.checks.prose.names import better_name, vagueness
from schemalint.checks.prose.value_sets import known_values
from schemalint.model.finding import Finding
from schemalint.model.tool import Tool


def check_tool(tool: Tool, context: Context) -> Iterator[Finding]:
    if not tool.is_resolved("name") or not (severity := vagueness(tool)):
        return
    suggestion = better_name(tool, _objects_in_parameters(tool, context))
    yield Finding(
        f"`{tool.name}` does not say what the tool acts on, so the model will pick it for the wrong requests",
        tool.span,
        f"name the action and its object, as in `{suggestion}`; if there are several objects, make a tool for each",
        severity,
    )


def _objects_in_parameters(tool: Tool, context: Context) -> Iterator[list[str]]:
    """The first of the kinds that a `type` chooses among, and the owner of each id."""
    for parameter in context.parameters(tool):
        if is_noun(parameter.name, "names.kinds"):
            yield from map(split_words, known_values(tool, parameter, context)[:1])
        elif head_word(parameter) in words("records.ids"):
            yield split_words(parameter.name)[:-1]
