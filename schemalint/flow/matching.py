"""Calls of the `re` module and of compiled patterns."""

from __future__ import annotations

import re
from collections.abc import Iterable

from schemalint.flow import patterns, strings
from schemalint.flow.conditions import guard
from schemalint.flow.containers import piece, sequence
from schemalint.flow.data import TAINTED, UNKNOWN_DATA, Arguments, Data, Foreign
from schemalint.flow.events import Called
from schemalint.flow.merging import flattened
from schemalint.flow.taint import ELEMENT
from schemalint.python.values import NONE, UNKNOWN

METHODS = ("match", "fullmatch", "search", "sub", "findall", "finditer", "split")
_FLAGS = {"M": re.MULTILINE, "MULTILINE": re.MULTILINE, "X": re.VERBOSE, "VERBOSE": re.VERBOSE}


def call_function(event: Called) -> Data:
    arguments = event.arguments
    pattern = arguments.get(0, "pattern") or UNKNOWN_DATA
    rest = arguments._replace(positional=arguments.positional[1:])
    if any(name.startswith("re.compile()") for name in pattern.names):
        return call_compiled(event._replace(arguments=rest), pattern, event.method) or UNKNOWN_DATA
    flags = _flags(name for data in rest.values() for name in data.names)
    return _applied(pattern.text, flags, event.method, rest, event)


def call_compiled(event: Called, compiled: Data, method: str) -> Data | None:
    if method not in METHODS:
        return None
    constants = compiled.refs[0].constants if len(compiled.refs) == 1 and type(compiled.refs[0]) is Foreign else ()
    pattern = str(constants[0]) if constants and strings.is_literal(str(constants[0])) else None
    return _applied(pattern, _flags(map(str, constants[1:])), method, event.arguments, event)


def _flags(names: Iterable[str]) -> int:
    return sum({_FLAGS.get(name.removeprefix("re."), 0) for name in names})


def _applied(pattern: str | None, flags: int, method: str, arguments: Arguments, event: Called) -> Data:
    text = flattened(arguments.get(1 if method == "sub" else 0, "string") or UNKNOWN_DATA)
    if method == "sub":
        replacement = arguments.get(0, "repl") or UNKNOWN_DATA
        if replacement.level == TAINTED:
            return strings.concatenate([text, UNKNOWN_DATA, replacement], event.site)
        new = replacement.text if text.level == TAINTED else None
        gained = patterns.of_removal(pattern, flags, new) if pattern is not None and new is not None else 0
        return strings.altered(text, f"<sub {pattern}>", gained)
    if text.level != TAINTED:
        return piece(text, "<match>")
    # What a pattern captures is made of the characters that it allows.
    captured = strings.altered(piece(text, f"<{pattern}>"), ELEMENT, _captured_marks(pattern, flags, method))
    if method not in ("match", "fullmatch", "search"):
        return sequence((), (captured,))
    matched, unmatched = patterns.of_match(pattern, flags, method) if pattern is not None else (0, 0)
    return Data((UNKNOWN, NONE), (), captured.taints, guard(text, matched), guard(text, unmatched))


def _captured_marks(pattern: str | None, flags: int, method: str) -> int:
    return patterns.of_groups(pattern, flags) if pattern is not None and method != "split" else 0
