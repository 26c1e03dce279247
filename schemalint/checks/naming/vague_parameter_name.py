"""Parameters such as `type` or `data` that nothing explains."""

from __future__ import annotations

from collections.abc import Iterator

from schemalint.catalog.words import is_noun, split_words, words
from schemalint.checks.context import Context
from schemalint.checks.prose.descriptions import restates
from schemalint.checks.prose.explanations import (
    head_word,
    is_beside_the_point,
    is_spoken_of,
    is_vaguely_named,
    unexplained,
)
from schemalint.checks.prose.names import subject_words
from schemalint.checks.prose.value_sets import is_free_string, needs_enum
from schemalint.checks.text import listing
from schemalint.checks.verbs import name_verb
from schemalint.model.finding import Finding
from schemalint.model.parameter import Parameter
from schemalint.model.tool import Tool


def check_tool(tool: Tool, context: Context) -> Iterator[Finding]:
    vague = [parameter for parameter in unexplained(tool, context) if is_vaguely_named(parameter)]
    # For a text that is written but not sent, missing-parameter-description names the cause and has a fix.
    vague = [parameter for parameter in vague if not tool.documented.get(parameter.name)]
    if not vague:
        return
    unclear = [
        parameter
        for parameter in vague
        if not (_is_clear_from_context(tool, parameter, context) or needs_enum(tool, parameter, context))
    ]
    first = (unclear or vague)[0]
    names = tuple(parameter.name for parameter in vague)
    problem = "could mean anything, and nothing says what, so the model will guess"
    if any(is_spoken_of(tool, parameter) for parameter in vague) or not unclear:
        problem = f"{'have vague names' if names[1:] else 'has a vague name'} and no separate description"
    help = f"say in a description what `{first.name}` holds, and in what form"
    if tool.handler and any(label.message == first.name for label in tool.handler.unused_parameters):
        help = f"remove `{first.name}`, which the function never looks at"
    yield Finding(
        f"{listing(names)} of `{tool.name}` {problem}",
        tool.span_of(*first.pointer),
        help,
        "warning" if not all(is_beside_the_point(tool, parameter) for parameter in unclear) else "note",
        parameters=names,
        group="parameters have names that could mean anything, and nothing explains them",
    )


def _is_clear_from_context(tool: Tool, parameter: Parameter, context: Context) -> bool:
    """The tool's name or description speaks of it, or it is the value for a key or for the one thing that is set."""
    is_described = not restates(tool.name, tool.description or "", [])
    if is_described and is_spoken_of(tool, parameter):
        return True
    if not subject_words(tool.name):
        return False
    if tool.description and _takes_any_text(tool, parameter):
        return True
    if is_noun(parameter.name, "setters.values"):
        verb = name_verb(tool.name)
        has_key = any(is_noun(head_word(other), "setters.keys", "setters.fields") for other in context.parameters(tool))
        return has_key or "string" not in parameter.types or bool(verb and verb.word in words("setters.assigning"))
    return parameter.name in split_words(tool.name)


def _takes_any_text(tool: Tool, parameter: Parameter) -> bool:
    """A string such as `details`, in which the code looks for neither a value nor JSON."""
    if not (tool.handler and is_free_string(parameter) and is_noun(head_word(parameter), "parameters.any_text")):
        return False
    return parameter.name not in (*tool.handler.json_arguments, *(choice.parameter for choice in tool.handler.choices))
