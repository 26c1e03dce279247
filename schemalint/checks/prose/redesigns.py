"""Better names and narrower tools, made from a tool's own words."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from itertools import dropwhile, takewhile

from schemalint.catalog.words import fold, is_noun, lemmas, phrases, split_words, words
from schemalint.checks.context import Context
from schemalint.checks.prose.explanations import explanation, head_word
from schemalint.checks.prose.names import in_style_of, is_empty, name_words, subject_words
from schemalint.checks.prose.setters import Setter
from schemalint.checks.prose.value_sets import known_values
from schemalint.checks.verbs import VERB_LISTS, tool_verb
from schemalint.model.parameter import Parameter
from schemalint.model.tool import Tool

_LONGEST_SUBJECT = 3
_MOST_EXAMPLES = 2
_GENERIC = ("setters.fields", "setters.tables", "setters.keys", "setters.records", "setters.settings")


def better_name(tool: Tool, context: Context) -> str:
    """A verb and an object, from the description or else the parameters; a blank where neither has one."""
    own = name_words(tool.name)
    described, rest = _opening(tool.description or "")
    named = next((word for word in own if word in words("names.verbs", *VERB_LISTS)), None)
    verb = named if named and named not in words("names.empty_verbs") else described or named
    objects = (_first_object(rest), *_objects_in_parameters(tool, context))
    subject = next((found for found in objects if set(found) - set(own)), ["<object>"])
    aspects = [word for word in own if word in words("names.aspects")]
    # "Current weather for a city" says what is returned.
    fallback = "get" if _first_object(rest) else "<verb>"
    return _name(tool, verb or fallback, [*subject[-_LONGEST_SUBJECT:], *aspects])


def narrow_setters(tool: Tool, setter: Setter, context: Context) -> list[str]:
    """Signatures such as `set_deal_stage(deal_id, stage)`, for the targets that the server's own text names."""
    ids = [found.name for found in context.parameters(tool) if head_word(found) in words("records.ids")][:1]
    subjects = (subject_words(tool.name), *(split_words(name)[:-1] for name in ids), _described_subject(tool))
    subject = next(filter(None, map(_without_generic, subjects)), [])[-1:]
    targets = _targets(tool, setter.target, subject, context)[:_MOST_EXAMPLES] or [["<field>"]]
    verb = tool_verb(tool)
    if is_noun(head_word(setter.target), "setters.tables") or is_noun(
        setter.target.name.split("_")[0], "setters.tables"
    ):
        tables = [["<table>"] if target == ["<field>"] else target for target in targets]
        return [
            f"{_name(tool, verb.word if verb else 'update', table)}({', '.join([*ids, '...'])})" for table in tables
        ]
    action = verb.word if verb and (verb.kind == "create" or verb.word in words("setters.assigning")) else "set"
    return [f"{_name(tool, action, [*subject, *field])}({', '.join([*ids, '_'.join(field)])})" for field in targets]


def _name(tool: Tool, verb: str, subject: list[str]) -> str:
    parts = [*subject, verb] if _puts_verb_last(tool) else [verb, *subject]
    return in_style_of(tool.name, list(dict.fromkeys(parts)))


def _puts_verb_last(tool: Tool) -> bool:
    """As German names do: `rechnung_stornieren`."""
    return not words("grammar.verb_last").isdisjoint(split_words(f"{tool.name} {tool.description or ''}"))


def _tokens(text: str) -> list[str]:
    return re.findall(r"[^\W_]+|[.,;:()]", fold(text[:300]))


def _opening(description: str) -> tuple[str | None, list[str]]:
    """The verb that a description opens with, if any, and what follows it."""
    said = list(dropwhile(words("verbs.lead_ins").__contains__, _tokens(description)))
    if not said:
        return None, []
    first, *rest = said
    if known := lemmas(first) & words("names.verbs", "names.empty_verbs", *VERB_LISTS):
        verb = first if first in known else max(sorted(known), key=len)
        return "get" if verb in words("names.giving") else verb, rest
    # Any word before an article is a verb: "Ships the order".
    if rest[:1] and rest[0] in words("grammar.articles") and first.isalpha() and not is_empty(first):
        return re.sub(r"(?<=[sc]h|ss)es$|(?<!s)s$", "", re.sub("ies$", "y", first)), rest
    return None, said


def _first_object(said: list[str]) -> list[str]:
    """The first run of telling words: `espresso machine` in `the current espresso machine status of today`."""

    def is_telling(word: str) -> bool:
        return word.isalpha() and not is_empty(word) and word not in words("names.object_ends")

    rest = dropwhile(lambda word: word.isalpha() and (not is_telling(word) or word in words("names.verbs")), said)
    return list(takewhile(is_telling, rest))


def _objects_in_parameters(tool: Tool, context: Context) -> Iterator[list[str]]:
    """The first of the kinds that a `type` chooses among, and the owner of each id."""
    for parameter in context.parameters(tool):
        if is_noun(parameter.name, "names.kinds"):
            yield from map(split_words, known_values(tool, parameter, context)[:1])
        elif head_word(parameter) in words("records.ids"):
            yield split_words(parameter.name)[:-1]


def _without_generic(said: Iterable[str]) -> list[str]:
    return [word for word in said if not is_noun(word, *_GENERIC)]


def _described_subject(tool: Tool) -> list[str]:
    """`deal` in "Update a field of a deal"."""
    return _first_object(_without_generic(_opening(tool.description or "")[1]))


def _targets(tool: Tool, target: Parameter, subject: list[str], context: Context) -> list[list[str]]:
    """The listed values, else the examples in prose, else what a sibling tool takes for the same kind of record."""
    if listed := [split_words(value) for value in known_values(tool, target, context) if value.isascii()]:
        return list(filter(None, listed))
    for text in (explanation(tool, target, context), tool.description or ""):
        example = phrases("choices.examples").search(text)
        choice = re.search(r"(\w+) (?:or|oder) (\w+)", text)
        stretch = re.split(r"[);]|\.(?:\s|$)", text[example.end() :].lstrip(". "))[0] if example else ""
        parts = re.split(r",| (?:or|and|oder|und) ", stretch) if stretch else choice.groups() if choice else ()
        if found := [field for part in parts if (field := _first_object(_tokens(part))[-_LONGEST_SUBJECT:])]:
            return found
    siblings = (other for other in context.server.tools if other is not tool and _creates(other, subject))
    taken = (parameter for other in siblings for parameter in context.parameters(other))
    return [split_words(found.name) for found in taken if head_word(found) not in words("records.ids")]


def _creates(tool: Tool, subject: list[str]) -> bool:
    verb = tool_verb(tool)
    return bool(subject and verb and verb.kind == "create") and subject[0] in split_words(tool.name)
