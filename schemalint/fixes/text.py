"""A file's text, and the splices that change it."""

from __future__ import annotations

import bisect
import re
from collections.abc import Iterable
from typing import NamedTuple

from schemalint.fixes.changes import SyntaxChange
from schemalint.model.span import Span

LINE_END = re.compile(r"\r\n|\r|\n")
_INDENT = re.compile(r"[ \t]*")


class Refusal(Exception):
    """The real change cannot be made here, so no fix is offered."""


class Splice(NamedTuple):
    """Replace the characters from `start` up to `end`."""

    start: int
    end: int
    text: str


class Rewrite(NamedTuple):
    """A splice whose text needs LibCST, and is worked out only on demand."""

    start: int
    end: int
    change: SyntaxChange


class Import(NamedTuple):
    """`from module import name`, or `import module` where there is no name."""

    module: str
    name: str = ""


Step = Splice | Rewrite | Import


class TextFile:
    def __init__(self, path: str, text: str) -> None:
        self.path = path
        self.text = text
        self.line_starts = [0, *(match.end() for match in LINE_END.finditer(text))]
        first = LINE_END.search(text)
        self.newline = first[0] if first else "\n"

    def offset(self, line: int, column: int) -> int:
        return self.line_starts[line - 1] + column - 1

    def line_at(self, offset: int) -> int:
        return bisect.bisect_right(self.line_starts, offset)

    def line_start(self, offset: int) -> int:
        return self.line_starts[self.line_at(offset) - 1]

    def line_end(self, offset: int) -> int:
        """Where the line's own text ends, before its line break."""
        match = LINE_END.search(self.text, offset)
        return match.start() if match else len(self.text)

    def next_line(self, offset: int) -> int:
        match = LINE_END.search(self.text, offset)
        return match.end() if match else len(self.text)

    def indent_at(self, offset: int) -> str:
        match = _INDENT.match(self.text, self.line_start(offset))
        return match[0] if match else ""

    def starts_line(self, offset: int) -> bool:
        return offset == self.line_start(offset) + len(self.indent_at(offset))

    def span(self, start: int, end: int) -> Span:
        first, last = self.line_at(start), self.line_at(end)
        return Span(self.path, first, start - self.line_start(start) + 1, last, end - self.line_start(end) + 1)


def insert(offset: int, text: str) -> Splice:
    return Splice(offset, offset, text)


def in_order(splices: Iterable[Splice]) -> list[Splice]:
    """Sorted by place, each once; insertions at one place keep their order."""
    return sorted(dict.fromkeys(splices), key=lambda splice: (splice.start, splice.end))


def spliced(text: str, splices: Iterable[Splice]) -> str:
    pieces: list[str] = []
    position = 0
    for splice in in_order(splices):
        pieces += text[position : splice.start], splice.text
        position = splice.end
    return "".join(pieces) + text[position:]
