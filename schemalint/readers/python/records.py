"""A project's own records of tools, such as `ToolSpec(name=..., description=..., handler=...)`."""

from __future__ import annotations

import ast
from collections.abc import Collection
from typing import TYPE_CHECKING

from schemalint.python.data import GeneratedSchema, place_of
from schemalint.python.entry import Entry
from schemalint.python.fields import Field, record_kind
from schemalint.python.hints import classes
from schemalint.python.index import FunctionNode
from schemalint.python.operators import entries_of, truth
from schemalint.python.plain import dict_of
from schemalint.python.schema.walking import properties_of
from schemalint.python.signatures import callable_in, signature_of, written_function
from schemalint.python.values import UNKNOWN, Class, Const, Dict, External, Instance, Seq, Site, Value, options, text_of
from schemalint.readers.frameworks.in_house import STYLE
from schemalint.readers.python.definition import Definition, given
from schemalint.readers.python.functions import FunctionTool, attach
from schemalint.readers.python.handlers import TAKES_ALL
from schemalint.readers.python.signs import FUNCTION_FIELDS

if TYPE_CHECKING:
    from schemalint.readers.python.registry import Registry

_SCHEMA_FIELDS = (
    *("parameters", "input_schema", "inputSchema", "parameters_schema", "params_schema", "args_schema", "schema"),
    *("json_schema", "params", "args_model", "params_model", "input_model", "arguments", "args", "inputs"),
)
_FURTHER_TEXTS = ("instructions", "long_description", "usage", "prompt")
_KEYWORDS = ("description", "enum", "default", "items", "minimum", "maximum", "pattern")
_TYPES = {"str": "string", "int": "integer", "float": "number", "bool": "boolean", "list": "array", "dict": "object"}


def read_records(registry: Registry, class_names: Collection[str]) -> None:
    """What a framework or a request's dictionary makes of a record is nearer to what is sent, and goes first."""
    names = {tool.name for tool in registry.definitions}
    served = {it.node for tool in registry.definitions if tool.entry and (it := written_function(tool.entry.function))}
    # A call of the tool has a name and parameters too.
    sent = {text_of(written.get("name")) for written in registry.literals.candidates if written.get("description")}
    for record in _records(registry, class_names):
        name, function = _stated(record, "name"), _stated(record, *FUNCTION_FIELDS)
        code = written_function(callable_in(function) or UNKNOWN)
        if not (isinstance(name, Const) and text_of(name) and function and code):
            continue
        if name.value in names or code.node in served:
            continue
        tool = _define(registry, record, name, function, name.site or Site(code.scope.module, code.node))
        if name.value in sent:
            registry.definitions.remove(tool)
            registry.named_code.setdefault(name.value, []).extend((tool.span.path, it) for it in [tool.entry] if it)


def _records(registry: Registry, class_names: Collection[str]) -> list[Instance]:
    """One that another tool's record lists is a part of that tool, such as a helper for the code that it runs."""
    found = [
        record
        for cls in registry.interpreter.classes
        if any(isinstance(base, Class) and base.node.name in class_names for base in cls.mro)
        and (record_kind(cls) or not cls.external_base)
        for record in cls.instances
    ]
    held = (option for record in found for value in record.attributes.values() for option in options(value))
    parts = {option for value in held if isinstance(value, Seq) for item in value.items for option in options(item)}
    return [record for record in found if record not in parts]


def builds_record(function: FunctionNode, class_names: Collection[str]) -> bool:
    """Whether it puts a function that it is given into a record, as a registry's `register` does."""
    taken = {each.arg for each in (*function.args.args, *function.args.kwonlyargs)}.intersection(FUNCTION_FIELDS)
    calls = (node for node in ast.walk(function) if isinstance(node, ast.Call))
    making = (call for call in calls if ast.unparse(call.func).rpartition(".")[2] in class_names)
    return bool(taken) and any(getattr(node, "id", None) in taken for call in making for node in ast.walk(call))


def _stated(record: Instance, *fields: str) -> Value | None:
    """The first of these that it has a value for."""
    return next(filter(given, (record.attributes.get(start + field) for field in fields for start in ("", "_"))), None)


