"""What a regular expression proves of a string. Patterns are parsed and never run, so none can take long."""

from __future__ import annotations

import re
import sys
import warnings
from collections.abc import Iterable
from functools import lru_cache
from importlib import import_module
from typing import Any

from schemalint.flow.values import marks

# The standard library has no public way to take a pattern apart.
_parser = import_module("re._parser" if sys.version_info >= (3, 11) else "sre_parse")

Terms = list[tuple[Any, Any]]
_CHARACTERS = frozenset([*map(chr, range(128)), marks.OTHER_LETTER, marks.OTHER_QUOTE])
_DIGITS = frozenset("0123456789")
_SPACES = frozenset(filter(str.isspace, _CHARACTERS))
_WORD = frozenset(filter(str.isalnum, _CHARACTERS)) | {"_"}
_CATEGORIES = {"DIGIT": _DIGITS, "SPACE": _SPACES, "WORD": _WORD}
_REPEATS = ("MAX_REPEAT", "MIN_REPEAT", "POSSESSIVE_REPEAT")
_ZERO_WIDTH = ("AT", "ASSERT", "ASSERT_NOT")
_HOST_ENDS = frozenset("/?#")
_DOMAIN = r"(?:[\w*.-]*\.)?[\w-]+\.[a-zA-Z]+"
_PARENT = (frozenset("."),) * 2
_ANY_WORD = frozenset("qQ")
"""A letter that few fixed words hold, and so stands for a word of the model's choice."""
_PHRASE = (_ANY_WORD, _SPACES, _ANY_WORD, _SPACES, _ANY_WORD)


@lru_cache(maxsize=512)
def of_match(pattern: str, flags: int, method: str) -> tuple[int, int]:
    """The marks of a string for which `search`, `match` or `fullmatch` succeeds, and of one for which it fails."""
    terms, flags = _parse(pattern, flags)
    if not terms:
        return 0, 0
    by_line = bool(flags & re.MULTILINE)
    starts = method != "search" or _is_anchored(terms, 0, by_line)
    ends = method == "fullmatch" or _is_anchored(terms, -1, by_line)
    proved = _of_whole(terms) if starts and ends else 0
    if method != "fullmatch" and not _ends_strictly(terms):
        proved &= ~marks.NO_TRAILING_BREAK
    return marks.implied(proved | (_of_start(terms, ends) if starts else 0)), _if_absent(terms, method)


def of_constraint(pattern: str) -> int:
    """The marks of a string that pydantic has validated. Its engine lets no line break pass for the end."""
    return marks.implied(of_match(pattern, 0, "search")[0] | marks.STRIPPED) & ~marks.STRIPPED


def _ends_strictly(terms: Terms) -> bool:
    options = _options(terms[-1]) if terms else []
    return all(map(_ends_strictly, options)) if options else bool(terms) and str(terms[-1][1]) == "AT_END_STRING"


def _of_start(terms: Terms, ends: bool) -> int:
    first, may_be_empty = _first(terms)
    proved = marks.of_alphabet(first) & marks.OF_START if ends or not may_be_empty else 0
    return proved | (marks.SAFE_FOR["url"] if _fixes_host(terms, ends) else 0)


def _of_whole(terms: Terms) -> int:
    alphabet = _alphabet(terms)
    proved = marks.of_alphabet(alphabet)
    if not _may_hold(terms, _PARENT):
        proved |= marks.OF_DOTS
    # `name desc, id` is no room for a clause.
    if alphabet.isdisjoint("'\"`;(/\\[=<>|") and not _may_hold(terms, _PHRASE):
        proved |= marks.SAFE_FOR["sql"]
    return proved


def _may_hold(terms: Terms, wanted: tuple[frozenset[str], ...]) -> bool:
    """Whether a match can hold one character of each set in a row."""

    def after(terms: Iterable[tuple[Any, Any]], seen: set[int]) -> set[int]:
        """`seen` holds the numbers of wanted characters that the text so far may end in."""
        for operation, value in terms:
            if operation.name in _REPEATS:
                reached = set(seen) if value[0] == 0 else set()
                for _ in range(min(value[1], len(wanted))):
                    seen = after(value[2], seen)
                    if seen <= reached:
                        break
                    reached |= seen
                seen = reached
            elif options := _options((operation, value)):
                seen = set().union(*(after(option, seen) for option in options))
            elif operation.name not in _ZERO_WIDTH:
                characters = _characters(operation.name, value)
                steps = {count + 1 for count in seen - {len(wanted)} if characters & wanted[count]}
                seen = {0} | steps | seen & {len(wanted)}
        return seen

    return len(wanted) in after(terms, {0})


