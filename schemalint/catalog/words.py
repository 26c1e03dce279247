"""The word lists: `rules/words/<language>/<topic>.toml`.

A key such as `verbs.delete` names a topic and a list in it. The lists of all languages are used together, because
real definitions mix them: an English name with a German description.
"""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import Any

from schemalint.catalog import RULES_FOLDER, list_folder, read_toml

_WORD = re.compile(r"[^\W_]+")
_HUMP = re.compile(r"(?<=[a-zäöüß\d])(?=[A-ZÄÖÜ])|(?<=[A-Z])(?=[A-Z](?!s\b)[a-z])")
_SHORTEST_STEM = 2


def fold(text: str) -> str:
    """The spelling under which words are compared."""
    if text.isascii():
        return text.lower()
    # Identifiers spell these out, so `loeschen` must equal `löschen`.
    return text.casefold().replace("ä", "ae").replace("ö", "oe").replace("ü", "ue")


def split_words(text: str) -> list[str]:
    """The folded words of prose or of a name in any style: `getHTTPStatus` gives `get`, `http`, `status`."""
    return list(_split(text))


@lru_cache(maxsize=4096)
def _split(text: str) -> list[str]:
    return _WORD.findall(fold(text if text[1:].islower() else _HUMP.sub(" ", text)))


@cache
def words(*keys: str) -> frozenset[str]:
    """The folded words of these lists, each written as one string with white space between its words."""
    return frozenset(fold(" ".join([entry for key in keys for entry in _entries(key)])).split())


@cache
def word_groups(key: str) -> tuple[tuple[str, ...], ...]:
    """The folded words of a list of groups, such as synonyms, each group written as one string."""
    return tuple(tuple(fold(group).split()) for entry in _entries(key) for group in entry)


@cache
def phrases(key: str) -> re.Pattern[str]:
    """Matches any of a list of regular expressions, in any case."""
    return _any_of(tuple(pattern for entry in _entries(key) for pattern in entry))


def is_triggered(key: str, text: str) -> bool:
    """Whether a text is worth searching for these phrases, which cost more to compile and to run than this test.

    A language may list `<name>_triggers` beside its phrases: groups of fragments, one of which every match holds whole.
    """
    return any(_triggered(key, text))


def has_phrase(key: str, text: str) -> bool:
    return any(_any_of(patterns).search(text) for patterns in _triggered(key, text))


def opens_with_phrase(key: str, text: str) -> bool:
    """Each is compiled only if those before it fail, so the commonest should come first."""
    return any(_any_of((pattern,)).match(text) for patterns in _triggered(key, text) for pattern in patterns)


def is_phrase(key: str, text: str) -> bool:
    return any(_any_of(patterns).fullmatch(text) for patterns in _triggered(key, text))


@cache
def _any_of(patterns: tuple[str, ...]) -> re.Pattern[str]:
    return re.compile("|".join(f"(?:{pattern})" for pattern in patterns), re.IGNORECASE)


def _triggered(key: str, text: str) -> Iterator[tuple[str, ...]]:
    """The patterns of each language that the text holds a trigger of."""
    holds = fold(text).__contains__
    for patterns, triggers in _triggers(key):
        if any(all(map(holds, others)) for first in filter(holds, triggers) for others in triggers[first]):
            yield patterns


@cache
def _triggers(key: str) -> list[tuple[tuple[str, ...], dict[str, list[list[str]]]]]:
    """Each language's patterns, with the rest of each group of fragments by its first."""
    topic, name = key.split(".")
    found = []
    for lists in _topic(topic):
        if lists.get(name):
            triggers: dict[str, list[list[str]]] = {}
            for group in lists.get(f"{name}_triggers", [""]):
                first, *others = fold(group).split() or [""]
                triggers.setdefault(first, []).append(others)
            found.append((tuple(lists[name]), triggers))
    return found


@cache
def lemmas(word: str) -> frozenset[str]:
    """A folded word and whatever it may be an inflection of: `queries` gives `query`, `holt` gives `holen`."""
    return singulars(word) | _bases(word, "grammar.verb_endings")


@cache
def singulars(word: str) -> frozenset[str]:
    """A folded word and whatever it may be the plural of."""
    return _bases(word, "grammar.plural_endings") | {word}


@lru_cache(maxsize=8192)
def is_listed(word: str, *keys: str) -> bool:
    """Whether a folded word, however inflected, is in one of these lists."""
    return not words(*keys).isdisjoint(lemmas(word))


@lru_cache(maxsize=8192)
def is_noun(word: str, *keys: str) -> bool:
    """Whether a folded word or its singular is in one of these lists: `details` is `detail`, `detailed` is not."""
    return not words(*keys).isdisjoint(singulars(word))


def is_plural(word: str) -> bool:
    return word.endswith("s") and not word.endswith(("ss", "us", "is"))


def _bases(word: str, key: str) -> frozenset[str]:
    return frozenset(
        word.removesuffix(ending) + base
        for table in _entries(key)
        for ending, bases in table.items()
        if word.endswith(ending) and len(word) - len(ending) >= _SHORTEST_STEM
        for base in bases
    )


@cache
def _entries(key: str) -> list[Any]:
    topic, name = key.split(".")
    return [lists[name] for lists in _topic(topic) if name in lists]


@cache
def _topic(topic: str) -> list[dict[str, Any]]:
    file = f"{topic}.toml"
    return [read_toml("words", language, file) for language, files in _languages().items() if file in files]


@cache
def _languages() -> dict[str, list[str]]:
    """The files in each language's folder."""
    languages = sorted(entry.name for entry in os.scandir(os.path.join(RULES_FOLDER, "words")) if entry.is_dir())
    return {language: list_folder("words", language) for language in languages}
