"""Finds a list of values in prose: `'asc' or 'desc'`, `(png, jpg, gif)`, or one value a line."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cached_property, lru_cache
from itertools import pairwise
from typing import NamedTuple

from schemalint.catalog.words import fold, is_triggered, phrases, words

_QUOTED = r"""(?<![A-Za-z0-9])(?:"([^"\n]{0,40})"|'([^'\n]{0,40})'|`([^`\n]{1,40})`|[“„‘「]([^\n”“’」]{1,40})[”“’」])"""
_BARE = r"[-+]?\w(?:[\w.+-]{0,38}[\w+])?"
_GLOSS = r"\s?[(（][^()（）]{0,120}[)）]"
_SENTENCE_END = (
    r"(?<=[.!?])(?<!\b\w\.)(?<!\b[eE][gx]\.)(?<!\.\.)\s+(?=[A-ZÄÖÜ])|。|\n\s*\n|(?<=[a-z\d)])\n\s*(?=[A-Z][a-z])"
)
_SIGNS_OF_LIST = (*",|/、，\n'\"`“„", " or", " od")
_LONGEST_TEXT = 3000
_ANNOUNCEMENT = 30
_LONGEST_VALUE_IN_WORDS = 4


class ValueList(NamedTuple):
    values: tuple[str, ...]
    lead: str
    """What its sentence says before it."""
    tail: str
    """What its sentence says after it."""
    is_quoted: bool
    claims_all: bool
    """It offers alternatives (`a or b`, `a|b`) or explains each value. A plain `a, b, c` may be a selection."""


class _Patterns:
    """Each is compiled when it is first needed."""

    @cached_property
    def quoted(self) -> re.Pattern[str]:
        return re.compile(_QUOTED)

    @cached_property
    def line(self) -> re.Pattern[str]:
        return re.compile(rf"\s*([-*•+]\s*)?\**(?:{_QUOTED}|({_BARE}))\**(\s*[:：=(（]|\s+[-–—]\s|\s*,?\s*$)")

    @cached_property
    def opening(self) -> re.Pattern[str]:
        return re.compile(r"^|(?:[(（:：]|(?<!\w)[\[{])\s*|\s[-–—]\s+|,\s+(?=\w+\|)")

    @cached_property
    def item(self) -> re.Pattern[str]:
        glosses = _any_of("choices.glosses")
        return re.compile(
            rf"(?:(\d+)\s?[:=-]\s?[^\W\d][^,;、，()]*|({_BARE})(?:(?:\s?=| {glosses} )[^,;、，()]+)?)(?:{_GLOSS})?"
        )

    @cached_property
    def long_item(self) -> re.Pattern[str]:
        return re.compile(rf"()({_BARE}(?: (?!{_any_of('choices.conjunctions')} ){_BARE}){{0,3}})(?:{_GLOSS})?")

    @cached_property
    def separator(self) -> re.Pattern[str]:
        return re.compile(rf"\s*[,，]?\s+{_any_of('choices.conjunctions')}\s+|\s*[,，、|/;或]\s*")

    @cached_property
    def sentence_end(self) -> re.Pattern[str]:
        return re.compile(_SENTENCE_END)


_PATTERNS = _Patterns()


def _any_of(key: str) -> str:
    return f"(?:{'|'.join(sorted(words(key)))})"


def may_list(text: str) -> bool:
    return any(sign in text for sign in _SIGNS_OF_LIST)


def value_lists(text: str) -> Iterator[ValueList]:
    """The lists of two or more values in a text, the most explicit kind first."""
    text = _plain(text)
    if not may_list(text):
        return
    if "\n" in text:
        yield from _one_a_line(text)
    for sentence in _PATTERNS.sentence_end.split(text):
        yield from _in_sentence(" ".join(sentence.split()))


@lru_cache(maxsize=1024)
def _in_sentence(sentence: str) -> tuple[ValueList, ...]:
    if not may_list(sentence):
        return ()
    if is_triggered("choices.default_remarks", sentence):
        sentence = phrases("choices.default_remarks").sub("", sentence)
    return (*_quoted(sentence), *_bare(sentence))


def quoted_values(text: str) -> list[str]:
    return [match[match.lastindex or 0] for match in _PATTERNS.quoted.finditer(_plain(text))]


def _plain(text: str) -> str:
    text = text[:_LONGEST_TEXT].replace("``", "`")
    if '`"' in text:
        text = re.sub(r'`("[^"`]*")`', r"\1", text)
    # Some catalogs join the lines of a description, bullets and all.
    return re.sub(r"(?<=[:.]) (?=- )", "\n", text) if ": - " in text else text


