"""Calls that wrap, bind or run a function."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from schemalint.python.attributes import find_attribute, set_attribute
from schemalint.python.values import UNKNOWN, Call, Const, External, Function, Native, Partial, Value, options

if TYPE_CHECKING:
    from schemalint.python.interpreter import Interpreter


def _binding(kind: str) -> Callable[[Interpreter, Call], Value]:
    def run(interpreter: Interpreter, call: Call) -> Value:
        function = call.argument(0) or UNKNOWN
        for option in options(function):
            if isinstance(option, Function):
                option.binding = kind
        return function

    return run


def _update_wrapper(interpreter: Interpreter, wrapper: Value, wrapped: Value) -> Value:
    inner = wrapped.function if isinstance(wrapped, Partial) and wrapped.is_method else wrapped
    own = list(inner.attributes) if isinstance(inner, Function | Partial) else []
    for name in ("__name__", "__qualname__", "__doc__", "__module__", *own):
        if value := find_attribute(interpreter, wrapped, name):
            set_attribute(interpreter, wrapper, name, value)
    set_attribute(interpreter, wrapper, "__wrapped__", wrapped)
    return wrapper


def _wraps(interpreter: Interpreter, call: Call) -> Value:
    wrapped = call.argument(0, "wrapped") or UNKNOWN
    return Native(lambda applied: _update_wrapper(interpreter, applied.argument(0) or UNKNOWN, wrapped))


def _unwrap(interpreter: Interpreter, call: Call) -> Value:
    function = call.argument(0, "func") or UNKNOWN
    seen = {function}
    while isinstance(function, Function | Partial):
        inner = function.attributes.get("__wrapped__", function)
        if inner in seen:
            break
        seen.add(function := inner)
    return function


def _partial(interpreter: Interpreter, call: Call) -> Value:
    return Partial(call.argument(0) or UNKNOWN, call.arguments[1:], call.keywords)


def _method(interpreter: Interpreter, call: Call) -> Value:
    return Partial(call.argument(0) or UNKNOWN, call.arguments[1:], {}, is_method=True)


def _run_first(interpreter: Interpreter, call: Call) -> Value:
    return interpreter.call(call.argument(0) or UNKNOWN, Call(call.arguments[1:], {}, call.site, call.complete))


def _cached(interpreter: Interpreter, call: Call) -> Value:
    function = call.argument(0)
    if function is None or isinstance(function, Const):
        return Native(lambda applied: _cached(interpreter, applied))
    set_attribute(interpreter, function, "cache_info", UNKNOWN)
    return function


def _cast(interpreter: Interpreter, call: Call) -> Value:
    value = call.argument(1) or UNKNOWN
    is_opaque = value is UNKNOWN or isinstance(value, External)
    typical = interpreter.instance_of(call.argument(0) or UNKNOWN) if is_opaque else UNKNOWN
    return value if typical is UNKNOWN else typical


FUNCTIONS: dict[str, Callable[[Interpreter, Call], Value | None]] = {
    "builtins.staticmethod": _binding("static"),
    "builtins.classmethod": _binding("class"),
    "builtins.property": _binding("property"),
    "functools.cached_property": _binding("property"),
    "functools.wraps": _wraps,
    "functools.update_wrapper": lambda interpreter, call: _update_wrapper(
        interpreter, call.argument(0, "wrapper") or UNKNOWN, call.argument(1, "wrapped") or UNKNOWN
    ),
    "inspect.unwrap": _unwrap,
    "functools.partial": _partial,
    "functools.cache": _cached,
    "functools.lru_cache": _cached,
    "types.MethodType": _method,
    "typing.cast": _cast,
    "anyio.run": _run_first,
    "trio.run": _run_first,
    "asyncio.run": lambda _, call: call.argument(0),
}
