"""Calling the project's functions and classes."""

from __future__ import annotations

import ast
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from schemalint.python.attributes import call_method
from schemalint.python.binding import Binding
from schemalint.python.fields import fill_fields
from schemalint.python.modules import Module
from schemalint.python.operators import equal
from schemalint.python.plain import combine, dict_of
from schemalint.python.scope import Scope
from schemalint.python.values import (
    NONE,
    UNKNOWN,
    Call,
    Class,
    Const,
    Dict,
    External,
    Function,
    Instance,
    Modelled,
    Native,
    OneOf,
    Partial,
    Seq,
    Value,
    one_of,
    options,
)

if TYPE_CHECKING:
    from schemalint.python.interpreter import Interpreter


def call_value(interpreter: Interpreter, callee: Value, call: Call) -> Value:
    if callee is UNKNOWN:
        return UNKNOWN
    if isinstance(callee, External):
        return interpreter.call_external(callee, call)
    if isinstance(callee, Native):
        return callee.run(call)
    if isinstance(callee, Function):
        return _call_or_skip(interpreter, callee, call)
    if isinstance(callee, Partial):
        given = Call(callee.arguments + call.arguments, callee.keywords | call.keywords, call.site, call.complete)
        return call_value(interpreter, callee.function, given)
    if isinstance(callee, Class):
        return interpreter.summaries.call(callee, call, lambda: instantiate(interpreter, callee, call))
    if isinstance(callee, Modelled):
        return callee.call(call)
    if isinstance(callee, OneOf):
        return _call_one_of(interpreter, callee, call)
    if isinstance(callee, Instance) and isinstance(method := callee.cls.find("__call__"), Function):
        return call_value(interpreter, Partial(method, [callee], {}), call)
    return UNKNOWN


def _call_one_of(interpreter: Interpreter, callee: OneOf, call: Call) -> Value:
    """Only one of several functions runs, so each is an arm of its own."""
    if sum(isinstance(option, Function) for option in callee.options) < 2:
        return one_of([call_value(interpreter, option, call) for option in callee.options])
    results: list[Value] = []

    def run(option: Value) -> None:
        results.append(call_value(interpreter, option, call))

    interpreter.undo_log.fork([partial(run, option) for option in callee.options], {})
    return one_of(results)


def _call_or_skip(interpreter: Interpreter, function: Function, call: Call) -> Value:
    """A summary or the budget may answer in the function's place."""
    has_ended = False

    def body() -> Value:
        nonlocal has_ended
        result = _run_function(interpreter, function, call)
        has_ended = True
        return result

    try:
        return interpreter.summaries.call(function, call, lambda: _call_function(interpreter, function, call, body))
    finally:
        if not has_ended:
            interpreter.changes.skip_call(function, call)


def _call_function(interpreter: Interpreter, function: Function, call: Call, body: Callable[[], Value]) -> Value:
    interpreter.touched.add(function.scope.module.path)
    given = [*call.arguments[1 if function.owner and function.binding != "static" else 0 :], *call.keywords.values()]
    return interpreter.budget.run(
        function.node,
        body,
        is_given_code=any(_is_code(option) for value in given if value is not UNKNOWN for option in options(value)),
        is_given_data=any(isinstance(value, (Seq, Dict)) and value.complete for value in given),
    )


def _is_code(value: Value) -> bool:
    """Whether a tool could be made of it or registered with it. A container's first item speaks for the rest."""
    if isinstance(value, (Seq, Dict)):
        items = value.items if isinstance(value, Seq) else (item for _, item in value.entries.values())
        return isinstance(next(iter(items), None), (Function, Partial, Class, Module, Modelled, Instance))
    return isinstance(value, (Function, Partial, Native, Class, Module, Modelled))


def default_of(interpreter: Interpreter, function: Function, default: ast.expr) -> Value:
    return function.defaults.get(default) or interpreter.evaluate(default, function.scope)


