"""Turns a failure that is returned as a result into the framework's error signal, with the same words."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator

from schemalint.fixes.changes import RaiseInstead
from schemalint.fixes.python.failures import is_status, require_failure
from schemalint.fixes.python.imports import reference
from schemalint.fixes.python.source import Function, PythonFile, keyword, last_name
from schemalint.fixes.text import Refusal, Rewrite, Splice, Step, insert
from schemalint.fixes.written.objects import edit_object
from schemalint.fixes.written.values import Display
from schemalint.model.span import Span

_CATCH_ALL = {"Exception", "BaseException"}
_GIVES_TEXT = {"str", "repr", "format", "join", "dumps"}
_LINE_LENGTH = 88


def raise_error(file: PythonFile, span: Span, error_class: str) -> Iterator[Step]:
    statement = file.find(span, ast.Return)
    function = file.function_of(statement)
    require_failure(file, statement)
    message = _message(statement.value, function)
    name, imports = reference(file, error_class)
    yield from imports
    yield _raising(file, statement, message, name)
    yield from _let_through(file, statement, name, error_class)
    for call in _calls_of(file, function):
        # A caller that looks at the text, or catches everything, would now behave otherwise.
        outer = file.parent(call)
        if not isinstance(file.parent(outer) if isinstance(outer, ast.Await) else outer, ast.Return):
            raise Refusal
        yield from _let_through(file, call, name, error_class)


def flag_error(file: PythonFile, span: Span, flag: str) -> Iterator[Step]:
    match file.find(span, ast.Return).value:
        case ast.Dict() as display:
            return edit_object(Display(file, display), {flag: True})
        case ast.Call() as call if last_name(call) == "CallToolResult":
            if not keyword(call, "is_error") and not keyword(call, "isError"):
                return file.arguments(call)[0].append([f"{flag}=True"])
    raise Refusal


def _message(value: ast.expr | None, function: Function) -> ast.expr:
    """The part of a result that is its words."""
    match value:
        case ast.List([ast.Call() as content]) if last_name(content) == "TextContent":
            if text := keyword(content, "text"):
                return text.value
        case ast.Dict(_, values):
            said = [item for item in values if not is_status(item)]
            if len(said) == 1 and None not in value.keys and not isinstance(said[0], ast.Dict | ast.List):
                return said[0]
        case ast.Constant(str()) | ast.JoinedStr() | ast.BinOp(ast.Constant(str()) | ast.JoinedStr()):
            return value
        case ast.Call() if last_name(value) in _GIVES_TEXT:
            return value
        case ast.Name() | ast.BinOp() | ast.Call() if last_name(function.returns) == "str":
            return value
    raise Refusal


def _raising(file: PythonFile, statement: ast.Return, message: ast.expr, name: str) -> Rewrite:
    start, end = file.extent(statement)
    first, last = file.extent(message)
    # A comment beside the parts of a result that go would be lost.
    if message is not statement.value and "#" in file.text[start:first] + file.text[last:end]:
        raise Refusal
    handler = next((outer for outer in _within_function(file, statement) if isinstance(outer, ast.ExceptHandler)), None)
    cause = handler.name if handler else None
    words, margin = file.source(message), file.indent_at(start)
    is_long = len(f"{margin}raise {name}({words}){f' from {cause}' if cause else ''}") > _LINE_LENGTH
    # What was wrapped before stays wrapped.
    is_wrapped = statement.end_lineno != statement.lineno and (is_long or message.end_lineno != message.lineno)
    is_block = isinstance(message, ast.Constant | ast.JoinedStr) and words.endswith(("'''", '"""'))
    words_margin = file.indent_at(first) if is_wrapped and not is_block else None
    return Rewrite(start, end, RaiseInstead(name, words, cause, margin, words_margin))


def _let_through(file: PythonFile, node: ast.AST, name: str, error_class: str) -> Iterator[Splice]:
    """Keep the function's own `except Exception` from catching the error and rewording it."""
    own = error_class.rpartition(".")[2]
    inner = node
    for outer in _within_function(file, node):
        if isinstance(outer, ast.With) and any(last_name(item.context_expr) == "suppress" for item in outer.items):
            raise Refusal
        if isinstance(outer, ast.Try) and inner in outer.body:
            handler = next((handler for handler in outer.handlers if _caught(handler) & {own, *_CATCH_ALL}), None)
            if handler and not (isinstance(handler.body[0], ast.Raise) and handler.body[0].exc is None):
                # Letting a built-in class through would change how the function's other failures end.
                if "." not in error_class or own in _caught(handler):
                    raise Refusal
                start = file.extent(handler)[0]
                margin, body = (file.newline + file.indent_at(at) for at in (start, file.extent(outer.body[0])[0]))
                yield insert(start, f"except {name}:{body if body != margin else ' '}raise{margin}")
        inner = outer


def _caught(handler: ast.ExceptHandler) -> set[str]:
    if handler.type is None:
        return {"BaseException"}
    return set(map(last_name, handler.type.elts if isinstance(handler.type, ast.Tuple) else [handler.type]))


def _within_function(file: PythonFile, node: ast.AST) -> Iterator[ast.AST]:
    for outer in file.ancestors(node):
        if isinstance(outer, Function | ast.Lambda):
            return
        yield outer


def _calls_of(file: PythonFile, function: Function) -> Iterator[ast.Call]:
    """Its calls in this file."""
    is_method = isinstance(file.parent(function), ast.ClassDef)
    lines = {file.line_at(match.start()) for match in re.finditer(rf"\b{function.name}\(", file.text)}
    for line in sorted(lines - {function.lineno}):
        for node in file.walk(file.tree, line):
            match node:
                case ast.Call(ast.Name(called)) if called == function.name and not is_method:
                    yield node
                # Inside the method, `client.search(...)` is a namesake that it wraps.
                case ast.Call(ast.Attribute(owner, called)) if called == function.name and is_method:
                    if last_name(owner) == "self" or function not in file.ancestors(node):
                        yield node
