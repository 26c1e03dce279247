"""Hugging Face's smolagents."""

from __future__ import annotations

import json
import re
from typing import Any

from schemalint.model.profile import Profile
from schemalint.python.docstrings import Docstring
from schemalint.python.plain import dict_of
from schemalint.python.schema.dialect import Dialect
from schemalint.python.values import (
    UNKNOWN,
    Call,
    Const,
    Value,
)
from schemalint.readers.python.classes import Subclassed, ToolBase
from schemalint.readers.python.definition import Definition
from schemalint.readers.python.functions import (
    FunctionTool,
    Style,
    as_docstring_parser,
)
from schemalint.readers.python.group import Group
from schemalint.readers.python.registry import Registry

_CHOICES = re.compile(r"\(choices:\s*(.*?)\)\s*$", re.IGNORECASE)


def _on_single_lines(text: str) -> Docstring:
    parsed = as_docstring_parser(text)
    return parsed._replace(parameters={name: " ".join(each.split()) for name, each in parsed.parameters.items()})


_STYLE = Style(
    "smolagents",
    Profile(validates="types", exceptions="text", parameter_text="docstring", publishes_null=False),
    Dialect(titles=False, inline=True, reads_field=False, null=False, defaults=False),
    _on_single_lines,
)


def install(registry: Registry) -> None:
    registry.teach("smolagents.tool", _tool)
    registry.teach_class("smolagents.Tool", lambda registry, call: ToolBase(registry, call, _subclass))
    registry.teach("smolagents.CodeAgent smolagents.ToolCallingAgent", _agent)


def _tool(registry: Registry, call: Call) -> Value:
    tool = FunctionTool(registry, _STYLE, call.site, call.argument(0, "tool_function"))
    for name, schema in tool.schema.get("properties", {}).items():
        if name not in tool.schema.get("required", ()):
            schema["nullable"] = True
        if choices := _CHOICES.search(schema.get("description", "")):
            schema["description"] = schema["description"][: choices.start()].strip()
            schema["enum"] = _parsed_choices(choices[1])
    return tool


def _parsed_choices(text: str) -> Any:
    try:
        return json.loads(text)
    except ValueError:
        return ...


def _subclass(subclassed: Subclassed) -> Definition | None:
    tool = subclassed.tool(_STYLE, "forward")
    if tool is None:
        return None
    tool.set_schema(dict_of({"type": Const("object"), "properties": subclassed.setting("inputs") or UNKNOWN}))
    if isinstance(inputs := tool.schema["properties"], dict):
        described = {name: each for name, each in inputs.items() if isinstance(each, dict)}
        tool.schema["required"] = [name for name, each in described.items() if not each.get("nullable")]
        for each in described.values():
            if each.get("type") == "any":
                each["type"] = "string"
    return tool


def _agent(registry: Registry, call: Call) -> Value:
    agent = Group(registry, call)
    agent.add_each(call.argument(0, "tools"), call.site)
    return agent
