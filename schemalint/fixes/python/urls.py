"""Percent-encodes a value in the path of a URL."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator

from schemalint.fixes.python.callers import calls_of
from schemalint.fixes.python.names import bindings_at, imported_as, reference
from schemalint.fixes.python.source import Function, PythonFile
from schemalint.fixes.python.value_types import as_text
from schemalint.fixes.python.variables import Variables
from schemalint.fixes.text import Import, Refusal, Step
from schemalint.model.intents import EncodeSegment

_QUOTE = "urllib.parse.quote"
_OPENING = re.compile(r"""(?i)(?<![\w'"])(?:f|rf|fr)(["'])""")
_ENCODES = re.compile(r"(?i)quote|%2F|encode_|_encode|url_?encod")


def encode_segment(file: PythonFile, intent: EncodeSegment) -> Iterator[Step]:
    string = file.find(intent.string, ast.expr)
    function = file.function_of(string)
    variables = Variables(file, function)
    for value, mark in _occurrences(file, string, intent.value):
        if _may_be_encoded(file, function, value, variables):
            raise Refusal
        name, imports = _reference(file, value)
        code = file.source(value)
        text = as_text(code, value, "s", variables) if isinstance(string, ast.JoinedStr) else code
        yield from imports
        yield file.replace(value, f"{name}({text}, safe={mark}{mark})")


def _occurrences(file: PythonFile, string: ast.expr, value: str) -> Iterator[tuple[ast.expr, str]]:
    """Each place after a slash where the string holds the value, with a quotation mark that is free there."""
    if isinstance(string, ast.BinOp):
        for node in file.walk(string):
            if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add) and ast.unparse(node.right) == value:
                yield node.right, file.quote
    for field in string.values if isinstance(string, ast.JoinedStr) else ():
        if isinstance(field, ast.FormattedValue) and ast.unparse(field.value) == value:
            start, end = file.extent(field.value)
            openings = _OPENING.findall(file.text, file.extent(string)[0], start)
            # Before Python 3.12, the parser gives wrong positions inside some f-strings.
            is_placed = file.text[start:end].replace('"', "'") == value and file.text[end : end + 1] == "}"
            if not (openings and is_placed):
                raise Refusal
            if file.text[start - 2 : start] == "/{":
                yield field.value, "'" if openings[-1] == '"' else '"'


def _reference(file: PythonFile, at: ast.expr) -> tuple[str, list[Import]]:
    """By its own name, as is usual, unless that means something else here."""
    if known := imported_as(file, _QUOTE, at):
        return known, []
    is_free = not (bindings_at(file, "quote", at) or file.reads("quote") or "import *" in file.text)
    name, imports = reference(file, _QUOTE, at)
    is_exported = any(file.project.search(file, "import *"))
    return ("quote", [Import("urllib.parse", "quote")]) if is_free and not is_exported else (name, imports)


def _may_be_encoded(file: PythonFile, function: Function, value: ast.expr, variables: Variables) -> bool:
    """Encoding it again would turn `%2F` into `%252F`, and a caller's fixed `a/b` is meant to be two segments."""
    name = value.id if isinstance(value, ast.Name) else ""
    if any(_ENCODES.search(ast.unparse(file.parent(store))) for store in variables.stores.get(name, ())):
        return True
    if name not in variables.parameters:
        return False
    if "/" in str(getattr(variables.defaults.get(name), "value", "")):
        return True
    for other, call in calls_of(file, function):
        given = (*call.args, *(keyword.value for keyword in call.keywords))
        caller = next((outer for outer in other.ancestors(call) if isinstance(outer, Function)), call)
        if _ENCODES.search(other.source(caller)) or any("/" in other.source(each) for each in given):
            return True
    return False
