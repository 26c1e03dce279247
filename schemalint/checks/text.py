"""Taking prose apart, and putting the reader's own words into messages."""

from __future__ import annotations

import re
from collections.abc import Iterable

# A full stop after a single letter belongs to an abbreviation: "e.g.", "z. B."
# A set of characters beyond Latin-1 takes longer to compile than all the rest.
_SENTENCE_END = r"(?<=[.!?])(?<!\b\w\.)\s+|(?<=。)|(?<=！)|(?<=？)|\n\s*\n"


def sentences(text: str) -> list[str]:
    """The sentences of a text, each on one line."""
    return [" ".join(part.split()) for part in re.split(_SENTENCE_END, text) if part.strip()]


def excerpt(text: str, width: int = 60) -> str:
    """A text on one line, cut to fit into a message."""
    line = " ".join(text.split())
    return line if len(line) <= width else f"{line[: width - 3].rstrip()}..."


def listing(names: Iterable[str], conjunction: str = "and", limit: int = 6) -> str:
    """Names as code in a sentence: "`a`, `b` and `c`", or "`a`, `b` and 7 more"."""
    items = [f"`{name}`" for name in names]
    if len(items) > limit:
        items[limit - 1 :] = [f"{len(items) - limit + 1} more"]
    return f"{', '.join(items[:-1])} {conjunction} {items[-1]}" if len(items) > 1 else "".join(items)
