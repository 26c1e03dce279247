"""The parts of Python and its standard library that start-up code builds tools with."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from schemalint.python.library import containers, files, functions, inspection, records, reflection, strings
from schemalint.python.library.records import class_method
from schemalint.python.library.reflection import namespace
from schemalint.python.values import Call, Dict, External, Function, Instance, Native, Seq, Value

if TYPE_CHECKING:
    from schemalint.python.interpreter import Interpreter

__all__ = ["attribute_of", "class_method", "function_named", "method_of", "namespace", "public_names"]

_FUNCTIONS: dict[str, Callable[[Interpreter, Call], Value | None]] = {
    **containers.FUNCTIONS,
    **files.FUNCTIONS,
    **functions.FUNCTIONS,
    **inspection.FUNCTIONS,
    **records.FUNCTIONS,
    **reflection.FUNCTIONS,
    **strings.FUNCTIONS,
}


def function_named(callee: External) -> Callable[[Interpreter, Call], Value | None] | None:
    """What a call does. A result of None leaves the call external."""
    return files.path_method(callee) if callee.name.startswith(files.PATH) else _FUNCTIONS.get(callee.name)


def attribute_of(value: External, name: str) -> Value | None:
    if value.name.startswith("inspect"):
        return inspection.ATTRIBUTES.get(f"{value.name}.{name}")
    return files.path_attribute(value, name)


def method_of(interpreter: Interpreter, value: Value, name: str) -> Value | None:
    """What Python or a library gives a string, container, function or record."""
    if isinstance(value, Function):
        return inspection.annotations_of(interpreter, value) if name == "__annotations__" else None
    if isinstance(value, Instance):
        return records.record_method(value, name)
    if isinstance(value, reflection.ModuleInfo) and name in value.FIELDS:
        return value.items[value.FIELDS.index(name)]
    if isinstance(value, Seq) and hasattr(value.kind, name):
        return Native(lambda call: containers.sequence_method(interpreter, value, name, call))
    if isinstance(value, Dict) and hasattr(dict, name):
        return Native(lambda call: containers.dict_method(interpreter, value, name, call))
    if not isinstance(value, Seq | Dict) and hasattr(str, name) and not name.startswith("_"):
        return Native(lambda call: strings.string_method(value, name, call))
    return None


def public_names(module: str) -> list[str]:
    if module == "typing":
        import typing

        return [*typing.__all__, "NotRequired", "Required"]
    return {"pydantic": ["BaseModel", "ConfigDict", "Field"], "enum": ["Enum", "IntEnum", "StrEnum"]}.get(module, [])
