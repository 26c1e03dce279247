"""Calls of the `re` module and of compiled patterns."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from functools import reduce
from operator import and_

from schemalint.flow import marks, patterns, strings
from schemalint.flow.conditions import guard, of_host
from schemalint.flow.containers import piece, sequence
from schemalint.flow.data import TAINTED, UNKNOWN_DATA, Arguments, Data, Foreign
from schemalint.flow.events import Called
from schemalint.flow.merging import flattened
from schemalint.flow.taint import ELEMENT, both
from schemalint.python.values import NONE, UNKNOWN

METHODS = ("match", "fullmatch", "search", "sub", "subn", "findall", "finditer", "split")
_FLAGS = {"M": re.MULTILINE, "MULTILINE": re.MULTILINE, "X": re.VERBOSE, "VERBOSE": re.VERBOSE}
_OF_START = marks.NO_DASH | marks.RELATIVE

Patterns = list[tuple[str, int]]
"""Each pattern that a value may be, with its flags; none unless all are known."""


def call_function(event: Called) -> Data:
    arguments = event.arguments
    pattern = arguments.get(0, "pattern") or UNKNOWN_DATA
    rest = arguments._replace(positional=arguments.positional[1:])
    if any(name.startswith("re.compile()") for name in pattern.names):
        return call_compiled(event._replace(arguments=rest), pattern, event.method) or UNKNOWN_DATA
    flags = _flags(name for data in rest.values() for name in data.names)
    return _applied([(str(text), flags) for text in pattern.constants or ()], event.method, rest, event)


def call_compiled(event: Called, compiled: Data, method: str) -> Data | None:
    if method not in METHODS:
        return None
    given = [list(map(str, ref.constants)) if type(ref) is Foreign else [] for ref in compiled.refs]
    is_known = all(constants and strings.is_literal(constants[0]) for constants in given)
    known = [(constants[0], _flags(constants[1:])) for constants in given] if is_known else []
    return _applied(known, method, event.arguments, event)


def _flags(names: Iterable[str]) -> int:
    return sum({_FLAGS.get(name.removeprefix("re."), 0) for name in names})


def _of_all(known: Patterns, proved: Callable[[str, int], int]) -> int:
    return reduce(and_, (proved(*pattern) for pattern in known)) if known else 0


def _applied(known: Patterns, method: str, arguments: Arguments, event: Called) -> Data:
    if method in ("sub", "subn"):
        replaced = _replaced(known, arguments, event)
        return replaced if method == "sub" else sequence([replaced, UNKNOWN_DATA])
    text = flattened(arguments.get(0, "string") or UNKNOWN_DATA)
    if text.level != TAINTED:
        return piece(text, "<match>")
    # What a pattern captures is made of the characters that it allows.
    gained = _of_all(known, patterns.of_groups) if method != "split" else 0
    captured = strings.altered(piece(text, f"<{_name(known)}>"), ELEMENT, gained)
    if method not in ("match", "fullmatch", "search"):
        return sequence((), (captured,))
    matched = guard(text, _of_all(known, lambda *pattern: patterns.of_match(*pattern, method)[0]))
    unmatched = guard(text, _of_all(known, lambda *pattern: patterns.of_match(*pattern, method)[1]))
    if known and (hosts := of_host(text)) and all(patterns.names_domains(*pattern, method) for pattern in known):
        matched = both(matched, hosts)
    return Data((UNKNOWN, NONE), (), captured.taints, matched, unmatched)


def _replaced(known: Patterns, arguments: Arguments, event: Called) -> Data:
    text = flattened(arguments.get(1, "string") or UNKNOWN_DATA)
    replacement = arguments.get(0, "repl") or UNKNOWN_DATA
    if replacement.level == TAINTED:
        # A function gives what it has captured.
        return strings.concatenate([text, UNKNOWN_DATA, *(replacement.held() or [replacement])], event.site)
    new = replacement.text
    if text.level != TAINTED or new is None or arguments.get(2, "count"):
        return strings.altered(text, f"<sub {_name(known)}>")
    gained = _of_all(known, lambda *pattern: patterns.of_removal(*pattern, new))
    if not new and _of_all(known, patterns.keeps_start):
        gained |= reduce(and_, (taint.proved(event.guards) for taint in text.taints if taint.parameter), _OF_START)
    return strings.altered(text, f"<sub {_name(known)}>", gained)


def _name(known: Patterns) -> str:
    return "|".join(pattern for pattern, _ in known)
