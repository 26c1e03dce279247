"""Builds one schema from annotations, as pydantic does unless the dialect says otherwise."""

from __future__ import annotations

import ast
import copy
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from schemalint.model.span import Place, Pointer
from schemalint.model.tool import NOTHING
from schemalint.python.data import Places, place_of, to_data
from schemalint.python.docstrings import dedent
from schemalint.python.fields import Field, fields_of, is_field_call, record_kind
from schemalint.python.hints import resolve, union_members, unwrap
from schemalint.python.schema.config import alias_of, config_of, field_docstring
from schemalint.python.schema.constraints import apply_options, options_in
from schemalint.python.schema.dialect import Dialect
from schemalint.python.schema.scalars import CONSTRAINED, CONTAINERS, JSON_TYPES, SCALARS
from schemalint.python.values import UNKNOWN, Class, Const, External, Instance, Seq, Text, Value, key_of, text_of

if TYPE_CHECKING:
    from schemalint.python.interpreter import Interpreter

Schema = dict[Any, Any]
MAX_SUBSCHEMAS = 20_000
MAX_POINTER_LENGTH = 120


class SchemaBuilder:
    def __init__(self, interpreter: Interpreter, dialect: Dialect) -> None:
        self.interpreter = interpreter
        self.dialect = dialect
        self.places: Places = {}
        self._definitions: dict[str, Schema] = {}
        self._names: dict[object, str] = {}
        self._open: list[object] = []
        self._type_arguments: dict[object, Value] = {}
        self._remaining = MAX_SUBSCHEMAS

    def of_parameters(self, parameters: list[Field], documented: Mapping[str, str] = NOTHING) -> Schema:
        schema = self._object(parameters, (), documented)
        if self.dialect.closed:
            schema["additionalProperties"] = False
        return self._with_definitions(schema)

    def of_class(self, cls: Class) -> Schema:
        self._open.append(_identity(cls))
        return self._with_definitions(self._class(cls, ()))

    def of_annotation(self, annotation: Value) -> Schema:
        return self._with_definitions(self._type(annotation, ()))

    def _with_definitions(self, schema: Schema) -> Schema:
        return {"$defs": self._definitions, **schema} if self._definitions else schema

    # Objects

    def _object(self, fields: list[Field], at: Pointer, documented: Mapping[str, str] = NOTHING) -> Schema:
        properties: Schema = {}
        required = []
        for field in fields:
            kind, metadata = unwrap(self.interpreter, field.annotation or External("typing.Any"))
            if any(isinstance(item, External) and item.api_name.startswith("pydantic.SkipJson") for item in metadata):
                continue
            options = self._options(field, metadata, documented.get(field.name))
            name = alias_of(self.interpreter, field, options)
            properties[name] = self._property(field, kind, options, (*at, "properties", name))
            default = options.get("default")
            has_default = "default_factory" in options or (default and key_of(default) is not ...)
            if not (has_default or field.optional):
                required.append(name)
        return {"type": "object", "properties": properties, **({"required": required} if required else {})}

    def _options(self, field: Field, metadata: list[Value], documented: str | None) -> dict[str, Value]:
        is_parameter = field.owner is None
        declared = [field.default] if field.default and is_field_call(field.default) else []
        options = options_in(metadata + declared)
        if is_parameter and not self.dialect.reads_field:
            options = {"default_factory": UNKNOWN} if declared else {}
        if field.default and not declared:
            options["default"] = field.default
        texts = [item for item in metadata if isinstance(item, Text) or text_of(item) is not None]
        if texts and self.dialect.annotated_text and (is_parameter or not self.dialect.reads_field):
            options.setdefault("description", texts[0])
        if documented and (self.dialect.docstring_wins or "description" not in options):
            options["description"] = Const(documented)
        if is_parameter and self.dialect.undescribed:
            options.setdefault("description", Const(self.dialect.undescribed.format(field.name)))
        if text := field_docstring(self.interpreter, field):
            options.setdefault("description", Const(dedent(text)))
        return options

    def _property(self, field: Field, kind: Value, options: dict[str, Value], at: Pointer) -> Schema:
        module, node = field.site
        is_parameter = isinstance(node, ast.arg)
        span = module.name_span(node) if isinstance(node, ast.arg) else module.span(node)
        self.places[at] = Place("parameter" if is_parameter else "field", span)
        untyped = field.annotation is None and self.dialect.untyped
        schema: Schema = {"type": untyped} if untyped else self._type(kind, at)
        if self.dialect.titles and not any("$ref" in part for part in (schema, *schema.get("anyOf", ())[:1])):
            schema.setdefault("title", str(at[-1]).title().replace("_", " ").strip())
        self._apply(schema, options, at)
        default = options.get("default")
        if default and key_of(default) is not ... and self.dialect.defaults:
            schema["default"] = self._default(default)
        return schema

    def _apply(self, schema: Schema, options: dict[str, Value], at: Pointer) -> None:
        apply_options(schema, options)
        description = options.get("description")
        if isinstance(description, Const) and description.site:
            self.places[(*at, "description")] = place_of(description.site)

    def _default(self, value: Value) -> Any:
        if isinstance(value, Instance) and not value.is_member and record_kind(value.cls):
            return {name: to_data(item) for name, item in value.attributes.items()}
        return to_data(value)

    def _class(self, cls: Class, at: Pointer) -> Schema:
        self.interpreter.touched.add(cls.scope.module.path)
        self.places.setdefault(at, Place("derived", cls.scope.module.name_span(cls.node)))
        outer = self._type_arguments
        self._type_arguments = _type_arguments(cls)
        schema = _enumeration(list(cls.members)) if cls.members else self._record(cls, at)
        self._type_arguments = outer
        if self.dialect.titles:
            schema["title"] = cls.node.name
        if text := text_of(self.interpreter.attribute(cls, "__doc__")):
            schema["description"] = dedent(text)
        return schema

    def _record(self, cls: Class, at: Pointer) -> Schema:
        fields = fields_of(self.interpreter, cls)
        if any(isinstance(base, External) and base.api_name == "pydantic.RootModel" for base in cls.mro):
            given = [base.arguments[0] for base in cls.bases if isinstance(base, External) and base.arguments]
            return self._type((given or [field.annotation or UNKNOWN for field in fields] or [UNKNOWN])[0], at)
        if record_kind(cls) == "named-tuple":
            return self._tuple([field.annotation or UNKNOWN for field in fields], at)
        schema = self._object(fields, at)
        config = config_of(self.interpreter, cls)
        if (extra := text_of(config.get("extra"))) in ("forbid", "allow"):
            schema["additionalProperties"] = extra == "allow"
        apply_options(schema, {name: config[name] for name in ("json_schema_extra",) if name in config})
        if _has_unseen_fields(cls):
            schema[...] = ...
        return schema

    # Types

    def _type(self, annotation: Value, at: Pointer) -> Schema:
        self._remaining -= 1
        if self._remaining < 0 or len(at) > MAX_POINTER_LENGTH:
            return {...: ...}
        kind, metadata = unwrap(self.interpreter, annotation)
        schema = self._bare_type(kind, at)
        if metadata and self.dialect.reads_field:
            self._apply(schema, options_in(metadata), at)
        return schema

    def _bare_type(self, kind: Value, at: Pointer) -> Schema:
        if isinstance(kind, Const) and kind.value is None:
            return {"type": "null"}
        if isinstance(kind, Class):
            if kind.members or record_kind(kind):
                return self._named(kind, at)
            base = kind.external_base
            return self._bare_type(base, at) if base and base.name.startswith("builtins.") else {...: ...}
        if not isinstance(kind, External):
            return {...: ...}
        if members := union_members(kind):
            return self._union(members, at)
        name = kind.api_name
        if name in SCALARS:
            return copy.deepcopy(SCALARS[name]) if "anyOf" in SCALARS[name] else dict(SCALARS[name])
        if name == "typing.Literal[]":
            return self._literal(kind.arguments)
        if container := CONTAINERS.get(name.removesuffix("[]")):
            return self._container(container, kind.arguments, at)
        if name in CONSTRAINED:
            schema = self._bare_type(External(CONSTRAINED[name], arguments=kind.arguments), at)
            apply_options(schema, kind.keywords)
            return schema
        if name == "typing.TypeVar()":
            given = self._type_arguments.get(text_of(kind.arguments[0]) if kind.arguments else None)
            is_free = given is None or (isinstance(given, External) and given.name == kind.name)
            return self._type(kind.keywords.get("bound", External("typing.Any")) if is_free else given or UNKNOWN, at)
        return self._named(kind, at) if name.startswith("typing.TypeAliasType()") else {...: ...}

    def _named(self, kind: Class | External, at: Pointer) -> Schema:
        """A class or a `type` alias, which may be defined once and referred to."""
        identity = _identity(kind)
        if self.dialect.inline and identity not in self._open:
            self._open.append(identity)
            schema = self._definition(kind, at)
            self._open.pop()
            return schema
        if identity not in self._names:
            plain_name = _name_of(kind)
            name = plain_name if plain_name not in self._definitions else f"{plain_name}{len(self._definitions)}"
            self._names[identity] = name
            self._definitions[name] = {}
            self._definitions[name] = self._definition(kind, ("$defs", name))
        return {"$ref": f"#/$defs/{self._names[identity]}"}

    def _definition(self, kind: Class | External, at: Pointer) -> Schema:
        if isinstance(kind, Class):
            return self._class(kind, at)
        alias = kind.parent if kind.name.endswith("[]") and kind.parent else kind
        parameters = getattr(alias.site.node, "type_params", ()) if alias.site else ()
        outer = self._type_arguments
        self._type_arguments = {item.name: given for item, given in zip(parameters, kind.arguments, strict=False)}
        schema = self._type(resolve(self.interpreter, alias.arguments[-1] if alias.arguments else UNKNOWN), at)
        self._type_arguments = outer
        return schema

    def _union(self, members: list[Value], at: Pointer) -> Schema:
        present = [member for member in members if key_of(member) is not None and not _is_skipped(member)]
        has_null = self.dialect.null and any(key_of(member) is None for member in members)
        if len(present) == 1 and not has_null:
            return self._type(present[0], at)
        branches: list[Schema] = []
        for member in present:
            schema = self._type(member, (*at, "anyOf", len(branches)))
            branches += [
                part for part in (schema["anyOf"] if [*schema] == ["anyOf"] else [schema]) if part not in branches
            ]
        if has_null and {"type": "null"} not in branches:
            branches.append({"type": "null"})
        schema = {"anyOf": branches} if len(branches) > 1 else branches[0] if branches else {"type": "null"}
        return {**schema, ...: ...} if any(... in branch for branch in branches) else schema

    def _literal(self, arguments: list[Value]) -> Schema:
        if self.dialect.literal != "enum":
            return {"type": self.dialect.literal}
        values: list[Value] = []
        for argument in arguments:
            is_nested = isinstance(argument, External) and argument.name == "typing.Literal[]"
            values += argument.arguments if is_nested and isinstance(argument, External) else [argument]
        schema = _enumeration(values)
        if len(values) == 1 and schema["enum"] != [...]:
            schema["const"] = schema.pop("enum")[0]
        return schema

    def _container(self, container: str, arguments: list[Value], at: Pointer) -> Schema:
        if container == "object":
            values = self._type(arguments[-1], (*at, "additionalProperties")) if arguments else {}
            return {"type": "object", "additionalProperties": values or True}
        if container == "tuple" and arguments and key_of(arguments[-1]) is not ...:
            return self._tuple(arguments, at)
        schema: Schema = {"type": "array", "items": self._type(arguments[0], (*at, "items")) if arguments else {}}
        return {**schema, "uniqueItems": True} if container == "set" else schema

    def _tuple(self, members: list[Value], at: Pointer) -> Schema:
        items = [self._type(member, (*at, "prefixItems", index)) for index, member in enumerate(members)]
        return {"type": "array", "prefixItems": items, "minItems": len(items), "maxItems": len(items)}


