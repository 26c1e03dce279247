"""Linted text in Markdown, where it must not turn into links, mentions, HTML or layout."""

from __future__ import annotations

import re

from schemalint.reports.display import visible

_PUNCTUATION = re.compile(r"[\\`*_\[\]<>&~$#]|^[-+=]|(?<=\d)[.)]$")
# Forges link addresses, mentions and issue numbers even when they are escaped, but never inside code.
_AUTOLINKED = re.compile(r"@|://|www\.|[#!]\d", re.IGNORECASE)


def escape(text: str) -> str:
    """Plain text on one line."""
    words = visible(text).split(" ")
    return " ".join(code(word) if _AUTOLINKED.search(word) else _PUNCTUATION.sub(r"\\\g<0>", word) for word in words)


def code(text: str) -> str:
    text = visible(text) or " "
    ticks = _ticks(text, 1)
    padding = " " if text.strip(" ") and text != text.strip("` ") else ""
    return f"{ticks}{padding}{text}{padding}{ticks}"


def prose(message: str) -> str:
    """A message of ours: what it puts in backticks stays code, and the rest is plain text."""
    written = ""
    for index, part in enumerate(re.split(r"`([^`]+)`", message)):
        piece = code(part) if index % 2 else escape(part)
        # Two code spans that touch would be read as one run of backticks.
        written += f" {piece}" if written.endswith("`") and piece.startswith("`") else piece
    return written


def cell(markdown: str) -> str:
    """Inline Markdown for a table, where a bar ends the cell even inside code."""
    return markdown.replace("|", "\\|")


def fence(text: str, language: str = "text") -> str:
    ticks = _ticks(text, 3)
    return f"{ticks}{language}\n{text}\n{ticks}"


def _ticks(text: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])