def _define(registry: Registry, record: Instance, name: Const, function: Value, site: Site) -> Definition:
    interpreter = registry.interpreter
    interpreter.touched = {base.scope.module.path for base in record.cls.mro if isinstance(base, Class)}
    schema = _stated(record, *_SCHEMA_FIELDS)
    signature = signature_of(interpreter, callable_in(function) or UNKNOWN)
    fields = signature.parameters if signature else []
    if schema is None and not _whole_argument(registry, fields, ()):
        tool: Definition = FunctionTool(registry, STYLE, site, function)
    else:
        tool = Definition(registry, STYLE.framework, STYLE.profile, site)
        tool.span = place_of(site).span
        tool.set_schema(converted := schema and _as_schema(schema, record))
        if converted is not schema:
            # Fixes would write JSON Schema into records that are none.
            tool.places = {pointer: place._replace(kind="derived") for pointer, place in tool.places.items()}
        attach(tool, function, "keywords")
        if tool.entry and (whole := _whole_argument(registry, fields, properties_of(tool.schema))):
            is_model = any(isinstance(it, Class) and record_kind(it) for it in _classes_of(registry, whole))
            tool.entry = Entry(tool.entry.function, "model" if is_model else "args", keyword=whole.name)
    tool.set_name(name)
    tool.set_description(_stated(record, "description", "desc"))
    if (further := _stated(record, *_FURTHER_TEXTS)) and truth(further) is not False:
        # Which of its texts the model is sent is not plain to see.
        tool.uncertain.add("description")
    tool.dependencies |= interpreter.touched
    return tool


def _classes_of(registry: Registry, field: Field) -> list[Value]:
    return classes(registry.interpreter, field.annotation or UNKNOWN)


def _whole_argument(registry: Registry, fields: list[Field], names: Collection[str]) -> Field | None:
    """The parameter that takes all the arguments at once, unless the function takes them one by one."""
    # A lone `payload` cannot take several arguments by name, even if one of them is called that too.
    is_lone = len(fields) == 1 < len(names) and fields[0].name in TAKES_ALL
    if not is_lone and any(field.name in names for field in fields):
        return None
    named = [field for field in fields if field.name in (*TAKES_ALL, "kwargs")]
    for field in (*named, *(fields if names else ())):
        for kind in _classes_of(registry, field):
            if isinstance(kind, External) and kind.name.lower().endswith(("dict", "mapping")):
                return field
            if isinstance(kind, Class) and record_kind(kind) and (field in named or set(names) <= _field_names(kind)):
                return field
    return next((field for field in named if not field.annotation or field.annotation is UNKNOWN), None)


def _field_names(model: Class) -> set[str]:
    return {name for base in model.mro if isinstance(base, Class) for name in base.scope.annotations}


def _as_schema(written: Value, record: Instance) -> Value:
    """A JSON Schema or a model as it is. A list or a table of parameters becomes the properties of an object."""
    if isinstance(written, Class | GeneratedSchema) or not isinstance(written, Dict | Seq):
        return written
    if isinstance(written, Dict):
        if written.get("properties") or text_of(written.get("type")) == "object":
            return written
        entries, complete = entries_of(written)
    else:
        entries, complete = [(_parts(item).get("name", UNKNOWN), item) for item in written.items], written.complete
    properties, required = Dict(complete, written.site), Seq(list, [], complete)
    for name, parameter in entries:
        parts = _parts(parameter)
        properties.put(name, _property(name, parts))
        is_required = truth(parts.get("required", UNKNOWN))
        required.items += [name] if is_required else []
        required.complete &= is_required is not None
    return dict_of(
        {"type": Const("object"), "properties": properties, "required": _stated(record, "required") or required}
    )


def _parts(parameter: Value) -> dict[str, Value]:
    if isinstance(parameter, Dict):
        return {str(key): value for key, (_, value) in parameter.entries.items()}
    return parameter.attributes if isinstance(parameter, Instance) else {}


def _property(name: Value, parts: dict[str, Value]) -> Value:
    kind = parts.get("type") or parts.get("param_type") or parts.get("type_")
    if kind is None:
        return UNKNOWN
    kind = kind.attributes["value"] if isinstance(kind, Instance) and kind.is_member else kind
    spelt = kind.name.removeprefix("builtins.") if isinstance(kind, External) else text_of(kind) or ""
    spelt = _TYPES.get(spelt, spelt)
    schema = dict_of({key: value for key in _KEYWORDS if (value := given(parts.get(key)))})
    schema.put(Const("type"), Const(spelt) if spelt in _TYPES.values() else UNKNOWN)
    # The project's own code may well give an array its items.
    schema.complete = spelt not in ("array", "object") or "items" in parts
    schema.site = name.site if isinstance(name, Const) else None
    return schema
