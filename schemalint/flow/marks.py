"""What can be known about a tainted value, as bits of an integer."""

from __future__ import annotations

from collections.abc import Container
from typing import get_args

from schemalint.model.sinks import SinkKind

SAFE_FOR: dict[str, int] = {kind: 1 << index for index, kind in enumerate(get_args(SinkKind))}

SAFE_FOR_ALL = sum(SAFE_FOR.values())

NO_DASH = 1 << 8
"""Does not start with a dash."""
NO_PARENT = 1 << 9
"""Holds no `..`."""
RELATIVE = 1 << 10
"""Does not start with a slash."""
SHELL_QUOTED = 1 << 11
ROOTED = 1 << 12
"""Starts with a slash, which ends the host in front of it."""
UNPADDED = 1 << 13
"""What is known of its start still holds once white space has been stripped."""
OF_START = NO_DASH | RELATIVE | UNPADDED

# The module `string` has these too, but compiles a pattern when it is imported.
DIGITS = "0123456789"
HEX_DIGITS = DIGITS + "abcdefABCDEF"
LOWER_CASE = "abcdefghijklmnopqrstuvwxyz"
LETTERS = LOWER_CASE + LOWER_CASE.upper()

_SPECIAL = "'\"`\\;&|$<>(){}[]/.@:#?%*= \n"
_NAME_LETTERS = set(LETTERS) - set("eE")
"""Arithmetic may need `e` for exponents, and nothing can be called without the other letters."""
_WITHOUT = {character: 1 << index for index, character in enumerate(_SPECIAL, 14)}
_ESCAPED = {character: 1 << index for index, character in enumerate("'\"`\\]", 14 + len(_SPECIAL))}

HARMLESS = (1 << 14 + len(_SPECIAL) + len(_ESCAPED)) - 1
"""Everything that a guard can prove: the value is a number, or one of the author's own constants."""

RESOLVED = HARMLESS + 1
"""A path with its `..` worked out, so that a test of its start means something."""
JOINED = RESOLVED << 1
"""Joined to a folder in a way that lets an absolute path replace the folder."""
WORDS = RESOLVED << 2
"""Split into the words of a command line."""
TEXT = RESOLVED << 3
"""Known to be a string, so that iteration gives its characters."""
EMBEDDED = RESOLVED << 4
"""Only a part of the string that holds it."""
CASE_FOLDED = RESOLVED << 5
VARYING = RESOLVED << 6
"""A verdict on one of the items of an argument, which says nothing of the other items."""
SPREAD = RESOLVED << 7
"""Any number of words in a row, of which an option takes only the first."""

HAZARDS = JOINED | WORDS | EMBEDDED | SPREAD
"""Unlike the others, these make a value more dangerous."""
HEREDITARY = (HARMLESS | RESOLVED | WORDS) & ~(OF_START | SHELL_QUOTED | ROOTED)
"""What stays true of a part of the value."""


def without(characters: str) -> int:
    """The value holds none of these characters."""
    return sum(_WITHOUT.get(character, 0) for character in set(characters))


def escaped(quote: str) -> int:
    """The value cannot close this quote."""
    return _ESCAPED.get(quote, 0)


def of_alphabet(alphabet: Container[str]) -> int:
    """What holds for any string made of these characters."""
    found = sum(mark for character, mark in _WITHOUT.items() if character not in alphabet)
    if not any(letter in alphabet for letter in _NAME_LETTERS):
        found |= SAFE_FOR["eval"]
    for character, mark in (("-", NO_DASH), (".", NO_PARENT), ("/", RELATIVE), (" ", UNPADDED)):
        if character not in alphabet:
            found |= mark
    return found


def kept_when_joined(separator: str) -> int:
    """What still holds of pieces once this separator stands between them."""
    kept = HARMLESS & ~without(separator)
    if "/" in separator:
        kept &= ~(SAFE_FOR["path"] | SAFE_FOR["url"] | RELATIVE)
    return kept
