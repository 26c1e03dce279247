"""Whether a description says anything that the name does not."""

from __future__ import annotations

import re
from functools import lru_cache
from itertools import chain

from schemalint.catalog.words import is_listed, lemmas, opens_with_phrase, singulars, split_words, words
from schemalint.checks.verbs import name_verb

_LONGEST_RESTATEMENT = 160
_SHORTEST_ABBREVIATION = 3
_IDEOGRAPHS_PER_WORD = 2


def own_text(name: str, description: str | None) -> str:
    """A description without the signature that some frameworks put in front of it."""
    text = (description or "").strip()
    return text.partition("\n")[2].strip() if name in text and re.match(r"\w+\(.*\)( ->.*)?(\n|$)", text) else text


@lru_cache(maxsize=1024)
def is_placeholder(text: str) -> bool:
    """Whether a text only stands in for a description: `TODO`, `...`, `No description`."""
    if len(text) > _LONGEST_RESTATEMENT:
        return False
    empty = words("descriptions.placeholder_words", "grammar.function_words")
    if all(word in empty or word.isdigit() for word in split_words(text)):
        return True
    key = "descriptions.placeholders"
    return opens_with_phrase(key, text.strip())


def restates(name: str, text: str, parameter_names: list[str]) -> bool:
    """Whether a text holds nothing but the name's words, filler, and the name of its only parameter."""
    if len(text) > _LONGEST_RESTATEMENT:
        return False
    own = split_words(name)
    verb = name_verb(name)
    synonyms = f"verbs.{verb.kind if verb else 'read'}"
    # Prose spells `HubSpot` and `data.gov` where a name has `hubspot` and `datagov`.
    tokens = (said for said in map(split_words, text.split()) if "".join(said) not in own)
    added = {
        word
        for word in chain.from_iterable(tokens)
        if not is_listed(word, "descriptions.filler", synonyms)
        and word not in words("grammar.function_words")
        and not _is_in_name(word, own)
    }
    only_parameter = split_words(parameter_names[0])[-1:] if len(parameter_names) == 1 else []
    return all(not lemmas(word).isdisjoint(only_parameter) for word in added)


def _is_in_name(word: str, own: list[str]) -> bool:
    """Also where the name abbreviates the word, or runs it together with others."""
    if any(lemmas(word) & lemmas(part) for part in own):
        return True
    stems = (stem for part in own for stem in singulars(part) if len(stem) >= _SHORTEST_ABBREVIATION)
    if word.isascii() and word.startswith(tuple(stems)):
        return True
    return any(len(base) > _SHORTEST_ABBREVIATION and base in "".join(own) for base in lemmas(word))


def is_as_short_as_name(name: str, text: str) -> bool:
    """Whether a Chinese text has no room for more than a translation of the name, at two characters a word."""
    letters = [letter for letter in text[:_LONGEST_RESTATEMENT] if letter.isalnum()]
    fits = len(letters) <= _IDEOGRAPHS_PER_WORD * len(split_words(name))
    return fits and all("\u4e00" <= letter <= "\u9fff" for letter in letters)
