"""Whether a description says anything that the name does not."""

from __future__ import annotations

import re
from functools import lru_cache

from schemalint.catalog.words import (
    fold,
    is_listed,
    is_triggered,
    lemmas,
    opens_with_phrase,
    phrases,
    singulars,
    split_words,
    word_groups,
    words,
)
from schemalint.checks.verbs import name_verb

_LONGEST_RESTATEMENT = 160
_LONGEST_WITH_SECTIONS = 400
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
    # Several numbers are a list of values: "Can be 1, 2 or 4".
    rest = [word for word in split_words(text) if word not in empty]
    if len(rest) <= 1 and all(map(str.isdigit, rest)):
        return True
    key = "descriptions.placeholders"
    return opens_with_phrase(key, text.strip())


def restates(name: str, text: str, parameter_names: list[str], *, is_name_clear: bool = False) -> bool:
    """Whether a text holds nothing but the name's words, filler, and the name of the only parameter given."""
    if len(text) > _LONGEST_RESTATEMENT:
        return False
    added = _added_words(name, text, is_name_clear)
    only_parameter = split_words(parameter_names[0])[-1:] if len(parameter_names) == 1 else []
    return all(not lemmas(word).isdisjoint(only_parameter) for word in added)


def without_empty_sections(name: str, text: str, parameter_names: list[str]) -> str:
    """A description up to its `Args:` or `Returns:`, if those only repeat the summary and the parameters' names."""
    heading = re.search(r"(?:(?<=\s)|^)(?:(\w+):\s|:(?:param|returns?)\b)", text[:_LONGEST_RESTATEMENT])
    if not heading or len(text) > _LONGEST_WITH_SECTIONS or fold(heading[1] or "args") not in words("grammar.sections"):
        return text
    summary, sections = text[: heading.start()].strip(), text[heading.start() :]
    added = _added_words(" ".join((name, summary, *parameter_names)), sections, is_name_clear=True)
    is_empty = all(is_listed(word, "grammar.sections", "descriptions.section_filler") for word in added)
    return summary if summary and is_empty else text


def is_bare_echo(name: str, text: str) -> bool:
    """Whether a text is the name written out, with at most articles and prepositions between its words."""
    said, own = (
        [word for word in split_words(each) if word not in words("grammar.function_words")] for each in (text, name)
    )
    return len(said) == len(own) and all(any(lemmas(word) & lemmas(part) for part in own) for word in said)


def _added_words(name: str, text: str, is_name_clear: bool) -> set[str]:
    own = split_words(name)
    own += [word for group in word_groups("descriptions.synonyms") if not set(group).isdisjoint(own) for word in group]
    verb = name_verb(name)
    synonyms = f"verbs.{verb.kind if verb else 'read'}"
    # Beside a vague name, even "text" or "element" is news.
    empty = ("descriptions.filler", synonyms, *(["descriptions.obvious"] if is_name_clear else []))
    if is_triggered("descriptions.obvious_phrases", text):
        text = phrases("descriptions.obvious_phrases").sub(" ", text)
    tokens = map(split_words, _without_address(text).split())
    # Prose spells `HubSpot` and `data.gov` where a name has `hubspot` and `datagov`.
    said = [word for token in tokens if "".join(token) not in own for word in token]
    return {
        word
        for word in _without_initials(said, own)
        if word not in words("grammar.function_words", "descriptions.modifiers")
        and not is_listed(word, *empty)
        and not _is_in_name(word, own)
    }


def _without_initials(said: list[str], own: list[str]) -> list[str]:
    """Without the words that the name has as an acronym: "pull request" for `pr`."""
    for part in own:
        is_acronym = len(part) > 1 and part not in said and part not in words("grammar.function_words")
        start = "".join(word[0] for word in said).find(part) if is_acronym and not name_verb(part) else -1
        if start >= 0 and words("grammar.function_words").isdisjoint(said[start : start + len(part)]):
            said = [*said[:start], *said[start + len(part) :]]
    return said


def _without_address(text: str) -> str:
    """Without a closing "by its id" or "using the order id", which the schema shows."""
    said = text.split()
    links = [at for at, word in enumerate(said) if fold(word) in words("descriptions.address_links")]
    address = split_words(" ".join(said[links[-1] + 1 :])) if links else []
    if not address or address[-1] not in words("descriptions.addresses") or "or" in address:
        return text
    return " ".join([*said[: links[-1]], *(word for word in address if word not in words("descriptions.addresses"))])


def _is_in_name(word: str, own: list[str]) -> bool:
    """Also where the name abbreviates the word, or runs it together with others."""
    if any(lemmas(word) & lemmas(part) for part in own) or _without_accents(word) in own:
        return True
    # Filler abbreviates nothing: `data` does not stand for "database".
    short = (part for part in own if part not in words("descriptions.filler"))
    stems = (stem for part in short for stem in singulars(part) if len(stem) >= _SHORTEST_ABBREVIATION)
    if word.isascii() and word.startswith(tuple(stems)):
        return True
    return any(len(base) > _SHORTEST_ABBREVIATION and base in "".join(own) for base in lemmas(word))


def _without_accents(word: str) -> str:
    """Names are ASCII, so they spell `café` as `cafe`."""
    if word.isascii():
        return word
    from unicodedata import combining, normalize

    return "".join(letter for letter in normalize("NFD", word) if not combining(letter))


def is_as_short_as_name(name: str, text: str) -> bool:
    """Whether a Chinese text has no room for more than a translation of the name, at two characters a word."""
    letters = "".join(filter(str.isalnum, text[:_LONGEST_RESTATEMENT].lower()))
    if letters.isascii():
        return False
    # Words such as `id` are taken over as they are.
    translated = [word for word in split_words(name) if word not in letters]
    for word in sorted(split_words(name), key=len, reverse=True):
        letters = letters.replace(word, "")
    if not all("\u4e00" <= letter <= "\u9fff" for letter in letters):
        return False
    for filler in sorted(words("descriptions.unspaced_filler")):
        letters = letters.replace(filler, "")
    for word in words("descriptions.unspaced_long_words"):
        letters = letters.replace(word, word[:_IDEOGRAPHS_PER_WORD])
    return len(letters) <= _IDEOGRAPHS_PER_WORD * len(translated)
