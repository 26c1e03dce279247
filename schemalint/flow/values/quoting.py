"""Whether an argument stays one value in a language's text. A guard holds for a position and a dialect."""

from __future__ import annotations

import re

from schemalint.catalog.models import Dialect
from schemalint.flow.values import marks

LITERAL = "<literal>"
"""In the origin of a value that has been written as a literal."""

_APOSTROPHE = re.compile(r"(?<=[a-zA-Z]{2})(?<!\b[rRbBfF]{2})'(?:s|t|re|ll|ve) ")


def lacks(proved: int, characters: str) -> bool:
    """A line break at either end does not count: only a shell makes anything of it."""
    return not ~proved & marks.without(characters) & ~marks.OF_EDGES


def open_quote(text: str, dialect: Dialect) -> str:
    """What would close the quote or the comment that the text ends in."""
    openings = [f"(?P<c{index}>{start})" for index, start in enumerate(dialect.comments)]
    openings += ["'''", '"""'] * dialect.triples + list(map(re.escape, dialect.quotes))
    opening, position = re.compile("|".join(openings) or "(?!)", re.MULTILINE), 0
    while found := opening.search(text, position):
        position = found.end()
        if found.lastgroup:
            closing = list(dialect.comments.values())[int(found.lastgroup[1:])]
        elif _APOSTROPHE.match(text, found.start()):
            # It is in a comment of an unknown form, or in AppleScript's `item's name`.
            continue
        else:
            closing = found[0].replace("[", "]")
        escaped = f"{re.escape(dialect.escape)}.|" if closing[0] in dialect.escapes_in else ""
        ends = re.compile(f"(?s){escaped}({re.escape(closing)})").finditer(text, position)
        if not (end := next((it for it in ends if it[1]), None)):
            return closing[0] if found[0] in ("'''", '"""') else closing
        position = end.end()
    return ""


def stays_a_value(dialect: Dialect, quote: str, proved: int, is_last: bool) -> bool:
    """`quote` closes what the argument stands in, if anything. `is_last` says that no other argument follows."""
    if not quote:
        # In SQL, a comment serves as a space.
        has_comments = (
            dialect.kind == "sql" and " " in dialect.special and not (lacks(proved, "/") or lacks(proved, "*"))
        )
        is_quoteless = is_last or lacks(proved, dialect.quotes + dialect.escape * bool(dialect.escapes_in))
        return lacks(proved, dialect.special) and is_quoteless and not has_comments
    if len(quote) > 1:
        return any(lacks(proved, character) for character in quote)
    escape = dialect.escape if quote in dialect.escapes_in else ""
    is_escape_inert = not escape or lacks(proved, escape) or bool(proved & marks.doubled(escape))

    def is_inert(character: str) -> bool:
        if lacks(proved, character) or proved & marks.prefixed(escape, character):
            return True
        return character in dialect.doubles and is_escape_inert and bool(proved & marks.doubled(character))

    # An escape character at the end takes the closing quote, and so turns the next argument into code.
    return all(map(is_inert, quote + dialect.active.get(quote, ""))) and (is_escape_inert or is_last)