def _enumeration(members: list[Value]) -> Schema:
    values = to_data(Seq(list, members))
    types = {JSON_TYPES.get(type(value)) for value in values}
    return {"enum": values, **({"type": types.pop()} if len(types) == 1 and None not in types else {})}


def _is_skipped(member: Value) -> bool:
    return isinstance(member, External) and member.api_name == "pydantic.SkipJsonSchema[]"


def _has_unseen_fields(cls: Class) -> bool:
    """A base class from another library may bring fields of its own."""
    bases = [base for ancestor in cls.mro if isinstance(ancestor, Class) for base in ancestor.bases]
    known = ("pydantic", "typing.", "abc.", "builtins.", "sqlmodel.")
    return any(base is UNKNOWN or (isinstance(base, External) and not base.name.startswith(known)) for base in bases)


def _identity(kind: Class | External) -> object:
    if isinstance(kind, Class):
        return (key_of(kind), *map(_describe, kind.type_arguments))
    return (kind.parent, *map(_describe, kind.arguments)) if kind.name.endswith("[]") else kind


def _describe(kind: Value) -> str:
    return _name_of(kind) if isinstance(kind, Class | External) else ""


def _name_of(kind: Class | External) -> str:
    if isinstance(kind, Class):
        name, arguments = kind.node.name, kind.type_arguments
    elif kind.name.endswith("[]") and kind.parent:
        name, arguments = _name_of(kind.parent), kind.arguments
    else:
        name, arguments = (text_of(kind.arguments[0]) if kind.arguments else None) or kind.name.rpartition(".")[2], []
    return f"{name}_{'_'.join(map(_describe, arguments))}_" if arguments else name


def _type_arguments(cls: Class) -> dict[object, Value]:
    """What each type variable stands for, in the class and in its generic bases."""
    names: list[object] = [item.name for item in getattr(cls.node, "type_params", ())]
    found: dict[object, Value] = {}
    for base in cls.bases:
        if isinstance(base, Class):
            found |= _type_arguments(base)
        given = base.type_arguments if isinstance(base, Class) else base.arguments if isinstance(base, External) else []
        variables = (item for item in given if isinstance(item, External) and item.name == "typing.TypeVar()")
        names += [text_of(variable.arguments[0]) for variable in variables if variable.arguments]
    return found | dict(zip(dict.fromkeys(names), cls.type_arguments, strict=False))
