"""Which value each parameter of a function gets in a call."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from schemalint.flow.frames.frame import FlowFrame
from schemalint.flow.values.containers import element, entry, is_exact, mapping, sequence, values
from schemalint.flow.values.data import UNKNOWN_VALUE, Arguments, Closure, ExternalName, FlowValue, Object, constant
from schemalint.flow.values.merging import join, join_all
from schemalint.flow.values.taint import ARGUMENTS
from schemalint.python.binding import Binding
from schemalint.python.values import NONE, UNKNOWN, Function


def typed(data: FlowValue, declared: FlowValue) -> FlowValue:
    """A value of unknown type, given the one that its annotation declares."""
    if declared is UNKNOWN_VALUE or declared.is_opaque or data.constants:
        return data
    if data.taints and not declared.refs:
        return data
    known = data.but(refs=tuple(ref for ref in data.refs if ref is not UNKNOWN and ref is not NONE))
    return join(known, declared).but(when_true=data.when_true, when_false=data.when_false, is_default=False)


def bound_arguments(frame: FlowFrame, function: Function | Closure, arguments: Arguments) -> dict[str, FlowValue]:
    signature = function.node.args
    binding = Binding(signature, arguments.positional, arguments.keywords)
    resolver = frame.walker.resolver
    bound: dict[str, FlowValue] = {}
    for (parameter, default, position), data in binding.named:
        if data is None:
            data = join_all(_omitted(frame, function, arguments, parameter, default, position is not None))
        if parameter.annotation and _is_untyped(data):
            data = typed(data, resolver.annotated(parameter.annotation, function.scope))
        bound[parameter.arg] = data
    if signature.vararg:
        bound[signature.vararg.arg] = sequence(binding.extra_positional, arguments.more)
    if signature.kwarg:
        unnamed, more = binding.extra_keywords, arguments.more_keywords
        bound[signature.kwarg.arg] = mapping(unnamed, element(more), values(more)) if more else mapping(unnamed)
    return bound


def _is_untyped(data: FlowValue) -> bool:
    """What a framework's context hands out has a foreign name that says nothing of its type."""
    for ref in data.refs:
        if type(ref) is ExternalName and "()." in ref.name and ("Context" in ref.name or ref.name.endswith("[]")):
            return True
    return data.is_opaque


def _omitted(
    frame: FlowFrame,
    function: Function | Closure,
    arguments: Arguments,
    parameter: ast.arg,
    default: ast.expr | None,
    is_positional: bool,
) -> Iterator[FlowValue]:
    if is_positional:
        yield from arguments.more
    walker, scope = frame.walker, function.scope
    if (more := arguments.more_keywords) and not is_exact(more):
        declared = walker.resolver.annotated(parameter.annotation, scope) if parameter.annotation else UNKNOWN_VALUE
        if not more.keys or (default and not declared.texts and any(type(it) is Object for it in declared.refs)):
            # The schema's own keys have been bound by name, and JSON holds no object of the project's classes.
            more = more.but(taints=tuple(taint for taint in more.taints if taint.origin != (ARGUMENTS,)))
        yield entry(more, constant(parameter.arg))
    if isinstance(default, ast.Constant):
        yield constant(default.value)
    elif default is not None:
        yield walker.resolver.cached((default, scope), lambda: walker.evaluate_apart(default, scope, {}))
