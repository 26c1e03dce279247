"""What classes inherit from `type`, `Enum` and pydantic, and the calls that make such classes."""

from __future__ import annotations

import ast
from collections.abc import Callable
from typing import TYPE_CHECKING

from schemalint.python.data import GeneratedSchema
from schemalint.python.definitions import complete_class
from schemalint.python.fields import record_kind
from schemalint.python.library.reflection import namespace
from schemalint.python.operators import entries_of, iterate
from schemalint.python.plain import dict_of
from schemalint.python.schema.builder import SchemaBuilder
from schemalint.python.schema.dialect import Dialect
from schemalint.python.scope import Scope
from schemalint.python.values import (
    UNKNOWN,
    Call,
    Class,
    Const,
    Dict,
    External,
    Instance,
    Native,
    Seq,
    Value,
    one_of,
    options,
    text_of,
)

if TYPE_CHECKING:
    from schemalint.python.interpreter import Interpreter


def class_method(interpreter: Interpreter, cls: Class, name: str) -> Value | None:
    if name == "__subclasses__":
        return Native(lambda call: Seq(list, list(cls.subclasses)))
    if name == "__mro__":
        return Seq(tuple, list(cls.mro))
    if name == "__dict__":
        return namespace(interpreter, cls)
    if name == "__members__":
        return dict_of({text_of(member.attributes["name"]) or "": member for member in cls.members})
    if name in ("model_json_schema", "schema") and record_kind(cls) == "model":
        return Native(lambda call: _json_schema(interpreter, cls))
    return None


def record_method(record: Instance, name: str) -> Value | None:
    """What pydantic models and named tuples have."""
    if name in ("model_copy", "_replace") and record_kind(record.cls):
        return Native(lambda call: _copy(record, call.keywords.get("update") or dict_of(call.keywords)))
    if name in ("model_dump", "_asdict") and record_kind(record.cls):
        return Native(lambda call: UNKNOWN if call.keywords else dict_of(record.attributes))
    return None


def _copy(record: Value, changes: Value) -> Value:
    if not isinstance(record, Instance):
        return UNKNOWN
    copy = Instance(record.cls)
    entries, complete = entries_of(changes)
    kept = {name: value if complete else one_of([value, UNKNOWN]) for name, value in record.attributes.items()}
    copy.attributes = kept | {name: value for key, value in entries if (name := text_of(key))}
    copy.base = record.base
    return copy


def _replace(interpreter: Interpreter, call: Call) -> Value:
    changes = dict_of(call.keywords, call.complete)
    return one_of(_copy(record, changes) for record in options(call.argument(0) or UNKNOWN))


def _json_schema(interpreter: Interpreter, model: Value | None) -> Value:
    if not isinstance(model, Class) or not record_kind(model):
        return UNKNOWN
    builder = SchemaBuilder(interpreter, Dialect())
    return GeneratedSchema(model, builder.of_class(model), builder.places)


def _type_adapter(interpreter: Interpreter, call: Call) -> Value:
    adapter = External("pydantic.TypeAdapter()", arguments=call.arguments, site=call.site)
    adapter.attributes["json_schema"] = Native(lambda _: _json_schema(interpreter, call.argument(0)))
    return adapter


def _new_class(call: Call, base: Value) -> Class:
    """An empty class, placed at the call that makes it."""
    name = text_of(call.argument(0)) or "Model"
    node = ast.copy_location(ast.parse("class _: ...").body[0], call.site.node)
    assert isinstance(node, ast.ClassDef)
    node.name = name
    return Class(node, Scope(call.site.module, call.site.module.scope, is_class=True), [base])


def _declare(cls: Class, name: str, annotation: Value) -> None:
    """Add a field whose annotation is a value already, by way of a name that only the class sees."""
    outer = cls.scope.parent = Scope(cls.scope.module, cls.scope.parent)
    outer.names[f"type of {name}"] = annotation
    node = ast.AnnAssign(ast.Name(name), ast.Name(f"type of {name}"), None, 1)
    cls.scope.annotations[name] = node
    for part in (node.target, node.annotation):
        ast.copy_location(part, cls.node)


def _create_model(interpreter: Interpreter, call: Call) -> Value:
    cls = _new_class(call, call.keywords.get("__base__", External("pydantic.BaseModel")))
    cls.bases += [] if call.complete else [UNKNOWN]
    for name, definition in call.keywords.items():
        if name.startswith("__"):
            cls.scope.names["model_config" if name == "__config__" else name] = definition
        elif isinstance(definition, Seq) and len(definition.items) == 2:
            _declare(cls, name, definition.items[0])
            cls.scope.names[name] = definition.items[1]
        else:
            _declare(cls, name, definition)
    return complete_class(cls)


def _typed_dict(interpreter: Interpreter, call: Call) -> Value:
    cls = _new_class(call, External("typing.TypedDict"))
    cls.keywords = call.keywords
    entries, complete = entries_of(call.argument(1) or UNKNOWN)
    for key, annotation in entries:
        _declare(cls, text_of(key) or "", annotation)
    return complete_class(cls) if complete else UNKNOWN


def _named_tuple(interpreter: Interpreter, call: Call) -> Value:
    cls = _new_class(call, External("typing.NamedTuple"))
    items, complete = iterate(_split(call.argument(1, "field_names") or UNKNOWN))
    for name in items:
        _declare(cls, text_of(name) or "", External("typing.Any"))
    return complete_class(cls) if complete and "defaults" not in call.keywords else UNKNOWN


def _split(names: Value) -> Value:
    """Names may be given as one string."""
    listed = text_of(names)
    return Seq(list, [Const(name) for name in listed.replace(",", " ").split()]) if listed else names


def _enumeration(base: str) -> Callable[[Interpreter, Call], Value]:
    def run(interpreter: Interpreter, call: Call) -> Value:
        cls, given = _new_class(call, External(base)), _split(call.argument(1, "names") or UNKNOWN)
        items, complete = iterate(given)
        are_pairs = isinstance(given, Dict) or any(isinstance(item, Seq) for item in items)
        entries = entries_of(given)[0] if are_pairs else [(item, External("enum.auto()")) for item in items]
        cls.scope.names.update({text_of(name) or "": value for name, value in entries})
        return complete_class(cls) if complete and "" not in cls.scope.names else UNKNOWN

    return run


FUNCTIONS: dict[str, Callable[[Interpreter, Call], Value | None]] = {
    "collections.namedtuple": _named_tuple,
    "dataclasses.replace": _replace,
    "dataclasses.asdict": lambda interpreter, call: namespace(interpreter, call.argument(0) or UNKNOWN),
    "pydantic.TypeAdapter": _type_adapter,
    "pydantic.create_model": _create_model,
    "typing.TypedDict": _typed_dict,
    **{name: _enumeration(name) for name in ("enum.Enum", "enum.StrEnum", "enum.IntEnum")},
}