def _one_a_line(text: str) -> Iterator[ValueList]:
    lines = text.splitlines()
    rows = [(number, match) for number, line in enumerate(lines) if (match := _PATTERNS.line.match(line))]
    quoted = [(number, match) for number, match in rows if match[6] is None]
    rows = quoted if len(quoted) > 1 else [(number, match) for number, match in rows if match[1]]
    if len(rows) < 2:
        return
    first, last = rows[0][0], rows[-1][0]
    indent = _indent(lines[last])
    # A bullet that is a sentence, or that holds several values, shows that these are not one value a line.
    bullets = sum(line.lstrip().startswith(("- ", "* ", "• ")) for line in lines if _indent(line) == indent)
    rows = [(number, match) for number, match in rows if number == 0 or _indent(lines[number]) == indent]
    values = _distinct(["".join(filter(None, match.groups()[1:6])) for _, match in rows])
    if len(values) > 1 and bullets <= len(rows):
        lead = _PATTERNS.sentence_end.split(" ".join(lines[:first]).strip())[-1]
        yield ValueList(values, lead, " ".join(lines[last + 1 : last + 2]).strip(), len(quoted) > 1, claims_all=True)


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _quoted(sentence: str) -> Iterator[ValueList]:
    matches = _outermost(list(_PATTERNS.quoted.finditer(sentence)), sentence)
    values = _distinct([match[match.lastindex or 0] for match in matches])
    if len(values) < 2 or not all(map(_looks_like_value, values)):
        return
    gaps = [sentence[one.end() : other.start()] for one, other in pairwise(matches)]
    if all(_joins_values(gap) for gap in gaps):
        claims_all = _offers_alternatives(gaps[-1]) or all(len(re.findall(r"\w+", gap)) > 1 for gap in gaps)
        yield ValueList(values, sentence[: matches[0].start()], sentence[matches[-1].end() :], True, claims_all)


def _offers_alternatives(text: str) -> bool:
    return "|" in text or "或" in text or not words("choices.alternatives").isdisjoint(map(fold, text.split()))


def _outermost(matches: list[re.Match[str]], sentence: str) -> list[re.Match[str]]:
    """Without the quotations inside the remark on a value."""
    depths = [sentence.count("(", 0, match.start()) - sentence.count(")", 0, match.start()) for match in matches]
    return [match for match, depth in zip(matches, depths, strict=True) if depth <= depths[0]]


def _joins_values(gap: str) -> bool:
    """A separator, perhaps after a gloss such as `for the newest first`."""
    if re.fullmatch(r"\)[^()]{1,40}\(", gap):
        return True  # local branches ('local') or remote ones ('remote')
    gap = re.sub(_GLOSS, "", gap)
    if _PATTERNS.separator.fullmatch(gap) or not gap.strip():
        return True
    last = gap.split()[-1]
    is_separated = last[-1] in ",;，；、|" or fold(last) in words("choices.conjunctions")
    return is_separated and not gap.lstrip().startswith(",") and not phrases("choices.examples").search(gap)


def _looks_like_value(value: str) -> bool:
    is_short = 0 < len(value.split()) <= _LONGEST_VALUE_IN_WORDS
    return is_short and value == value.strip() and not re.search(r"[{}<>\[\]()=,@\\]|://|^[/~]", value)


def _bare(sentence: str) -> Iterator[ValueList]:
    starts = {match.end() for match in _PATTERNS.opening.finditer(sentence)}
    # In `approved, in review, rejected`, the `in` belongs to a value.
    introductions = phrases("choices.introductions").finditer(sentence)
    starts |= {match.end() for match in introductions if not sentence.endswith(", in ", 0, match.end())}
    quotations = [match.span() for match in _PATTERNS.quoted.finditer(sentence)]
    reached = 0
    for start in sorted(starts):
        if start < reached or any(opening < start < closing for opening, closing in quotations):
            continue
        lead = sentence[:start]
        # What follows `Valid values: - short:` explains that one value.
        announcement, bullet, item = lead.partition(": - ")
        if bullet and ":" in item and phrases("choices.closed").search(announcement[-_ANNOUNCEMENT:]):
            break
        # Without quotes, only a clear announcement tells values of several words from prose.
        is_announced = lead.rstrip().endswith((":", "：")) and bool(
            phrases("choices.closed").search(lead[-_ANNOUNCEMENT:])
        )
        values, end = _run(sentence, start, _PATTERNS.item)
        may_be_longer = lead.rstrip().endswith((":", "：")) and not _is_at_end(sentence, end)
        if may_be_longer and not phrases("choices.examples").search(sentence, start):
            longer = _run(sentence, start, _PATTERNS.long_item)
            values, end = longer if is_announced or _are_mostly_words(longer[0]) else (values, end)
        if len(values) > 1:
            reached = end
            if is_announced and all(map(str.isascii, values[:2])):
                values = tuple(value for value in values if not _is_unspaced_prose(value))
            # A word that has a capital only because it opens the sentence is no value.
            is_sentence = not lead and values[0].istitle() and all(map(str.islower, values[1:]))
            is_prose = is_sentence or (not is_announced and any(map(_is_unspaced_prose, values)))
            if _is_at_end(sentence, end) and not is_prose:
                yield ValueList(values, lead, sentence[end:], False, _offers_alternatives(sentence[start:end]))


def _are_mostly_words(values: tuple[str, ...]) -> bool:
    """As in `approved, in review, rejected, lost`; a clause would be longer."""
    spaces = [value.count(" ") for value in values]
    return len(values) > 3 and sum(spaces) == 1


def _is_at_end(sentence: str, position: int) -> bool:
    return re.match(r"\s*($|[)）\]}.;]|[-–—] )", sentence[position:]) is not None


def _is_unspaced_prose(value: str) -> bool:
    """In a script without spaces, a whole clause looks like one word."""
    return max(value) >= "\u0e00"


def _run(sentence: str, start: int, pattern: re.Pattern[str]) -> tuple[tuple[str, ...], int]:
    """The unquoted values that follow one another from `start`, and where they end."""
    values: list[str] = []
    end = position = start
    while item := pattern.match(sentence, position):
        values.append(item[1] or item[2])
        end = item.end()
        if not (separator := _PATTERNS.separator.match(sentence, end)):
            break
        position = separator.end()
    return _distinct(values), end


def _distinct(values: list[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, values)))
