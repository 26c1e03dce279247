"""The Claude Agent SDK's in-process MCP servers."""

from __future__ import annotations

from schemalint.model.profile import Profile
from schemalint.model.span import Pointer
from schemalint.python.fields import Field
from schemalint.python.schema.plain import BASIC_TYPES, Hint, PlainMapper, Schema, object_schema
from schemalint.python.values import (
    Call,
    Class,
    Const,
    Dict,
    Native,
    Site,
    Value,
    key_of,
    text_of,
)
from schemalint.readers.python.definition import MCP_APPROVAL, Definition
from schemalint.readers.python.functions import (
    Style,
    attach,
    written_tool,
)
from schemalint.readers.python.group import Group
from schemalint.readers.python.registry import Registry

_STYLE = Style(
    "claude-agent-sdk",
    Profile(
        target="mcp",
        client="claude-code",
        validates="schema",
        has_error_flag=True,
        publishes_null=False,
        choices='give the tool a JSON Schema, with `"enum": {}`',
        approval=MCP_APPROVAL,
    ),
)
_TYPES = {**BASIC_TYPES, "list": "array", "dict": "object"}


class _Types(PlainMapper):
    def of_hint(self, hint: Hint, at: Pointer) -> Schema:
        schema: Schema = {"type": _TYPES.get(hint.kind, "string")}
        if hint.kind == "union":
            branches = [self.of_type(member, at) for member in hint.arguments if key_of(member) is not None]
            schema = branches[0] if len(branches) == 1 else {"anyOf": branches}
        elif hint.kind == "list" and hint.arguments:
            schema["items"] = self.of_type(hint.arguments[0], (*at, "items"))
        elif hint.kind == "typed-dict":
            fields = self.fields(hint, at)
            properties = {field.name: self.of_type(field.annotation, inner) for field, inner in fields}
            schema = object_schema(properties, sorted(field.name for field, _ in fields if not field.optional))
        return {**schema, "description": hint.texts[0]} if hint.texts else schema


def install(registry: Registry) -> None:
    for package in ("claude_agent_sdk", "claude_code_sdk"):
        registry.teach(f"{package}.tool", _tool)
        registry.teach(
            f"{package}.SdkMcpTool", lambda registry, call: _define(registry, call.argument(3, "handler"), call)
        )
        registry.teach(f"{package}.create_sdk_mcp_server", _server)


def _tool(registry: Registry, call: Call) -> Value:
    return Native(lambda applied: _define(registry, applied.argument(0), call))


def _define(registry: Registry, function: Value | None, call: Call) -> Definition:
    tool = written_tool(registry, _STYLE, call, call.argument(0, "name"), call.argument(1, "description"))
    schema = call.argument(2, "input_schema")
    if isinstance(schema, Dict) and not (text_of(schema.get("type")) and schema.get("properties")):
        _set_shorthand(tool, schema, call.site)
    elif isinstance(schema, Class):
        _set_class(tool, schema)
    else:
        tool.set_schema(schema)
    tool.set_annotations(call.keywords.get("annotations"))
    attach(tool, function, "mapping")
    return tool


def _set_shorthand(tool: Definition, types: Dict, site: Site) -> None:
    """`{"name": type}`, in which every key is required."""
    fields = [
        Field(name, kind, None, (key.site if isinstance(key, Const) else None) or site)
        for key, kind in types.entries.values()
        if (name := text_of(key))
    ]
    builder = _Types(tool.registry.interpreter)
    schema = builder.of_parameters(fields, {})
    tool.take_schema(schema, {pointer: place._replace(kind="derived") for pointer, place in builder.places.items()})
    tool.profile = tool.profile._replace(generates_schema=True, parameter_text="annotated")
    if not types.complete:
        schema[...] = ...


def _set_class(tool: Definition, cls: Class) -> None:
    """Any class but a `TypedDict` gives no parameters at all."""
    mapper = _Types(tool.registry.interpreter)
    with mapper.interpreter.tracking() as files:
        schema = mapper.of_type(cls, ()) if cls.inherits("typing.TypedDict") else object_schema({}, [])
    tool.take_schema(schema, mapper.places)
    tool.dependencies |= files
    tool.profile = tool.profile._replace(generates_schema=True, parameter_text="annotated")


def _server(registry: Registry, call: Call) -> Value:
    server = Group(registry, call, call.argument(0))
    server.add_each(call.argument(2, "tools"), call.site)
    return server
