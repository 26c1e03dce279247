"""Hides each newer construct, so that `ast` can parse everything around it and inside it.

A construct is overwritten with an empty tuple of the same extent, so no position moves.
In the resulting tree, that tuple gives way to the node that a newer Python would have made.
"""

from __future__ import annotations

import ast
import functools
import re
import sys
from collections.abc import Iterator
from typing import Any

from schemalint.python.newer_syntax.scanner import NAME, STRING, STRING_START, Field, Scanner, String, Text

_CONSTRUCT = re.compile(
    rb"""\#[^\n]* | %b
    | (?P<generic>(?:def|class)[ \t]+%b[ \t]*(?=\[))
    | (?P<alias>type[ \t]+(?!(?:in|is|if|or|and|else)\b)(?P<name>%b)[ \t]*(?=[\[=]))
    | (?P<handler>except\b[ \t]*(?P<group>\*?))
    | (?P<variadic>\*%b[ \t]*:[ \t]*(?=\*))
    | %b | (?P<subscript>(?<=[\w\])])\[) | [][(){}]"""
    % (STRING, NAME, NAME, NAME, NAME),
    re.VERBOSE,
)
_SPACE = re.compile(rb"(?:[ \t\f]|\\\n)*")
_SPACE_IN_BRACKETS = re.compile(rb"(?:\s|\\\n|\#[^\n]*)*")
_TYPE_PARAMETER = re.compile(rb"(\*{0,2})\s*(%b)\s*" % NAME)
_NEWER_NODES: dict[str, tuple[type, tuple[str, ...]]] = {
    "TypeAlias": (ast.stmt, ("name", "type_params", "value")),
    "TypeVar": (ast.AST, ("name", "bound", "default_value")),
    "TypeVarTuple": (ast.AST, ("name", "default_value")),
    "ParamSpec": (ast.AST, ("name", "default_value")),
    "TemplateStr": (ast.expr, ("values",)),
    "Interpolation": (ast.expr, ("value", "str", "conversion", "format_spec")),
}


def parse_masked(text: str) -> ast.Module:
    parser = _Parser(re.sub(r"\r\n?", "\n", text).encode() + b"\n")
    tree: ast.Module = parser.restore(ast.parse(parser.masked(0, len(parser.source) - 1, depth=0)))
    return tree


@functools.cache
def _node_class(name: str) -> Any:
    if hasattr(ast, name):
        return getattr(ast, name)
    base, fields = _NEWER_NODES[name]
    return type(name, (base,), {"_fields": fields})


