"""Rewrites strings."""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterator, Mapping
from typing import Any

import libcst as cst

from schemalint.fixes.changes import Wrap
from schemalint.fixes.python.source import escaped

_CONTINUATION = r"\\(?:\r\n?|\n)"
_ESCAPE = rf"{_CONTINUATION}|\\(?:N\{{[^}}]*\}}|u\w{{4}}|U\w{{8}}|x\w\w|[0-7]{{1,3}}|[\\'\"abfnrtv])"


def edit_string(module: cst.Module, edits: Mapping[int, str | Wrap]) -> cst.Module:
    """Change characters and fields of an f-string, by index, keeping its pieces, quotes, escapes and comments."""
    return module.visit(_StringEditor(module, edits))


class _StringEditor(cst.CSTTransformer):
    def __init__(self, module: cst.Module, edits: Mapping[int, str | Wrap]) -> None:
        self._module = module
        self._edits = edits
        self._indices = itertools.count()

    def visit_FormattedString(self, node: cst.FormattedString) -> bool:
        return False

    def leave_SimpleString(self, _: cst.SimpleString, updated_node: cst.SimpleString) -> cst.SimpleString:
        body = "".join(self._text(updated_node.raw_value, updated_node))
        opening = updated_node.value[: len(updated_node.prefix) + len(updated_node.quote)]
        return updated_node.with_changes(value=opening + body + updated_node.quote)

    def leave_FormattedString(self, _: cst.FormattedString, updated_node: cst.FormattedString) -> cst.BaseExpression:
        parts = [part for old in updated_node.parts for part in self._part(old, updated_node)]
        texts = [part.value for part in parts if isinstance(part, cst.FormattedStringText)]
        if len(texts) < len(parts):
            return updated_node.with_changes(parts=parts)
        body = "".join(texts).replace("{{", "{").replace("}}", "}")
        return cst.SimpleString(
            re.sub("[fF]", "", updated_node.start) + body + updated_node.end, *_parens(updated_node)
        )

    def _part(self, part: Any, string: cst.FormattedString) -> Iterator[cst.BaseFormattedStringContent]:
        if isinstance(part, cst.FormattedStringText):
            yield cst.FormattedStringText("".join(self._text(part.value, string)))
            return
        edit = self._edits.get(next(self._indices))
        if edit is None:
            yield part
        elif isinstance(edit, str):
            yield cst.FormattedStringText(edit)
        else:
            call = edit.call.format(self._module.code_for_node(part.expression))
            mark = cst.FormattedStringText(escaped(edit.quote, string.quote[0]))
            yield from (mark, part.with_changes(expression=cst.parse_expression(call)), mark)

    def _text(self, raw: str, string: cst.SimpleString | cst.FormattedString) -> Iterator[str]:
        """What is written for each character of the value, or what replaces it."""
        forms = [r"\r\n"]
        forms += [] if "r" in string.prefix else [_ESCAPE]
        forms += [r"\{\{|\}\}"] if "f" in string.prefix else []
        for written in re.findall("|".join([*forms, r"[\s\S]"]), raw):
            edit = None if re.fullmatch(_CONTINUATION, written) else self._edits.get(next(self._indices))
            yield edit if isinstance(edit, str) else written


def _parens(node: cst.BaseExpression) -> tuple[Any, Any]:
    return node.lpar, node.rpar
