"""Finds the values in an SQL statement that a driver can bind."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from schemalint.fixes.python.templates import HOLE
from schemalint.fixes.text import Refusal

_TOKEN = re.compile(
    rf"""--.* | /\*[\s\S]*?\*/ | '(?:[^']|'')*' | "[^"]*" | `[^`]*` | \[[^\]]*\]
    | %% | %s | \$\d+ | \?\d* | [\w.{HOLE}]+ | [<>=!~]+ | \|\| | :: | \S""",
    re.VERBOSE,
)
# Schema statements, PRAGMA and SET take no parameters.
_BINDABLE_STATEMENTS = {"SELECT", "INSERT", "UPDATE", "DELETE", "WITH", "REPLACE", "MERGE"}
_BEFORE_A_VALUE = {
    *("=", "==", "<", ">", "<=", ">=", "<>", "!=", "~", "||", "+", "-"),
    *("LIKE", "ILIKE", "GLOB", "MATCH", "REGEXP", "BETWEEN", "LIMIT", "OFFSET", "THEN", "ELSE"),
}


Kind = Literal["quoted", "bare", "count", "other", "placeholder"]
"""A string literal with holes; a hole where a value goes, or a number of rows; any other token with a hole; a bound
parameter."""


class Slot(NamedTuple):
    start: int
    end: int
    kind: Kind


def slots(statement: str) -> Iterator[Slot]:
    tokens = [
        token for token in _TOKEN.finditer(statement) if not token[0].startswith(("--", "/*")) or HOLE in token[0]
    ]
    words = [token[0].upper() for token in tokens]
    if not words or words[0] not in _BINDABLE_STATEMENTS or ";" in words[:-1] or "'" in words:
        raise Refusal
    openers: list[str] = []
    for index, token in enumerate(tokens):
        if token[0] == "(":
            is_next_row = words[index - 2 : index] == [")", ","] and "VALUES" in words[:index]
            openers.append("VALUES" if is_next_row else words[index - 1])
        elif token[0] == ")" and openers:
            openers.pop()
        elif re.fullmatch(r"\?\d*|%s|\$\d+", token[0]):
            yield Slot(*token.span(), "placeholder")
        elif HOLE in token[0]:
            yield Slot(*token.span(), _kind(words, index, openers[-1] if openers else ""))


def _kind(words: list[str], index: int, opener: str) -> Kind:
    word, before, after = words[index], words[index - 1], words[index + 1 : index + 2]
    is_operand = before in _BEFORE_A_VALUE or (before == "AND" and words[index - 3] == "BETWEEN")
    is_listed = before in ("(", ",") and bool(opener)
    if word.startswith("'"):
        return "quoted" if (is_operand or is_listed) and "\\" not in word else "other"
    if word == HOLE and before in ("LIMIT", "OFFSET"):
        return "count"
    # A hole that is alone in its parentheses, as in `IN ({ids})`, usually stands for a whole list.
    is_cell = is_listed and opener == "VALUES" and not (before == "(" and after == [")"])
    return "bare" if word == HOLE and after != ["("] and (is_operand or is_cell) else "other"
