"""Strings built from constant text and values: f-strings, `+`, `%` and `str.format`."""

from __future__ import annotations

import ast
import re
import string
from collections.abc import Iterator, Mapping
from functools import partial
from typing import NamedTuple

from schemalint.fixes.python.source import PythonFile, escaped
from schemalint.fixes.text import Refusal, Rewrite, Splice

HOLE = "\0"
"""Stands for a value in a template's text."""


class Hole(NamedTuple):
    node: ast.expr
    conversion: str = ""
    """`s`, `r` or `a` as after `!`, or `+` for a value that is concatenated and so must be a string already."""

    @property
    def source(self) -> str:
        # Before Python 3.12, positions inside an f-string cannot be trusted.
        return ast.unparse(self.node)


class Wrap(NamedTuple):
    """Pass a value through `call`, in which `{}` stands for it, and write `quote` on both sides."""

    call: str
    quote: str = ""


Edits = Mapping[int, str | Wrap]
"""What replaces characters and holes of a template, by index."""


class Template:
    def __init__(self, file: PythonFile, node: ast.expr) -> None:
        self.file = file
        self.node = node
        self.text = ""
        self.holes: dict[int, Hole] = {}
        for part in _parts(node):
            if isinstance(part, Hole):
                self.holes[len(self.text)] = part
            elif HOLE in part:
                raise Refusal
            self.text += HOLE if isinstance(part, Hole) else part

    def edited(self, edits: Edits) -> Iterator[Splice | Rewrite]:
        if not edits:
            return
        if isinstance(self.node, ast.JoinedStr | ast.Constant):
            source = self.file.source(self.node)
            yield Rewrite(*self.file.extent(self.node), partial(_edit_string, source, edits, self.file.newline))
        else:
            yield self.replaced(self._literal(self._edited_parts(edits), keep_lines=True))

    def replaced(self, text: str) -> Splice:
        # A comment between the pieces would be lost.
        if re.search(r"""["')+]\s+#.*[\r\n]""", self.file.source(self.node)):
            raise Refusal
        return self.file.replace(self.node, text)

    def expression(self, parts: list[str | Hole]) -> str:
        """Code for the string that these parts make; a hole that stands alone is given as it is."""
        if len(parts) == 1 and isinstance(parts[0], Hole) and parts[0].conversion not in ("r", "a"):
            return self._styled(parts[0])
        return self._literal(parts, keep_lines=False)

    def part(self, index: int) -> str | Hole:
        return self.holes.get(index) or self.text[index]

    def _styled(self, hole: Hole) -> str:
        source = hole.source
        return source if '"' in source or "\\" in source else source.replace("'", self.file.quote)

    def _edited_parts(self, edits: Edits) -> list[str | Hole]:
        parts: list[str | Hole] = []
        for index in range(len(self.text)):
            edit = edits.get(index, self.part(index))
            if isinstance(edit, Wrap):
                call = ast.parse(edit.call.format(self.holes[index].source), mode="eval").body
                parts += edit.quote, Hole(call), edit.quote
            else:
                parts.append(edit)
        return parts

    def _literal(self, parts: list[str | Hole], *, keep_lines: bool) -> str:
        text = "".join(part for part in parts if isinstance(part, str))
        fields = "".join(part.source for part in parts if isinstance(part, Hole))
        usable = [mark for mark in (self.file.quote, '"', "'") if mark not in fields]
        if not usable or "\\" in fields:
            raise Refusal
        quote = next((mark for mark in usable if mark not in text), usable[0])
        is_block = keep_lines and "\n" in text and quote * 3 in self.file.source(self.node)

        def written(part: str | Hole) -> str:
            if isinstance(part, Hole):
                return "{" + part.source + (f"!{part.conversion}" if part.conversion in ("r", "a") else "") + "}"
            body = self.file.newline if is_block and part == "\n" else escaped(part, quote)
            return body.replace("{", "{{").replace("}", "}}") if fields else body

        quotes = quote * 3 if is_block else quote
        return "f" * bool(fields) + quotes + "".join(map(written, parts)) + quotes


def _edit_string(source: str, edits: Edits, newline: str) -> str:
    from schemalint.fixes.python.rewriting import edit_string

    return edit_string(source, edits, newline)


def _parts(node: ast.expr) -> Iterator[str | Hole]:
    operands = [node]
    while operands:
        match operands.pop():
            case ast.BinOp(left, ast.Add(), right):
                operands += right, left
            case ast.Constant(str(text)):
                yield text
            case ast.JoinedStr(values):
                operands += reversed(values)
            case ast.FormattedValue(value, conversion, specification):
                if specification:
                    raise Refusal
                yield Hole(value, chr(conversion) if conversion > 0 else "")
            case ast.BinOp(ast.Constant(str(text)), ast.Mod(), right):
                yield from _percent_parts(text, right)
            case ast.Call(ast.Attribute(ast.Constant(str(text)), "format")) as call:
                yield from _format_parts(text, call)
            case other:
                yield Hole(other, "+")


def _percent_parts(text: str, right: ast.expr) -> Iterator[str | Hole]:
    values = list(right.elts) if isinstance(right, ast.Tuple) else [right]
    for index, piece in enumerate(re.split("(%.?)", text)):
        if index % 2 == 0 or piece == "%%":
            yield piece.replace("%%", "%")
        elif piece in ("%s", "%d", "%r") and values and not isinstance(values[0], ast.Starred):
            yield Hole(values.pop(0), piece[1])
        else:
            raise Refusal
    if values:
        raise Refusal


def _format_parts(text: str, call: ast.Call) -> Iterator[str | Hole]:
    values = {str(index): value for index, value in enumerate(call.args) if not isinstance(value, ast.Starred)}
    values |= {given.arg: given.value for given in call.keywords if given.arg}
    try:
        fields = list(string.Formatter().parse(text))
    except ValueError:
        raise Refusal from None
    automatic = 0
    for literal, name, specification, conversion in fields:
        yield literal
        if name is not None:
            value = values.get(name or str(automatic))
            automatic += not name
            if value is None or specification:
                raise Refusal
            yield Hole(value, conversion or "")
