"""How much a tool's name says, and better names made from the tool's own words."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Literal

from schemalint.catalog.words import is_listed, split_words, words
from schemalint.checks.text import sentences
from schemalint.checks.verbs import VERB_LISTS, name_verb
from schemalint.model.tool import Tool

_LONGEST_CRYPTIC_NAME = 2
_LONGEST_SUBJECT = 3


def name_words(name: str) -> list[str]:
    """The words of a name without its numbering: `tool2` and `search_v2` have one each."""
    stripped = (word.rstrip("0123456789") for word in split_words(name))
    return [word for word in stripped if word not in ("", "v")]


def vagueness(tool: Tool) -> Literal["warning", "note"] | None:
    """How sure it is that the name does not say what the tool acts on; None where it does say so."""
    if not tool.name.isascii() and not any(letter.isascii() and letter.isalpha() for letter in tool.name):
        return None
    said = [word for word in name_words(tool.name) if word not in words("names.qualifiers", "grammar.function_words")]
    if len(said) <= 1:
        return _vagueness_of_word(said[0], tool) if said else "warning"
    verb = next((word for word in said if word in words("names.verbs", "names.empty_verbs")), None)
    nouns = [word for word in said if word != verb]
    if all(is_listed(noun, "names.empty_nouns") for noun in nouns):
        return "warning"
    if all(is_listed(noun, "names.empty_nouns", "names.broad_nouns") for noun in nouns):
        return "warning" if verb in words("names.empty_verbs") else "note"
    return None


def _vagueness_of_word(word: str, tool: Tool) -> Literal["warning", "note"] | None:
    if word in words("names.conventional"):
        return "note"
    if word in words("names.arithmetic"):
        return None if _takes_numbers(tool) else "warning"
    if word in words("names.verbs", "names.empty_verbs", "names.vague_alone"):
        return "warning"
    if is_listed(word, "names.empty_nouns", "names.broad_nouns"):
        return "warning"
    return "warning" if len(tool.name) <= _LONGEST_CRYPTIC_NAME else None


def _takes_numbers(tool: Tool) -> bool:
    properties = tool.input_schema.get("properties")
    schemas = properties.values() if isinstance(properties, dict) else ()
    return any(isinstance(schema, dict) and schema.get("type") in ("number", "integer", "array") for schema in schemas)


def subject_words(text: str) -> list[str]:
    """The words of a name or text that say what it is about."""
    empty = ("grammar.function_words", "names.qualifiers", "names.empty_nouns", "descriptions.filler")
    verbs = ("names.verbs", "names.empty_verbs")
    found = (word for word in split_words(text) if word.isascii() and word.isalpha())
    return list(dict.fromkeys(word for word in found if not is_listed(word, *empty, *verbs)))


def better_name(tool: Tool, other_sources: Iterable[str]) -> str | None:
    """The name with a subject added, from its description or else from the first other source that has one."""
    opening = sentences(tool.description or "")[:1]
    own = [word for word in name_words(tool.name) if word not in words("names.qualifiers")]
    for source in (*opening, *other_sources):
        subject = [word for word in subject_words(source) if word not in own][:_LONGEST_SUBJECT]
        if subject and not is_listed(subject[0], "descriptions.placeholder_words"):
            verbs = [word for word in own if word in words("names.verbs", "names.empty_verbs", *VERB_LISTS)]
            kept = [word for word in own if word in words("names.aspects")]
            return in_style_of(tool.name, [*(verbs[:1] or ["get"]), *subject, *kept])
    return None


def object_words(name: str) -> list[str]:
    """A name without its verb."""
    verb = name_verb(name)
    return [word for word in split_words(name) if not verb or word != verb.word]


def in_style_of(name: str, parts: list[str]) -> str:
    """Words joined as in `name`: snake, kebab or camel case."""
    if "_" not in name and "-" in name:
        return "-".join(parts)
    if "_" not in name and name[1:] != name[1:].lower():
        return parts[0] + "".join(part.capitalize() for part in parts[1:])
    return "_".join(parts)
