"""One view of a value that is written out, whichever syntax it is in."""

from __future__ import annotations

import ast
import json
import re
from abc import ABC, abstractmethod
from functools import cached_property
from typing import Any

from schemalint.documents import Document, Node
from schemalint.fixes.python.source import PythonFile
from schemalint.fixes.text import Refusal, TextFile
from schemalint.model.span import Pointer

# YAML 1.1 readers take the excepted words for booleans.
_PLAIN_YAML = re.compile(r"(?!(?i:y|n|yes|no|on|off|true|false|null)$)[A-Za-z_$][\w./-]*")


class DocumentFile(TextFile):
    def __init__(self, document: Document) -> None:
        super().__init__(document.path, document.text)
        self.document = document

    @cached_property
    def escapes_unicode(self) -> bool:
        return self.text.isascii() and "\\u" in self.text

    @cached_property
    def is_compact(self) -> bool:
        return len(re.findall(r'":\S', self.text)) > self.text.count('": ')

    @cached_property
    def expanded_indent(self) -> str | None:
        """One level of indentation, if the file gives every item a line of its own as `json.dump` does."""
        indent = re.search(r"[\r\n]([ \t]+)\S", self.text)
        return indent[1] if indent and not re.search(r'": ?[\[{] ?["\d]', self.text) else None


class Written(ABC):
    file: TextFile
    node: Node
    value: Any
    """`...` where it is computed."""
    separators = (", ", ": ")

    @abstractmethod
    def members(self) -> dict[Any, Written]:
        """The entries or items that are written inside it, in order."""

    @abstractmethod
    def spell_scalar(self, value: str | float | None) -> str: ...

    def spell(self, value: Any, margin: str | None = None) -> str:
        """`margin` is the indentation of the line that the value goes on, if it has one of its own."""
        comma, colon = self.separators
        if isinstance(value, dict):
            return "{" + comma.join(self.spell(key) + colon + self.spell(item) for key, item in value.items()) + "}"
        if isinstance(value, list | tuple):
            return "[" + comma.join(map(self.spell, value)) + "]"
        if value is ...:
            raise Refusal
        return self.spell_scalar(value)


class DocumentValue(Written):
    file: DocumentFile

    def __init__(self, file: DocumentFile, pointer: Pointer) -> None:
        self.file = file
        self.pointer = pointer
        self.node = file.document.node(pointer)
        self.value = file.document.value(pointer)
        if not file.document.is_yaml and file.is_compact:
            self.separators = (",", ":")

    def members(self) -> dict[Any, Written]:
        nodes = sorted(self.file.document.members(self.pointer).items(), key=lambda item: item[1].start)
        # Entries that YAML merges in lie elsewhere, and belong to other objects too.
        own = (key for key, node in nodes if self.node.start <= node.start <= self.node.end)
        return {key: DocumentValue(self.file, (*self.pointer, key)) for key in own}

    def spell(self, value: Any, margin: str | None = None) -> str:
        inline = super().spell(value)
        if margin is None or self.file.document.is_yaml or not self.file.expanded_indent:
            return inline
        lines = json.dumps(value, indent=self.file.expanded_indent, ensure_ascii=self.file.escapes_unicode)
        return lines.replace("\n", self.file.newline + margin)

    def spell_scalar(self, value: str | float | None) -> str:
        is_plain = self.file.document.is_yaml and not self.file.text.startswith('{"', self.node.start)
        if is_plain and isinstance(value, str) and _PLAIN_YAML.fullmatch(value):
            return value
        return json.dumps(value, ensure_ascii=self.file.escapes_unicode)


class Display(Written):
    file: PythonFile

    def __init__(self, file: PythonFile, expression: ast.expr, key: ast.expr | None = None) -> None:
        self.file = file
        self.expression = expression
        style: Any = "flow" if isinstance(expression, ast.Dict | ast.List) else "plain"
        self.node = Node(*file.extent(expression), style, file.extent(key) if key else None)
        self.value = _literal(expression)

    def members(self) -> dict[Any, Written]:
        match self.expression:
            case ast.Dict(keys, values):
                entries = zip(keys, values, strict=True)
                return {_key(key, value): Display(self.file, value, key) for key, value in entries}
            case ast.List(items):
                return {index: Display(self.file, item) for index, item in enumerate(items)}
        return {}

    def spell_scalar(self, value: str | float | None) -> str:
        return self.file.string(value) if isinstance(value, str) else repr(value)


def _literal(node: ast.expr) -> Any:
    match node:
        case ast.Constant(value):
            return value
        case ast.List(items) | ast.Tuple(items):
            return [_literal(item) for item in items]
        case ast.Dict(keys, values):
            return {_key(key, value): _literal(value) for key, value in zip(keys, values, strict=True)}
    return ...


def _key(key: ast.expr | None, value: ast.expr) -> Any:
    """A computed key, or a `**` entry, goes by a stand-in that equals no real key."""
    return key.value if isinstance(key, ast.Constant) else value
