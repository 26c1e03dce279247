"""How much a tool's name says."""

from __future__ import annotations

from itertools import pairwise
from typing import Any, Literal

from schemalint.catalog.words import is_noun, singulars, split_words, words
from schemalint.checks.text import sentences
from schemalint.checks.verbs import name_verb
from schemalint.model.tool import Tool

_LONGEST_CRYPTIC_NAME = 2
_LONGEST_OPENING = 200


def name_words(name: str) -> list[str]:
    """The words of a name without its numbering: `tool2` and `search_v2` have one each."""
    stripped = (word.rstrip("0123456789") for word in split_words(name))
    return [word for word in stripped if word not in ("", "v")]


def vagueness(tool: Tool) -> Literal["warning", "note"] | None:
    """How sure it is that the name does not say what the tool acts on; None where it does say so."""
    if not tool.name.isascii() and not any(letter.isascii() and letter.isalpha() for letter in tool.name):
        return None
    said = _telling_words(tool.name)
    if len(said) <= 1:
        return _vagueness_of_word(said[0], tool) if said else "warning"
    if said[0] in words("names.placeholders") and all(is_noun(word, "names.implements") for word in said[1:]):
        return "warning"
    verb = next((word for word in said if word in words("names.verbs", "names.empty_verbs")), None)
    nouns = [word for word in said if word != verb]
    if all(is_noun(noun, "names.empty_nouns", "names.broad_nouns") for noun in nouns) and _is_term(verb, nouns, tool):
        return None
    if all(is_noun(noun, "names.empty_nouns") for noun in nouns):
        return "warning"
    if all(is_noun(noun, "names.empty_nouns", "names.broad_nouns") for noun in nouns):
        return "warning" if verb in words("names.empty_verbs") or _stands_for_another(nouns[-1], tool) else "note"
    return None


def vague_nouns(name: str) -> list[str]:
    """The words of a name that are an object, though one that fits many things."""
    nouns = (word for word in _telling_words(name) if not _is_verb(word))
    return [noun for noun in nouns if is_noun(noun, "names.empty_nouns", "names.broad_nouns")]


def _is_term(verb: str | None, nouns: list[str], tool: Tool) -> bool:
    """Whether the name shortens a term of the product: `rename_data` for "Rename a data label"."""
    if not verb or not nouns or verb in words("names.empty_verbs") or name_words(tool.name) == ["get", *nouns]:
        return False
    opening = split_words("".join(sentences((tool.description or "")[:_LONGEST_OPENING])[:1]))
    return any(
        word == nouns[0] and not is_empty(after) and after not in words("names.object_ends")
        for word, after in pairwise(opening)
    )


def _stands_for_another(noun: str, tool: Tool) -> bool:
    """A `list_items` that lists "products" has a better word; one that speaks of items uses the product's own."""
    if not tool.description or not is_noun(noun, "names.stand_ins"):
        return False
    return all(singulars(noun).isdisjoint(singulars(word)) for word in split_words(tool.description))


def _telling_words(name: str) -> list[str]:
    """Without qualifiers, and without how the thing is found: `get_by_id` only says `get`."""
    said = name_words(name)
    said = said[:-2] if said[-2:] == ["by", "id"] else said
    # `get_data_tool` is `get_data`, where `get_tool` may get a tool.
    said = said[:-1] if len(said) > 2 and said[-1] in words("names.suffixes") else said
    # In `check_api_status` the API is what is checked.
    objects = {word for word, after in pairwise(said) if word == "api" and after in words("names.conditions")}
    padding = words("names.qualifiers", "grammar.function_words")
    return [word for word in said if word in objects or word not in padding]


def _vagueness_of_word(word: str, tool: Tool) -> Literal["warning", "note"] | None:
    if word in words("names.conventional"):
        return "note"
    if word in words("names.arithmetic"):
        return None if _takes_numbers(tool) else "warning"
    if word in words("names.verbs", "names.empty_verbs", "names.vague_alone", "names.placeholders"):
        return "warning"
    if is_noun(word, "names.empty_nouns", "names.broad_nouns", "names.activities"):
        return "warning"
    if len(tool.name) > _LONGEST_CRYPTIC_NAME:
        return None
    return "note" if tool.description or not tool.is_resolved("description") else "warning"


def _takes_numbers(tool: Tool) -> bool:
    properties = tool.input_schema.get("properties")
    schemas = properties.values() if isinstance(properties, dict) else ()
    return any(map(_may_be_numbers, schemas))


def _may_be_numbers(schema: Any) -> bool:
    while isinstance(schema, dict) and schema.get("type") == "array":
        schema = schema.get("items", {})
    if not isinstance(schema, dict):
        return False
    return schema.get("type") in ("number", "integer") or schema.keys() <= {"title", "description"}


def subject_words(name: str) -> list[str]:
    """The words of a name that say what it is about."""
    return [word for word in split_words(name) if word.isalpha() and not is_empty(word) and not _is_verb(word)]


def is_empty(word: str) -> bool:
    is_padding = word in words("grammar.function_words", "names.qualifiers")
    return is_padding or is_noun(word, "names.empty_nouns", "descriptions.filler")


def _is_verb(word: str) -> bool:
    return word in words("names.verbs", "names.empty_verbs")


def object_words(name: str) -> list[str]:
    """A name without its verb."""
    verb = name_verb(name)
    return [word for word in split_words(name) if not verb or word != verb.word]


def in_style_of(name: str, parts: list[str]) -> str:
    """Words joined as in `name`: snake, kebab or camel case."""
    if "_" not in name and "-" in name:
        return "-".join(parts)
    if "_" not in name and name[1:] != name[1:].lower():
        return parts[0] + "".join(part[:1].upper() + part[1:] for part in parts[1:])
    return "_".join(parts)
