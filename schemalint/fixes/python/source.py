"""A Python file with its syntax tree, addressed by character offsets."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any, TypeVar

from schemalint.fixes.brackets import Brackets
from schemalint.fixes.text import Refusal, Splice, TextFile
from schemalint.model.span import InputError, Span
from schemalint.python.newer_syntax import parse

Function = ast.FunctionDef | ast.AsyncFunctionDef
N = TypeVar("N", bound=ast.AST)
_SHORT_STRING = re.compile(r"""(["'])[^\r\n]+?\1""")


class PythonFile(TextFile):
    def __init__(self, path: str, text: str) -> None:
        super().__init__(path, text)
        try:
            self.tree = parse(text)
        except SyntaxError as error:
            raise InputError(path, error.lineno or 1, f"is not valid Python: {error.msg}") from None
        self._parents: dict[ast.AST, ast.AST] = {}

    def extent(self, node: Any) -> tuple[int, int]:
        return self._at(node.lineno, node.col_offset), self._at(node.end_lineno, node.end_col_offset)

    def _at(self, line: int, byte_column: int) -> int:
        start = self.line_starts[line - 1]
        return start + len(self.text[start : start + byte_column].encode()[:byte_column].decode(errors="ignore"))

    def source(self, node: ast.AST) -> str:
        return self.text[slice(*self.extent(node))]

    def replace(self, node: ast.AST, text: str) -> Splice:
        return Splice(*self.extent(node), text)

    def find(self, span: Span, kind: type[N]) -> N:
        """The innermost node of this kind around the span."""
        start, end = self.offset(span.line, span.column), self.offset(span.end_line, span.end_column)
        found = None
        for node in self.walk(self.tree, span.line):
            if isinstance(node, kind):
                first, last = self.extent(node)
                if first <= start and end <= last:
                    found = node
                    # The parts of an f-string share its extent before Python 3.12.
                    if (first, last) == (start, end):
                        break
        if found is None:
            raise Refusal
        return found

    def walk(self, root: ast.AST, line: int | None = None) -> Iterator[ast.AST]:
        """The nodes under `root`, outermost first, or only those on one line. Each then knows its `ancestors`."""
        pending = [root]
        for node in pending:
            yield node
            for child in ast.iter_child_nodes(node):
                if line is None or _covers(child, line):
                    self._parents[child] = node
                    pending.append(child)

    def ancestors(self, node: ast.AST) -> Iterator[ast.AST]:
        while node in self._parents:
            node = self._parents[node]
            yield node

    def parent(self, node: ast.AST) -> ast.AST:
        return self._parents[node]

    def block_of(self, statement: ast.AST) -> list[ast.stmt]:
        fields = ast.iter_fields(self.parent(statement))
        return next(block for _, block in fields if isinstance(block, list) and statement in block)

    def function_of(self, node: ast.AST) -> Function:
        function = next((outer for outer in self.ancestors(node) if isinstance(outer, Function)), None)
        if function is None:
            raise Refusal
        return function

    def arguments(self, call: ast.Call) -> tuple[Brackets, list[ast.AST]]:
        """The brackets of a call, and its arguments in the order in which they are written."""
        nodes: list[ast.AST] = sorted([*call.args, *call.keywords], key=self.extent)
        opening = self.text.index("(", self.extent(call.func)[1])
        return self.brackets(opening, self.extent(call)[1] - 1, nodes), nodes

    def brackets(self, opening: int, closing: int, nodes: Sequence[ast.AST]) -> Brackets:
        return Brackets(self, opening, closing, [self.extent(node)[1] for node in nodes])

    @cached_property
    def imports(self) -> list[ast.Import | ast.ImportFrom]:
        """At any depth."""
        nodes: list[ast.AST] = [self.tree]
        for node in nodes:
            nodes += (child for child in ast.iter_child_nodes(node) if not isinstance(child, ast.expr))
        return [node for node in nodes if isinstance(node, ast.Import | ast.ImportFrom)]

    @cached_property
    def quote(self) -> str:
        """The quotation mark that the file prefers."""
        marks = _SHORT_STRING.findall(self.text)
        return "'" if marks.count("'") > marks.count('"') else '"'

    def string(self, text: str) -> str:
        other = "'" if self.quote == '"' else '"'
        quote = other if self.quote in text and other not in text else self.quote
        return quote + escaped(text, quote) + quote


def escaped(text: str, quote: str) -> str:
    return "".join("\\" + quote if character == quote else repr(character)[1:-1] for character in text)


def last_name(node: ast.AST | None) -> str:
    """`b` for `a.b`, `b(...)` and `b[...]`; empty where there is no name."""
    match node:
        case ast.Name(name) | ast.Attribute(attr=name):
            return name
        case ast.Call(func=inner) | ast.Subscript(value=inner):
            return last_name(inner)
    return ""


def keyword(call: ast.Call, name: str) -> ast.keyword | None:
    return next((given for given in call.keywords if given.arg == name), None)


def defaults_of(function: Function) -> dict[ast.arg, ast.expr | None]:
    signature = function.args
    positional = zip(reversed(signature.posonlyargs + signature.args), reversed(signature.defaults), strict=False)
    return dict([*positional, *zip(signature.kwonlyargs, signature.kw_defaults, strict=True)])


def _covers(node: Any, line: int) -> bool:
    if not hasattr(node, "lineno"):
        return True
    decorators = getattr(node, "decorator_list", None)
    return bool((decorators[0] if decorators else node).lineno <= line <= node.end_lineno)
