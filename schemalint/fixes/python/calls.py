"""Calls a safe twin of a function instead."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from schemalint.fixes.python.imports import reference, release
from schemalint.fixes.python.source import PythonFile, last_name
from schemalint.fixes.text import Refusal, Step
from schemalint.model.intents import UseSafeCall

_STOCK_LOADERS = {f"{native}{kind}Loader" for native in ("", "C") for kind in ("", "Unsafe", "Full")}


def use_safe_call(file: PythonFile, intent: UseSafeCall) -> Iterator[Step]:
    call = file.find(intent.call, ast.Call)
    brackets, arguments = file.arguments(call)
    if not call.args or isinstance(call.args[0], ast.Starred) or not all(map(_is_dispensable, arguments[1:])):
        raise Refusal
    yield from redirect(file, call, intent.replacement)
    yield from brackets.remove(range(1, len(arguments)))


def redirect(file: PythonFile, call: ast.Call, dotted: str) -> Iterator[Step]:
    name, imports = reference(file, dotted)
    yield from imports
    yield file.replace(call.func, name)
    if not file.source(call.func).startswith(name.rpartition(".")[0] + "."):
        yield from release(file, call.func)


def _is_dispensable(argument: ast.AST) -> bool:
    """A loader of the project's own, or names given to `eval`, show that more than plain data is expected."""
    match argument.value if isinstance(argument, ast.keyword) else argument:
        case ast.Dict([]) | ast.Dict([ast.Constant("__builtins__")], [ast.Dict([]) | ast.Constant(None)]):
            return True
        case other:
            return last_name(other) in _STOCK_LOADERS
