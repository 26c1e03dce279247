"""Why the model is not shown what a function's author wrote."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from schemalint.model.tool import Loss
from schemalint.python.limits import MAX_CHAIN
from schemalint.python.signatures import Signature, callable_in, signature_of
from schemalint.python.values import Function

if TYPE_CHECKING:
    from schemalint.python.interpreter import Interpreter


class Wrapped(NamedTuple):
    """The function behind a decorator's wrapper that does not pass for it."""

    signature: Signature
    is_given_more: bool
    """The wrapper supplies arguments of its own."""


def wrapped_by(interpreter: Interpreter, wrapper: Signature) -> Wrapped | None:
    found = None
    for _ in range(MAX_CHAIN):
        inner = _called_by(interpreter, found.signature if found else wrapper)
        if inner is None:
            break
        found = inner._replace(is_given_more=inner.is_given_more or bool(found and found.is_given_more))
    return found


def _called_by(interpreter: Interpreter, wrapper: Signature) -> Wrapped | None:
    """The decorated function that it hands its `*args` or `**kwargs` to."""
    function = wrapper.function
    if not wrapper.variadic or wrapper.parameters or wrapper.is_rewritten or function.scope.parent is None:
        return None
    variadic = {field.name for field in wrapper.variadic}
    for call in ast.walk(function.node):
        if not (isinstance(call, ast.Call) and isinstance(call.func, ast.Name)):
            continue
        spread = [each.value for each in call.args if isinstance(each, ast.Starred)]
        spread += [each.value for each in call.keywords if each.arg is None]
        holder = function.scope.holder(call.func.id)
        if holder and holder.parent and any(ast.unparse(each) in variadic for each in spread):
            callee = callable_in(holder.names[call.func.id])
            if callee and (signature := signature_of(interpreter, callee)) and signature.function is not function:
                stored = (
                    it for it in ast.walk(function.node) if type(it) is ast.Subscript and type(it.ctx) is ast.Store
                )
                stores = any(ast.unparse(it.value) in variadic for it in stored)
                return Wrapped(signature, stores or len(spread) < len(call.args) + len(call.keywords))
    return None


def through_wrapper(
    wrapper: Function, wrapped: Wrapped, stand_ins: tuple[str, ...], has_parameters: bool
) -> Iterator[Loss]:
    node, inner = wrapper.node, wrapped.signature.function
    if isinstance(node, ast.Lambda):
        return
    span, cause = wrapper.scope.module.name_span(node), f"`{node.name}` wraps its function without `functools.wraps`"
    remedy = f"put `@functools.wraps(...)` on `{node.name}`"
    if wrapped.is_given_more:
        # `wraps` alone would offer the model the arguments that the wrapper supplies, such as a token.
        remedy += ", and set its `__signature__` to the parameters that it does not supply itself"
    if has_parameters or stand_ins:
        yield Loss("parameters", span, cause, remedy, stand_ins)
    if not isinstance(inner.node, ast.Lambda) and ast.get_docstring(inner.node):
        yield Loss("description", span, cause, remedy)


def false_docstring(function: Function) -> Iterator[Loss]:
    """A text that looks like the docstring, and that Python throws away."""
    body = [] if isinstance(function.node, ast.Lambda) else function.node.body
    # Further down, a bare string is more likely a comment, or code that was switched off.
    statements = [
        each for each in body if not isinstance(each, ast.Import | ast.ImportFrom | ast.Global | ast.Nonlocal)
    ]
    for statement in statements[:2]:
        if isinstance(statement, ast.Expr) and (why := _why_no_docstring(statement.value, statement is body[0])):
            yield Loss("description", function.scope.module.span(statement), *why)
            return


def _why_no_docstring(text: ast.expr, is_first: bool) -> tuple[str, str] | None:
    pass_it = "write a plain docstring, or pass the text as `description` where the tool is registered"
    match text:
        case ast.JoinedStr():
            return "an f-string is no docstring", pass_it
        case ast.BinOp(ast.Constant(str())) | ast.Call(ast.Attribute(ast.Constant(str()))):
            return "a computed string is no docstring", pass_it
        case ast.Constant(str()) if not is_first:
            return "a docstring must be the first statement", "move the text to the top of the function"
    return None