@lru_cache(maxsize=512)
def names_domains(pattern: str, flags: int, method: str) -> bool:
    """Whether a host name that it matches lies in a domain that it spells out."""
    terms = _parse(pattern, flags)[0]
    if method != "fullmatch" and not _is_anchored(terms, -1, by_line=False):
        return False
    start = "!" if method == "search" and not _is_anchored(terms, 0, by_line=False) else ""
    shapes = [(start + shape).replace("!", "*").rstrip("$") for shape in _shapes(terms)]
    return bool(shapes) and all(re.fullmatch(_DOMAIN, shape) for shape in shapes)


@lru_cache(maxsize=512)
def keeps_start(pattern: str, flags: int) -> bool:
    """Whether removing a match leaves the start of a string as it was."""
    return _is_anchored(_parse(pattern, flags)[0], -1, by_line=False)


@lru_cache(maxsize=512)
def of_groups(pattern: str, flags: int) -> int:
    """The marks of what the groups capture, or of the whole match where there are none."""
    terms = _parse(pattern, flags)[0]
    return marks.of_alphabet(_alphabet(_captures(terms) or terms)) if terms else 0


@lru_cache(maxsize=512)
def of_each_group(pattern: str, flags: int) -> list[tuple[int, str | None, int]]:
    """The number, name and marks of each group. The whole match is the first."""
    terms = _parse(pattern, flags)[0]
    if not terms:
        return [(0, None, 0)]
    names = {number: name for name, number in _parsed(pattern, flags).state.groupdict.items()}
    found: list[tuple[int, str | None, int]] = [(0, None, of_match(pattern, flags, "fullmatch")[0])]
    pending = _captures(terms)
    for group in pending:
        number, inner = group[1][0], list(group[1][3])
        found.append((number, names.get(number), _of_whole(inner) | _of_start(inner, ends=True)))
        pending += _captures(inner)
    return sorted(found)


def _captures(terms: Iterable[tuple[Any, Any]]) -> Terms:
    found: Terms = []
    for operation, value in terms:
        if operation.name == "SUBPATTERN" and value[0] is not None:
            found.append((operation, value))
        elif operation.name in _REPEATS:
            found += _captures(value[2])
        else:
            found += [term for option in _options((operation, value)) for term in _captures(option)]
    return found


@lru_cache(maxsize=512)
def of_removal(pattern: str, flags: int, replacement: str) -> int:
    """The marks of a string in which every match has been replaced."""
    found = _single_characters(_parse(pattern, flags)[0])
    if replacement in (r"\\\1", r"\\\g<0>"):
        return marks.doubled("\\") | marks.prefixed("\\", "".join(found)) if "\\" in found else 0
    # A reference to a group puts the match back.
    is_removed = found and not re.search(r"\\[\dg]", replacement)
    return marks.of_alphabet(_CHARACTERS - found | set(replacement)) if is_removed else 0


def _parsed(pattern: str, flags: int) -> Any:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return _parser.parse(pattern, flags)


@lru_cache(maxsize=512)
def _parse(pattern: str, flags: int) -> tuple[Terms, int]:
    try:
        parsed = _parsed(pattern, flags)
    except (re.error, RecursionError, OverflowError, ValueError):
        return [], flags
    return list(parsed), parsed.state.flags


def _if_absent(terms: Terms, method: str) -> int:
    """Searching for anything outside an alphabet is an allowlist. A list of bad characters counts only for paths."""
    if method == "fullmatch":
        return 0
    if method == "match" or terms[0][0].name == "AT":
        leading = _single_characters([term for term in terms if term[0].name != "AT"])
        is_open = terms[-1][0].name != "AT"
        return marks.of_alphabet(_CHARACTERS - leading) & marks.OF_START if is_open else 0
    found = _single_characters(terms)
    proved = marks.of_alphabet(_CHARACTERS - found)
    if len(found) <= len(_CHARACTERS) // 3:
        proved &= marks.without("/")
    return proved | marks.OF_DOTS * _matches_two_dots(terms)


def _matches_two_dots(terms: Terms) -> bool:
    if len(terms) == 1 and (options := _options(terms[0])):
        return any(map(_matches_two_dots, options))
    return len(terms) == 2 and all("." in _single_characters([term]) for term in terms)


def _single_characters(terms: Terms) -> frozenset[str]:
    """The characters each of which is a match by itself."""
    if len(terms) != 1:
        return frozenset()
    operation, value = terms[0]
    if operation.name in _REPEATS:
        return _single_characters(list(value[2])) if value[0] == 1 else frozenset()
    if options := _options(terms[0]):
        return frozenset().union(*map(_single_characters, options))
    return _characters(operation.name, value) if operation.name in ("LITERAL", "NOT_LITERAL", "IN") else frozenset()


