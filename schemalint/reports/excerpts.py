"""The source lines that explain a finding, cut to size and ready for a terminal or a page."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from schemalint.model.finding import ALSO_HERE, MAX_REPEATS_SHOWN, Finding
from schemalint.model.span import InputError, Span
from schemalint.reports.display import BRACKET_COMMAND, visible
from schemalint.reports.syntax import Token, tokenise
from schemalint.sources import Sources

_MOST_CHARACTERS = 140
_LEAD_IN = 40
_CONTINUATION_LINES = 3
_LONGEST_HIGHLIGHTED = 2_000
_LOOK_BACK_LINES = 150
_PYTHON_STATEMENT = re.compile(r"\s*(?:(?:async )?def \w+[(\[]|class \w+[(:\[]|@\w)|\w+ = ")


class Mark(NamedTuple):
    span: Span
    message: str
    primary: bool


class Underline(NamedTuple):
    """Offsets count characters of the line as shown."""

    start: int
    end: int
    message: str
    primary: bool


class Line(NamedTuple):
    number: int
    tokens: list[Token]
    underlines: list[Underline]

    @property
    def text(self) -> str:
        return "".join(token.text for token in self.tokens)


class Excerpt(NamedTuple):
    """Lines of one file in ascending order. A line too long to show appears once for each mark on it."""

    span: Span
    lines: list[Line]
    remark: str = ""
    """What is said of the place, where its line cannot be shown."""


def excerpts(finding: Finding, sources: Sources, *, highlight: bool) -> list[Excerpt]:
    """In the order of the finding's trace."""
    runs: list[list[Mark]] = []
    for mark in _marks(finding):
        previous = runs[-1][-1].span if runs else None
        # Comparing with the end keeps a call of several lines together with the argument inside it.
        if previous and previous.order[:2] == mark.span.order[:2] and previous.line <= mark.span.end_line:
            runs[-1].append(mark)
        else:
            runs.append([mark])
    shown = ((run[0], list(_lines(run, _File(run[0].span, sources, highlight)))) for run in runs)
    return [Excerpt(first.span, lines, "" if lines else visible(first.message)) for first, lines in shown]


def source_lines(path: str, sources: Sources, cell: int = 0) -> list[str]:
    """Empty for a file that is gone or was never on disk; its findings must still be reported."""
    try:
        return sources.written_lines(path, cell)
    except InputError:
        return []


def _marks(finding: Finding) -> list[Mark]:
    repeats = [label for label in finding.related if label.message == ALSO_HERE][MAX_REPEATS_SHOWN:]
    related = [Mark(label.span, label.message, False) for label in finding.related if label not in repeats]
    if not finding.trace:
        marks = [Mark(finding.span, "", True), *related]
        return sorted(marks, key=lambda mark: (mark.span.path != finding.span.path, mark.span.order))
    last = len(finding.trace)
    steps = [Mark(step.span, f"{n}. {step.message}", n == last) for n, step in enumerate(finding.trace, 1)]
    traced = {step.span for step in finding.trace}
    return steps + [mark for mark in related if mark.span not in traced]


class _File:
    def __init__(self, span: Span, sources: Sources, highlight: bool) -> None:
        self.lines = source_lines(span.path, sources, span.cell)
        self.language = _language(span.path, sources) if highlight and self.lines else ""

    def tokens(self, number: int) -> list[Token]:
        text = self.lines[number - 1]
        # Split into tokens, a CI command would not be recognised and escaped.
        if not self.language or len(text) > _LONGEST_HIGHLIGHTED or BRACKET_COMMAND.search(text):
            return [Token(text)]
        return tokenise(self.lines[self._lexer_start(number) - 1 : number], self.language)[-1]

    def _lexer_start(self, number: int) -> int:
        """A line at or above this one that is outside any string, so that the whole file need not be lexed."""
        if self.language != "python":
            return number
        above = range(number, max(number - _LOOK_BACK_LINES, 0), -1)
        return next((start for start in above if start == 1 or _PYTHON_STATEMENT.match(self.lines[start - 1])), number)


def _language(path: str, sources: Sources) -> str:
    if sources.is_python(path):
        return "python"
    return "yaml" if path.endswith((".yaml", ".yml")) else "json"


def _lines(run: list[Mark], file: _File) -> Iterator[Line]:
    marked: dict[int, list[Mark]] = {}
    numbers = {mark.span.line for mark in run}
    for mark in run:
        marked.setdefault(mark.span.line, []).append(mark)
        if mark.primary:
            numbers.update(range(mark.span.line, min(mark.span.end_line, mark.span.line + _CONTINUATION_LINES) + 1))
    # A gap of one line takes as much room as the line.
    numbers.update([number + 1 for number in numbers if number + 2 in numbers])
    for number in sorted(numbers):
        if not 1 <= number <= len(file.lines):
            continue
        tokens, marks = file.tokens(number), marked.get(number, [])
        if len(file.lines[number - 1]) <= _MOST_CHARACTERS or not marks:
            yield _line(number, tokens, marks, 0)
        else:
            yield from (_line(number, tokens, [mark], max(mark.span.column - 1 - _LEAD_IN, 0)) for mark in marks)


def _line(number: int, tokens: list[Token], marks: list[Mark], start: int) -> Line:
    """The window that opens at `start`, with dots where the line goes on."""
    window = cut(tokens, start, start + _MOST_CHARACTERS)
    text = "".join(token.text for token in window)
    before = [Token("...", "comment")] if start else []
    after = [Token("...", "comment")] if start + len(text) < sum(len(token.text) for token in tokens) else []

    def offset(column: int) -> int:
        return len("..." if start else "") + len(_shown(text[: column - 1 - start]))

    underlines = []
    for span, message, primary in marks:
        end_column = span.end_column if span.end_line == number else start + len(text) + 1
        underlines.append(Underline(offset(span.column), offset(end_column), visible(message), primary))
    return Line(number, [*before, *(Token(_shown(token.text), token.kind) for token in window), *after], underlines)


def cut(tokens: list[Token], start: int, end: int) -> list[Token]:
    """The tokens between two character offsets."""
    kept = []
    at = 0
    for text, kind in tokens:
        if part := text[max(start - at, 0) : max(end - at, 0)]:
            kept.append(Token(part, kind))
        at += len(text)
    return kept


def _shown(text: str) -> str:
    return visible(text.replace("\t", "    "))
