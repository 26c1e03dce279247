"""One server spells one thing in several ways, or lists a parameter's values in one tool and not in the next."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from schemalint.catalog.words import split_words, word_groups, words
from schemalint.checks.context import Context
from schemalint.checks.prose.explanations import explanation, whole_text
from schemalint.checks.prose.value_sets import enum_values, is_free_string, needs_enum
from schemalint.checks.text import listing
from schemalint.model.finding import Finding
from schemalint.model.parameter import Parameter
from schemalint.model.span import Label, Span
from schemalint.model.tool import Server, Tool

_MOST_RELATED = 5
_SHARED_WORDS = 0.5


class _Use(NamedTuple):
    tool: Tool
    parameter: Parameter

    @property
    def span(self) -> Span:
        return self.tool.span_of(*self.parameter.pointer)


def check_server(server: Server, context: Context) -> Iterator[Finding]:
    by_name: dict[str, list[_Use]] = {}
    for tool in server.tools:
        for parameter in () if tool.profile.fixes_parameters else context.parameters(tool):
            by_name.setdefault(parameter.name, []).append(_Use(tool, parameter))
    short_forms = {word: group[0] for group in word_groups("parameters.spellings") for word in group}
    by_meaning: dict[tuple[str, ...], list[list[_Use]]] = {}
    for name, uses in by_name.items():
        said = [short_forms.get(word, word) for word in split_words(name)]
        meaning = "".join(said[:-1] if said[1:] and said[-1] in words("parameters.seconds") else said)
        by_meaning.setdefault((meaning, *sorted(uses[0].parameter.types - {"null"})), []).append(uses)
        yield from _without_enum(uses, context)
    for (meaning, *_), spellings in by_meaning.items():
        tools = [use.tool.name for uses in spellings for use in uses]
        # A tool that takes two of them has an alias, or means two things.
        if meaning and len(spellings) > 1 and len(set(tools)) == len(tools):
            yield _spelled_apart(sorted(spellings, key=len, reverse=True))


def _spelled_apart(spellings: list[list[_Use]]) -> Finding:
    names = [uses[0].parameter.name for uses in spellings]
    odd = [use for uses in spellings[1:] for use in uses]
    return _finding(
        f"the tools call one thing {listing(names)}, so the model may send one tool the name of another",
        "use one name in all of them, and accept the old ones for a while if clients depend on them",
        odd,
        spellings[0][0],
        "spelling",
    )


def _without_enum(uses: list[_Use], context: Context) -> Iterator[Finding]:
    listed = next((use for use in uses if use.parameter.has("enum") and len(enum_values(use.parameter)) > 1), None)
    if listed is None:
        return
    free = [use for use in uses if is_free_string(use.parameter) and _means_the_same(use, listed, context)]
    # `free-string-enum` has its own evidence for some.
    if free := [use for use in free if not needs_enum(*use, context)]:
        yield _finding(
            f"`{listed.parameter.name}` has an enum in `{listed.tool.name}` and none in "
            f"{listing((use.tool.name for use in free), limit=3)}, so the model has to guess its values there",
            "share one enum among the tools, if they take the same values",
            free,
            listed,
            "enum",
        )


def _means_the_same(use: _Use, listed: _Use, context: Context) -> bool:
    """By its default or its description, since `status` and `type` mean something else for each kind of record."""
    if use.parameter.schema.get("default") in enum_values(listed.parameter):
        return True
    if context.derive_for(use.tool, whole_text) is None:
        return False
    own, other = (set(split_words(explanation(*each, context))) - words("grammar.articles") for each in (use, listed))
    if not own and not other:
        return not set(split_words(use.tool.name)[1:]).isdisjoint(split_words(listed.tool.name)[-1:])
    return len(own & other) > _SHARED_WORDS * len(own | other)


def _finding(message: str, help: str, odd: list[_Use], usual: _Use, variant: str) -> Finding:
    others = (Label(use.span, "also here") for use in odd[1:_MOST_RELATED])
    return Finding(
        message,
        odd[0].span,
        help,
        "note",
        parameters=tuple(dict.fromkeys(use.parameter.name for use in odd)),
        related=(Label(usual.span, f"as `{usual.tool.name}` has it"), *others),
        tools=tuple(dict.fromkeys(use.tool.name for use in odd)),
        variant=variant,
    )
