"""Parameters such as `type` or `data` that nothing explains."""

from __future__ import annotations

from collections.abc import Iterator

from schemalint.catalog.words import is_noun, split_words, words
from schemalint.checks.context import Context
from schemalint.checks.prose.explanations import head_word, is_vaguely_named, unexplained
from schemalint.checks.prose.names import in_style_of, subject_words
from schemalint.checks.prose.value_sets import needs_enum
from schemalint.checks.text import listing
from schemalint.checks.verbs import name_verb
from schemalint.model.finding import Finding
from schemalint.model.parameter import Parameter
from schemalint.model.tool import Tool


def check_tool(tool: Tool, context: Context) -> Iterator[Finding]:
    vague = [parameter for parameter in unexplained(tool, context) if is_vaguely_named(parameter)]
    if not vague:
        return
    unclear = [
        parameter
        for parameter in vague
        if not (_is_clear_from_context(tool, parameter, context) or needs_enum(tool, parameter, context))
    ]
    first = (unclear or vague)[0]
    subject = subject_words(tool.name)[-1:]
    renamed = in_style_of(tool.name.replace("-", "_"), [*subject, *split_words(first.name)])
    example = f", as in `{renamed}`," if subject else ""
    names = tuple(parameter.name for parameter in vague)
    yield Finding(
        f"{listing(names)} of `{tool.name}` could mean anything, and nothing says what, so the model will guess",
        tool.span_of(*first.pointer),
        f"name what `{first.name}` holds{example} and describe it or give it an enum",
        "warning" if unclear else "note",
        parameters=names,
        group="parameters have names that could mean anything, and nothing explains them",
    )


def _is_clear_from_context(tool: Tool, parameter: Parameter, context: Context) -> bool:
    """It is the object in the tool's name, or the value that goes with a key or with the one thing that is set."""
    if not subject_words(tool.name):
        return False
    if is_noun(parameter.name, "setters.values"):
        verb = name_verb(tool.name)
        has_key = any(is_noun(head_word(other), "setters.keys", "setters.fields") for other in context.parameters(tool))
        return has_key or "string" not in parameter.types or bool(verb and verb.word in words("setters.assigning"))
    return parameter.name in split_words(tool.name)
