"""The Claude Agent SDK's in-process MCP servers."""

from __future__ import annotations

from schemalint.model.profile import Profile
from schemalint.python.fields import Field
from schemalint.python.schema.builder import SchemaBuilder
from schemalint.python.schema.dialect import Dialect
from schemalint.python.values import (
    Call,
    Const,
    Dict,
    Native,
    Site,
    Value,
    text_of,
)
from schemalint.readers.python.definition import Definition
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
        validates="schema",
        has_error_flag=True,
        publishes_null=False,
        approval="annotations=ToolAnnotations(destructiveHint=True)",
    ),
    Dialect(
        titles=False, inline=True, annotated_text=True, reads_field=False, null=False, defaults=False, literal="string"
    ),
)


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
    else:
        tool.set_schema(schema, _STYLE.dialect)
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
    builder = SchemaBuilder(tool.registry.interpreter, _STYLE.dialect)
    schema = builder.of_parameters(fields)
    tool.take_schema(schema, {pointer: place._replace(kind="derived") for pointer, place in builder.places.items()})
    tool.profile = tool.profile._replace(generates_schema=True, parameter_text="annotated")
    if not types.complete:
        schema[...] = ...


def _server(registry: Registry, call: Call) -> Value:
    server = Group(registry, call, call.argument(0))
    server.add_each(call.argument(2, "tools"), call.site)
    return server