def _options(term: tuple[Any, Any]) -> list[Terms]:
    """The alternatives of a group; none for any other term."""
    operation, value = term
    if operation.name == "BRANCH":
        return [list(option) for option in value[1]]
    if operation.name == "SUBPATTERN":
        return [list(value[3])]
    return [list(value)] if operation.name == "ATOMIC_GROUP" else []


def _is_anchored(terms: Terms, end: int, by_line: bool) -> bool:
    if not terms:
        return False
    operation, value = terms[end]
    if operation.name == "AT":
        anchor = "AT_END" if end else "AT_BEGINNING"
        return value.name == f"{anchor}_STRING" or (value.name == anchor and not by_line)
    options = _options(terms[end])
    return bool(options) and all(_is_anchored(option, end, by_line) for option in options)


def _characters(operation: str, value: Any) -> frozenset[str]:
    if operation == "LITERAL":
        return frozenset({chr(value)})
    if operation == "NOT_LITERAL":
        return _CHARACTERS - {chr(value)}
    if operation == "RANGE":
        return frozenset(it for it in _CHARACTERS if value[0] <= ord(it) <= value[1])
    if operation == "CATEGORY":
        found = _CATEGORIES[value.name.rpartition("_")[2]]
        return _CHARACTERS - found if "_NOT_" in value.name else found
    if operation == "IN":
        found = frozenset().union(*(_characters(inner.name, given) for inner, given in value if inner.name != "NEGATE"))
        return _CHARACTERS - found if value[0][0].name == "NEGATE" else found
    return _CHARACTERS


def _alphabet(terms: Iterable[tuple[Any, Any]]) -> frozenset[str]:
    found: frozenset[str] = frozenset()
    for operation, value in terms:
        if operation.name in _REPEATS:
            found |= _alphabet(value[2])
        elif options := _options((operation, value)):
            found = found.union(*map(_alphabet, options))
        elif operation.name not in _ZERO_WIDTH:
            found |= _characters(operation.name, value)
    return found


def _first(terms: Iterable[tuple[Any, Any]]) -> tuple[frozenset[str], bool]:
    """The characters that a match can start with, and whether it can be empty."""
    found: frozenset[str] = frozenset()
    refused: frozenset[str] = frozenset()
    for operation, value in terms:
        if operation.name == "ASSERT_NOT" and value[0] == 1 and not found:
            refused |= _single_characters(list(value[1]))
        if operation.name in _ZERO_WIDTH:
            continue
        if operation.name in _REPEATS:
            starts, may_be_empty = _first(value[2])
            may_be_empty |= value[0] == 0
        elif options := [_first(option) for option in _options((operation, value))]:
            starts = frozenset().union(*(option[0] for option in options))
            may_be_empty = any(option[1] for option in options)
        else:
            starts, may_be_empty = _characters(operation.name, value), False
        found |= starts
        if not may_be_empty:
            return found - refused, False
    return found - refused, True


def _fixes_host(terms: Terms, ends: bool) -> bool:
    """Whether every match spells out a domain, and lets nothing but a path, query or port follow it."""
    shapes = _shapes(terms)
    closed = r"(?::[0-9*]*)?(?:[/?#$]|$)" if ends else r"(?::[0-9*]*)?[/?#$]"
    return bool(shapes) and all(re.match(rf"\w+://{_DOMAIN}{closed}", it) for it in shapes)


def _shapes(terms: Iterable[tuple[Any, Any]]) -> list[str]:
    """Sample matches: `*` is a run that stays within a host name, `!` any other run, and `$` the end."""
    shapes = [""]
    for operation, value in terms:
        if operation.name == "LITERAL":
            endings = [chr(value)]
        elif operation.name in _ZERO_WIDTH:
            endings = ["$" if operation.name == "AT" and value.name.startswith("AT_END") else ""]
        elif options := _options((operation, value)):
            endings = [shape for option in options for shape in _shapes(option)]
        elif operation.name in _REPEATS:
            endings = [*_shapes(value[2]), *([""] if value[0] == 0 else [])]
        else:
            characters = _characters(operation.name, value)
            endings = ["/" if characters <= _HOST_ENDS else "*" if characters <= _WORD | {".", "-"} else "!"]
        shapes = [shape + ending for shape in shapes for ending in endings]
        if not endings or len(shapes) > 256:
            return []
    return shapes
