"""Tells a `return` that always reports a failure from one that successes pass through too."""

from __future__ import annotations

import ast
import re

from schemalint.fixes.python.source import keyword, last_name
from schemalint.fixes.python.variables import Variables
from schemalint.fixes.text import Refusal

_STATUS_WORDS = {"error", "failed", "failure"}
_NAMES_A_FAILURE = re.compile("err|fail", re.IGNORECASE)
_SPELLS_OUT = {"str", "repr", "dumps", "dedent"}


def require_failure(value: ast.expr | None, variables: Variables) -> None:
    """A rule knows that a failure can be returned as this value. Signalling one is right only if nothing else can."""
    if value is None or not _is_always(value, variables):
        raise Refusal


def is_status(node: ast.expr) -> bool:
    """What the error flag now says, as in `"success": False`."""
    return isinstance(node, ast.Constant) and (node.value in _STATUS_WORDS or isinstance(node.value, bool | None))


def _is_always(node: ast.expr, variables: Variables) -> bool:
    """Whether what marks the value as a failure is written out, and not handed over by other code."""
    caught = {outer.name for outer in variables.file.ancestors(node) if isinstance(outer, ast.ExceptHandler)}
    match node:
        case ast.IfExp() | ast.BoolOp():
            return False
        case _ if any(isinstance(part, ast.Name) and part.id in caught for part in ast.walk(node)):
            return True
        case ast.Constant(str(text)):
            return any(map(str.isalpha, text))
        case ast.JoinedStr([ast.FormattedValue(ast.Name(name)), *rest]) if name in variables.parameters:
            return not variables.stores[name] and any(_is_always(part, variables) for part in rest)
        case ast.JoinedStr([ast.Constant(), *_] as parts):
            return any(_is_always(part, variables) for part in parts)
        case ast.BinOp(inner) | ast.List([inner]) | ast.Call(ast.Attribute(inner, "format")):
            return _is_always(inner, variables)
        case ast.Name():
            is_changed = any(_may_change(variables.file.parent(use)) for use in variables.other_uses(node))
            return not is_changed and _is_always(variables.assignments(node)[0][1], variables)
        case ast.Dict([ast.Constant(str(key))]):
            return bool(_NAMES_A_FAILURE.search(key)) or _marks_failure(node.keys[0], node.values[0])
        case ast.Dict(keys, values):
            return None not in keys and any(map(_marks_failure, keys, values))
        case ast.Call() if text_argument := keyword(node, "text"):
            return last_name(node) == "TextContent" and _is_always(text_argument.value, variables)
        case ast.Call() if _NAMES_A_FAILURE.search(last_name(node)):
            return True
        case ast.Call(args=[first, *_]) if last_name(node) in _SPELLS_OUT or isinstance(first, ast.Dict):
            return _is_always(first, variables)
    return False


def _may_change(use: ast.AST) -> bool:
    match use:
        case ast.Subscript(ctx=ast.Store() | ast.Del()) | ast.Attribute(attr="update" | "pop" | "clear"):
            return True
    return False


def _marks_failure(key: ast.expr | None, value: ast.expr) -> bool:
    if isinstance(key, ast.Constant) and key.value == "error":
        return isinstance(value, ast.JoinedStr) or (isinstance(value, ast.Constant) and bool(value.value))
    return isinstance(value, ast.Constant) and (value.value is False or value.value in _STATUS_WORDS)
