"""The MCP triggers of Azure Functions. The host writes each schema from a list of properties."""

from __future__ import annotations

import json
import textwrap
from functools import partial
from typing import Any

from schemalint.model.profile import Profile
from schemalint.model.span import Pointer
from schemalint.python.data import to_data
from schemalint.python.docstrings import Docstring
from schemalint.python.fields import Field
from schemalint.python.hints import is_written_with_bar, postpones_annotations
from schemalint.python.plain import from_plain
from schemalint.python.schema.plain import BASIC_TYPES, Hint, PlainMapper, Schema, object_schema
from schemalint.python.schema.walking import properties_of
from schemalint.python.signatures import written_function
from schemalint.python.values import UNKNOWN, Call, External, Function, Native, Value, key_of, text_of
from schemalint.readers.python.definition import Definition, given, is_off, is_on
from schemalint.readers.python.functions import (
    FunctionTool,
    Registrar,
    Style,
    as_written,
    attach,
    function_of,
    written_tool,
)
from schemalint.readers.python.group import Group
from schemalint.readers.python.registry import Registry

_TYPES = {**BASIC_TYPES, "object": "object"}


class _Mapper(PlainMapper):
    """It knows `Optional`, `list` and the plain types, written as such. Anything else is a string."""

    def _hint(self, field: Field) -> tuple[Hint, bool]:
        hint = self.hint(field.annotation)
        written = getattr(field.site.node, "annotation", None)
        is_text = postpones_annotations(field.site.module) or isinstance(getattr(written, "value", None), str)
        if is_text or hint.metadata or is_written_with_bar(hint.value):
            return self.hint(None), False
        present = [each for each in hint.arguments if key_of(each) is not None]
        is_optional = hint.kind == "union" and len(present) < len(hint.arguments)
        return self.hint(present[0]) if is_optional else hint, is_optional

    def of_parameter(self, field: Field, at: Pointer) -> Schema:
        hint = self._hint(field)[0]
        is_array = hint.kind == "list" and bool(hint.arguments)
        kind = self.hint(hint.arguments[0]).kind if is_array else hint.kind
        return _property(_TYPES.get(kind, "string"), is_array, "")

    def is_required(self, field: Field, schema: Schema) -> bool:
        return field.default is None and not self._hint(field)[1]


_STYLE = Style(
    "azure-functions",
    Profile(
        target="mcp",
        exceptions="withheld",
        publishes_null=False,
        parameter_text="schema",
        choices='give it `"enumValues": {}` in the properties of an `mcp_tool_trigger`',
    ),
    read_docstring=lambda text: Docstring(textwrap.dedent(text).strip(), {}, {}),
    no_docstring="",
    injected=frozenset(("azure.MCPToolContext",)),
    variadic=as_written,
    mapper=_Mapper,
)


def _property(kind: Any, is_array: bool, description: Any, choices: Any = None) -> Schema:
    schema = {"type": kind, **({"enum": choices} if choices else {})}
    return {**({"type": "array", "items": schema} if is_array else schema), "description": description}


def _schema_of(written: Value | None) -> Schema:
    """From the JSON text of a list of properties, whose keys the host reads in any case."""
    try:
        listed = json.loads(text_of(written) or "") if given(written) else []
        entries = [{key.lower(): value for key, value in entry.items()} for entry in listed]
        properties = {
            entry["propertyname"]: _property(
                entry.get("propertytype"),
                entry.get("isarray") is True,
                entry.get("description") or "",
                entry.get("enumvalues"),
            )
            for entry in entries
        }
    except (ValueError, TypeError, AttributeError, KeyError, RecursionError):
        return {"type": "object", ...: ...}
    return object_schema(properties, [entry["propertyname"] for entry in entries if entry.get("isrequired") is True])


def install(registry: Registry) -> None:
    if any(b"mcp_tool" in content or b"mcpToolTrigger" in content for content in registry.contents.values()):
        registry.teach("azure.FunctionApp azure.Blueprint azure.DFApp", App)


class App(Group):
    has_stdio = False

    def __init__(self, registry: Registry, call: Call) -> None:
        super().__init__(registry, call)
        self.introduce(None)
        self._bindings: dict[Function | None, set[object]] = {}
        self._stated: dict[Function | None, list[Call]] = {}

    def attribute(self, name: str) -> Value:
        is_binding = name.endswith(("_input", "_output", "_binding", "_client_input"))
        return Native(self._binding) if is_binding else super().attribute(name)

    def _binding(self, call: Call) -> Value:
        """The host fills the parameter that it names."""

        def apply(applied: Call) -> Value:
            function = applied.argument(0) or UNKNOWN
            name = text_of(call.argument(0, "arg_name", "client_name"))
            self._bindings.setdefault(written_function(function), set()).add(name)
            return function

        return Native(apply)

    def do_register_functions(self, call: Call) -> None:
        self.mount(call.argument(0, "function_container"), "")

    do_register_blueprint = do_register_functions

    def do_mcp_tool_property(self, call: Call) -> Value:
        def apply(applied: Call) -> Value:
            decorated = applied.argument(0) or UNKNOWN
            # Above `mcp_tool`, it comes too late.
            if function := written_function(decorated):
                self._stated.setdefault(function, []).append(call)
            return decorated

        return Native(apply)

    def do_mcp_tool(self, call: Call) -> Value:
        def apply(applied: Call) -> Value:
            function = function_of(applied.argument(0) or UNKNOWN)
            tool = FunctionTool(self.registry, _STYLE, call.site, function)
            tool.hide(self._bindings.get(written_function(function), set()))
            for stated in self._stated.get(written_function(function), ()):
                _restate(tool, stated)
            return self.add(tool)

        return Registrar(apply)

    def do_mcp_tool_trigger(self, call: Call) -> Value:
        return Registrar(partial(self._add_trigger, call))

    def do_generic_trigger(self, call: Call) -> Value:
        if text_of(call.argument(1, "type")) != "mcpToolTrigger":
            return UNKNOWN
        return self.do_mcp_tool_trigger(call._replace(arguments=call.arguments[:1]))

    def _add_trigger(self, call: Call, applied: Call) -> Definition:
        name, description = call.argument(1, "tool_name", "toolName"), call.argument(2, "description")
        tool = written_tool(self.registry, _STYLE, call, name, description)
        properties = call.argument(3, "tool_properties", "toolProperties")
        tool.set_schema(from_plain(_schema_of(properties)))
        attach(tool, function_of(applied.argument(0) or UNKNOWN), "envelope")
        tool.entry = tool.entry and tool.entry._replace(keyword=text_of(call.argument(0, "arg_name")) or "context")
        return self.add(tool)


def _restate(tool: FunctionTool, stated: Call) -> None:
    """`mcp_tool_property`, whose own defaults make a parameter required and no array."""
    name = text_of(stated.argument(0, "arg_name"))
    if old := properties_of(tool.schema).get(name):
        kind, text = given(stated.argument(2, "property_type")), given(stated.argument(1, "description"))
        named = kind.name.rpartition(".")[2].lower() if isinstance(kind, External) else ...
        new = ("string" if named == "datetime" else named) if kind else old.get("items", old).get("type", ...)
        is_array = is_on(stated.argument(4, "as_array"))
        tool.schema["properties"][name] = _property(new, is_array, to_data(text) if text else "")
        others = [each for each in tool.schema.get("required", ()) if each != name]
        tool.schema["required"] = others if is_off(stated.argument(3, "is_required")) else [*others, name]
