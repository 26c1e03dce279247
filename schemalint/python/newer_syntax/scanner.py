"""Finds where strings and bracketed stretches end. Offsets count UTF-8 bytes, as the columns of `ast` do."""

from __future__ import annotations

import bisect
import re
from collections.abc import Iterator
from typing import NamedTuple

NAME = rb"[\w\x80-\xff]+"
STRING = rb"""(?P<string>(?P<prefix>(?i:[rbuft]{0,2}))(?P<quote>\"\"\"|'''|"|'))"""
STRING_START = re.compile(STRING)
_TOKEN = re.compile(rb"\#[^\n]*|\\\n|%b|%b|[=!<>]=|[][(){},:;=!\n]" % (STRING, NAME))
_IN_TEXT = re.compile(rb"""\\N\{[^}\n]*\}|\\[^{}]|[{}"'\n]""")
_IN_RAW_TEXT = re.compile(rb"""\\[^{}]|[{}"'\n]""")
_CONVERSION = re.compile(rb"(?:=(?:\s|\#[^\n]*)*)?(?P<conversion>(?:![rsa])?)(?:\s|\#[^\n]*)*(?P<last>[:}])")


class Text(NamedTuple):
    start: int
    end: int


class Field(NamedTuple):
    """`{value=!conversion:spec}`"""

    start: int
    end: int
    value_end: int
    echo_end: int
    """With `=`, the end of the source text that is printed; otherwise 0."""
    conversion: int
    spec_start: int
    """Where the colon is, or 0."""
    spec: list[Text | Field]


class String(NamedTuple):
    start: int
    end: int
    prefix: bytes
    quote: bytes
    parts: list[Text | Field]

    @property
    def is_interpolated(self) -> bool:
        return b"f" in self.prefix or b"t" in self.prefix


class Scanner:
    def __init__(self, source: bytes) -> None:
        self.source = source
        self._starts = [0, *(match.end() for match in re.finditer(rb"\n", source))]
        self._strings: dict[int, String] = {}

    def position(self, offset: int) -> tuple[int, int]:
        line = bisect.bisect_right(self._starts, offset)
        return line, offset - self._starts[line - 1]

    def error(self, message: str, offset: int) -> SyntaxError:
        line, column = self.position(offset)
        return SyntaxError(message, (None, line, column + 1, None))

    def find(self, stops: bytes, start: int) -> tuple[int, int]:
        """The first of these characters outside brackets and strings, and the end of the code before it."""
        depth, offset, code_end = 0, start, start
        while match := _TOKEN.search(self.source, offset):
            token = match[0]
            if gap := self.source[offset : match.start()].rstrip():
                code_end = offset + len(gap)
            if not depth and len(token) == 1 and token in stops:
                return match.start(), code_end
            offset = self.string(match).end if match["string"] else match.end()
            depth += (token in b"([{") - (token in b")]}")
            if token[:1] not in b"#\\\n":
                code_end = offset
        raise self.error("a bracket or clause is never closed", start)

    def items(self, bracket: int) -> Iterator[tuple[int, int, int]]:
        """For each item of a `[...]`: the offset after the comma before it, its end, and the next comma or bracket."""
        stop = bracket
        while self.source[stop] != ord("]"):
            start = stop + 1
            stop, end = self.find(b",]", start)
            yield start, end, stop

    def string(self, opening: re.Match[bytes]) -> String:
        if opening.start() not in self._strings:
            string = String(opening.start(), 0, opening["prefix"].lower(), opening["quote"], [])
            parts, end = self._parts(string, opening.end(), string.quote)
            self._strings[string.start] = string._replace(parts=parts, end=end)
        return self._strings[opening.start()]

    def _parts(self, string: String, start: int, closing: bytes) -> tuple[list[Text | Field], int]:
        """The content of a string or a format specification, and the offset after `closing`."""
        pattern = _IN_RAW_TEXT if b"r" in string.prefix else _IN_TEXT
        parts: list[Text | Field] = []
        offset = start
        while match := pattern.search(self.source, offset):
            at, offset = match.span()
            if self.source.startswith(closing, at):
                return [*parts, Text(start, at)], at + len(closing)
            if match[0] == b"\n" and len(closing) == 1 and closing != b"}":
                break
            if match[0] not in b"{}" or not string.is_interpolated:
                continue
            if closing != b"}" and self.source.startswith(match[0], offset):
                offset += 1
            elif match[0] == b"}":
                raise self.error("a single '}' is not allowed in an f-string", at)
            else:
                field = self._field(string, at)
                parts += Text(start, at), field
                start = offset = field.end
        raise self.error("unterminated string literal", string.start)

    def _field(self, string: String, start: int) -> Field:
        stop, value_end = self.find(b"=!:}", start + 1)
        tail = _CONVERSION.match(self.source, stop)
        if not tail:
            raise self.error("expected '}' in an f-string", stop)
        echo_end = tail.start("conversion") if self.source[stop] == ord("=") else 0
        conversion = tail["conversion"][1] if tail["conversion"] else -1
        if tail["last"] == b"}":
            return Field(
                start, tail.end(), value_end, echo_end, ord("r") if echo_end and conversion < 0 else conversion, 0, []
            )
        spec, end = self._parts(string, tail.end(), b"}")
        return Field(start, end, value_end, echo_end, conversion, tail.start("last"), spec)
