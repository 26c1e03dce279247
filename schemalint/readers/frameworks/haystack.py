"""Haystack."""

from __future__ import annotations

import re

from schemalint.model.profile import Profile
from schemalint.python.operators import entries_of
from schemalint.python.schema.dialect import Dialect
from schemalint.python.values import (
    UNKNOWN,
    Call,
    External,
    Instance,
    Value,
    text_of,
)
from schemalint.readers.python.functions import (
    FunctionTool,
    Style,
    as_written,
    attach,
    decorator,
    written_tool,
)
from schemalint.readers.python.group import Group
from schemalint.readers.python.registry import Registry

_STYLE = Style(
    "haystack",
    Profile(has_error_flag=True, parameter_text="annotated"),
    Dialect(titles=False, annotated_text=True, precedence=("text", "field")),
    no_docstring="",
    injected=frozenset(("haystack.State", "typing.Callable", "collections.Callable")),
    variadic=as_written,
)


def install(registry: Registry) -> None:
    registry.teach("haystack.tool haystack.create_tool_from_function", _from_function)
    registry.teach("haystack.Tool", _written)
    registry.teach("haystack.ComponentTool", _from_component)
    registry.teach("haystack.Agent haystack.Toolset haystack.ToolInvoker", _agent)


def _from_function(registry: Registry, call: Call) -> Value:
    def apply(function: Value, call: Call) -> Value:
        tool = FunctionTool(registry, _STYLE, call.site, function)
        tool.hide({text_of(name) for _, name in entries_of(call.keywords.get("inputs_from_state", UNKNOWN))[0]})
        return tool.override(call.argument(0, "name"), call.argument(1, "description"))

    return decorator(call, apply, "function")


def _written(registry: Registry, call: Call) -> Value:
    tool = written_tool(registry, _STYLE, call, call.argument(0, "name"), call.argument(1, "description"))
    tool.set_schema(call.argument(2, "parameters"))
    attach(tool, call.argument(3, "function", "async_function"), "keywords")
    return tool


def _from_component(registry: Registry, call: Call) -> Value:
    """The schema comes from the component's input sockets, which its constructor may change."""
    component = call.argument(0, "component")
    if not isinstance(component, Instance):
        return External("haystack.ComponentTool()")
    tool = FunctionTool(registry, _STYLE, call.site, registry.interpreter.attribute(component, "run"))
    tool.name = re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", component.cls.node.name).lower()
    tool.description = tool.name
    tool.set_description(registry.interpreter.attribute(component, "__doc__"))
    tool.schema[...] = ...
    tool.set_schema(call.argument(3, "parameters"))
    return tool.override(call.argument(1, "name"), call.argument(2, "description"))


def _agent(registry: Registry, call: Call) -> Value:
    agent = Group(registry, call)
    agent.add_each(call.argument(0, "tools"), call.site)
    return agent