def _run_function(interpreter: Interpreter, function: Function, call: Call) -> Value:
    scope = interpreter.frames[function.node] = Scope(function.scope.module, function.scope)
    scope.function, scope.owner, scope.receiver = function.node, function.owner, call.argument(0)
    _bind_arguments(interpreter, function, call, scope)
    if isinstance(function.node, ast.Lambda):
        return interpreter.evaluate(function.node.body, scope)
    if interpreter.execute(function.node.body, scope) is None:
        scope.returned.append(NONE)
    return Seq(list, scope.yielded) if scope.yielded else one_of(scope.returned)


def _bind_arguments(interpreter: Interpreter, function: Function, call: Call, scope: Scope) -> None:
    signature = function.node.args
    binding = Binding(signature, call.arguments, call.keywords)
    for (parameter, default, _), value in binding.named:
        if value is None and default is not None:
            value = default_of(interpreter, function, default)
            # A caller that is out of sight may have given another value.
            value = value if call.complete else one_of([value, UNKNOWN])
        elif value is None and parameter.annotation:
            value = interpreter.instance_of(interpreter.annotation(parameter.annotation, function.scope))
        interpreter.bind(parameter.arg, value or UNKNOWN, scope)
    if signature.vararg:
        interpreter.bind(signature.vararg.arg, Seq(tuple, binding.extra_positional, call.complete), scope)
    if signature.kwarg:
        interpreter.bind(signature.kwarg.arg, dict_of(binding.extra_keywords, call.complete), scope)


def instantiate(interpreter: Interpreter, cls: Class, call: Call) -> Value:
    if cls.members:
        wanted = call.argument(0) or UNKNOWN
        return combine([wanted], lambda value: _member_with(cls, value))
    if cls.inherits("typing.TypedDict"):
        return interpreter.call(External("builtins.dict"), call)
    instance = _allocate(interpreter, cls, call)
    if not call.complete and _leaves_name_open(cls):
        instance.attributes.setdefault("name", UNKNOWN)
    if not cls.find("__init__"):
        initialise_base(interpreter, instance, call)
        return instance
    interpreter.call(interpreter.attribute(instance, "__init__"), call)
    base = cls.external_base
    # Some of the frameworks' base classes need no `super().__init__()`.
    if instance.base is None and base and base.api_name in interpreter.meanings:
        _make_base(interpreter, instance, base, Call([], {}, call.site))
    return instance


def _leaves_name_open(cls: Class) -> bool:
    """Whether its `name` only holds the place for that of a subclass."""
    name = cls.find("name")
    if not isinstance(name, Const):
        return False
    methods = (member.node for member in cls.scope.names.values() if isinstance(member, Function))
    decorators = (each for method in methods for each in getattr(method, "decorator_list", ()))
    return not name.value or any(ast.unparse(each).endswith("abstractmethod") for each in decorators)


def _allocate(interpreter: Interpreter, cls: Class, call: Call) -> Instance:
    """`__new__` may hand out an object that exists already."""
    hook = cls.find("__new__")
    made = interpreter.call(Partial(hook, [cls], {}), call) if hook else UNKNOWN
    return next((option for option in options(made) if isinstance(option, Instance)), None) or cls.new_instance()


def _make_base(interpreter: Interpreter, instance: Instance, base: External, call: Call) -> None:
    made = interpreter.call(base, call)
    if isinstance(made, Modelled):
        made.adopt(instance)
    if not base.name.startswith(("pydantic.", "pydantic_settings.")):
        instance.base = made


def _member_with(enum: Class, value: Value) -> Value:
    return next(
        (member for member in enum.members if member is value or equal(member.attributes["value"], value)), UNKNOWN
    )


def initialise_base(interpreter: Interpreter, instance: Instance, call: Call) -> Value:
    """What a constructor from outside the project does: a library's, or one that a decorator wrote."""
    cls = instance.cls
    if base := cls.external_base:
        _make_base(interpreter, instance, base, call)
    fill_fields(interpreter, instance, call)
    for hook, arguments in (("__post_init__", []), ("model_post_init", [UNKNOWN])):
        if cls.find(hook):
            call_method(interpreter, instance, hook, list(arguments), call.site)
    return NONE