class _Parser(Scanner):
    def __init__(self, source: bytes) -> None:
        super().__init__(source)
        self._hidden: dict[tuple[int, int], Any] = {}
        self._generics: dict[int, list[Any]] = {}

    def masked(self, offset: int, end: int, depth: int) -> str:
        pieces: list[bytes] = []
        copied = offset
        while match := _CONSTRUCT.search(self.source, offset, end):
            depth += (match[0] in b"([{") - (match[0] in b")]}")
            offset = self.string(match).end if match["string"] else match.end()
            for start, stop, node in self._constructs(match, depth) if match.lastgroup else ():
                if start >= copied:
                    pieces += self.source[copied:start], self._hide(start, stop, node)
                    copied = offset = stop
        return b"".join([*pieces, self.source[copied:end]]).decode()

    def _hide(self, start: int, end: int, node: Any) -> bytes:
        blank = re.sub(rb"[^\n]", b" ", self.source[start:end])
        if node is None:
            return blank.replace(b"\n", b"\\\n")
        self._hidden[self.position(start)] = node
        return b"(%b)" % blank[1:-1]

    def _constructs(self, match: re.Match[bytes], depth: int) -> Iterator[tuple[int, int, Any]]:
        """The extent of what is to be hidden here, and the node that stands for it, if any."""
        start, after = match.span()
        if match["string"]:
            strings = self._adjacent_strings(match, depth)
            if any(string.is_interpolated for string in strings):
                yield start, strings[-1].end, self._joined(strings)
        elif match["generic"]:
            self._generics[self.position(start)[0]], end = self._type_parameters(after)
            yield after, end, None
        elif match["alias"]:
            yield self._alias(match)
        elif match["handler"]:
            # Before 3.11 there is no `except*`; as a plain handler it means the same to the analysis.
            if match["group"] and sys.version_info < (3, 11):
                yield after - 1, after, None
            stop, end = self.find(b",:", after)
            if self.source[stop] == ord(","):
                start, end = self._skip_space(after), self.find(b":", after)[1]
                yield start, end, self._expression(start, end)
        elif sys.version_info < (3, 11):
            yield from self._unpackings(match)

    def _unpackings(self, match: re.Match[bytes]) -> Iterator[tuple[int, int, Any]]:
        """`*args: *Ts` and `tuple[int, *Ts]`."""
        if match["variadic"]:
            end = self.find(b",)", match.end())[1]
            yield match.end(), end, self._expression(match.end(), end)
            return
        items = [(self._skip_space(start), end) for start, end, _ in self.items(match.start())]
        if any(self.source[start] == ord("*") for start, _ in items):
            start, end = items[0][0], self.find(b"]", match.end())[1]
            elements = [self._expression(first, last) for first, last in items if first < last]
            yield start, end, self._make("Tuple", start, end, elts=elements, ctx=ast.Load())

    def restore(self, root: Any) -> Any:
        for node in ast.walk(root):
            if isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)):
                vars(node)["type_params"] = self._generics.get(node.lineno, [])
            for name, value in ast.iter_fields(node):
                setattr(node, name, list(map(self._shown, value)) if isinstance(value, list) else self._shown(value))
        return root

    def _shown(self, node: Any) -> Any:
        mask = node.value if isinstance(node, ast.Expr) else node
        if not isinstance(mask, ast.Tuple) or mask.elts:
            return node
        hidden = self._hidden.get((mask.lineno, mask.col_offset))
        return hidden if hidden and (mask is node or isinstance(hidden, ast.stmt)) else node

    def _make(self, kind: str, start: int, end: int, /, **fields: Any) -> Any:
        node = _node_class(kind).__new__(_node_class(kind))
        vars(node).update(fields)
        return self._place(node, start, end)

    def _place(self, node: Any, start: int, end: int) -> Any:
        node.lineno, node.col_offset = self.position(start)
        node.end_lineno, node.end_col_offset = self.position(end)
        return node

    def _skip_space(self, offset: int, pattern: re.Pattern[bytes] = _SPACE_IN_BRACKETS) -> int:
        match = pattern.match(self.source, offset)
        return match.end() if match else offset

    def _expression(self, start: int, end: int) -> Any:
        start = self._skip_space(start)
        if start >= end:
            raise self.error("expected an expression", end)
        if self.source[start] == ord("*") and self.find(b",)]}=!:", start)[0] >= end:
            return self._make("Starred", start, end, value=self._expression(start + 1, end), ctx=ast.Load())
        line, column = self.position(start)
        try:
            tree = ast.parse(f"(\n{' ' * column}{self.masked(start, end, depth=1)})", mode="eval")
        except SyntaxError as error:
            raise self.error(error.msg, start) from None
        node = self.restore(ast.increment_lineno(tree, line - 2)).body
        # A bare tuple or generator must not keep the parentheses that were added above.
        return self._place(node, start, end) if node.lineno < line else node

    def _alias(self, match: re.Match[bytes]) -> tuple[int, int, Any]:
        parameters, after = self._type_parameters(match.end())
        start = self.find(b"=", after)[0] + 1
        end = self.find(b";\n", start)[1]
        name = self._make("Name", *match.span("name"), id=match["name"].decode(), ctx=ast.Store())
        fields = {"name": name, "type_params": parameters, "value": self._expression(start, end)}
        return match.start(), end, self._make("TypeAlias", match.start(), end, **fields)

    def _type_parameters(self, bracket: int) -> tuple[list[Any], int]:
        if self.source[bracket] != ord("["):
            return [], bracket
        items = list(self.items(bracket))
        parameters = [self._type_parameter(self._skip_space(start), end) for start, end, _ in items if start < end]
        return parameters, items[-1][2] + 1

    def _type_parameter(self, start: int, end: int) -> Any:
        head = _TYPE_PARAMETER.match(self.source, start, end)
        if not head or self.source[head.end() : end][:1] not in b":=":
            raise self.error("invalid type parameter", start)
        equals, bound_end = self.find(b"=,]", start)
        fields = {
            "name": head[2].decode(),
            "default_value": self._expression(equals + 1, end) if equals < end else None,
        }
        if not head[1]:
            fields["bound"] = self._expression(head.end() + 1, bound_end) if head.end() < bound_end else None
        return self._make(("TypeVar", "TypeVarTuple", "ParamSpec")[len(head[1])], start, end, **fields)

    def _adjacent_strings(self, opening: re.Match[bytes], depth: int) -> list[String]:
        strings = [self.string(opening)]
        space = _SPACE_IN_BRACKETS if depth else _SPACE
        while following := STRING_START.match(self.source, self._skip_space(strings[-1].end, space)):
            strings.append(self.string(following))
        return strings

    def _joined(self, strings: list[String]) -> Any:
        is_template = b"t" in strings[0].prefix
        values = [value for string in strings for value in self._values(string, string.parts, is_template)]
        kind = "TemplateStr" if is_template else "JoinedStr"
        return self._make(kind, strings[0].start, strings[-1].end, values=_merged(values))

    def _values(self, string: String, parts: list[Text | Field], is_template: bool) -> Iterator[Any]:
        for part in parts:
            if isinstance(part, Text):
                start, end = part if string.is_interpolated else (string.start, string.end)
                if start < end:
                    yield self._make("Constant", start, end, value=self._decoded(string, part), kind=None)
                continue
            inside = part.start + 1
            if part.echo_end:
                echo = self.source[inside : part.echo_end].decode()
                yield self._make("Constant", inside, part.echo_end, value=echo, kind=None)
            fields = {
                "value": self._expression(inside, part.value_end),
                "conversion": part.conversion,
                "format_spec": None,
            }
            if part.spec_start:
                spec = _merged(list(self._values(string, part.spec, is_template=False)))
                fields["format_spec"] = self._make("JoinedStr", part.spec_start, part.end - 1, values=spec)
            if is_template:
                fields["str"] = self.source[inside : part.value_end].decode()
            yield self._make("Interpolation" if is_template else "FormattedValue", part.start, part.end, **fields)

    def _decoded(self, string: String, text: Text) -> str:
        raw = self.source[text.start : text.end]
        if string.is_interpolated:
            raw = raw.replace(b"{{", b"{").replace(b"}}", b"}")
        if b"r" in string.prefix or b"\\" not in raw:
            return raw.decode()
        try:
            # The space keeps a final quote or backslash from touching the closing quote.
            return str(ast.literal_eval((b"%b%b %b" % (string.quote, raw, string.quote)).decode()))[:-1]
        except SyntaxError as error:
            raise self.error(error.msg, text.start) from None


def _merged(values: list[Any]) -> list[Any]:
    """Adjacent constants become one, and empty ones go."""
    merged: list[Any] = []
    for value in values:
        if merged and isinstance(value, ast.Constant) and isinstance(merged[-1], ast.Constant):
            last: Any = merged[-1]
            last.value += value.value
            last.end_lineno, last.end_col_offset = value.end_lineno, value.end_col_offset
        else:
            merged.append(value)
    return [value for value in merged if not isinstance(value, ast.Constant) or value.value]
