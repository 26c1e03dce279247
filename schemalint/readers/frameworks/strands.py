"""Strands Agents."""

from __future__ import annotations

import re

from schemalint.model.profile import Profile
from schemalint.python.docstrings import Docstring, dedent
from schemalint.python.schema.dialect import Dialect
from schemalint.python.values import (
    Call,
    Dict,
    Value,
    text_of,
)
from schemalint.readers.python.definition import is_on
from schemalint.readers.python.functions import (
    FunctionTool,
    Style,
    as_docstring_parser,
    decorator,
)
from schemalint.readers.python.group import Group
from schemalint.readers.python.registry import Registry

_ARGUMENTS_TITLE = re.compile(r"(?:args|arguments|parameters|params?):", re.IGNORECASE)
_LATER_TITLE = re.compile(
    r"(?:returns?|yields?|raises?|except(?:ions)?|examples?|notes?|see also|seealso|ref\w*):", re.I
)


def _without_arguments(text: str) -> Docstring:
    kept = []
    in_arguments = False
    for line in dedent(text).split("\n"):
        if _ARGUMENTS_TITLE.match(line.strip()):
            in_arguments = True
        elif _LATER_TITLE.match(line.strip()):
            in_arguments = False
        if not in_arguments:
            kept.append(line)
    return as_docstring_parser(text)._replace(summary="\n".join(kept).strip())


_STYLE = Style(
    "strands",
    Profile(validates="schema", has_error_flag=True, parameter_text="docstring", publishes_null=False),
    Dialect(titles=False, annotated_text=True, null=False, undescribed="Parameter {}"),
    _without_arguments,
    injected=frozenset(("agent",)),
)


def install(registry: Registry) -> None:
    registry.teach("strands.tool", _tool)
    registry.teach("strands.Agent", _agent)


def _tool(registry: Registry, call: Call) -> Value:
    def apply(function: Value, call: Call) -> Value:
        tool = FunctionTool(registry, _STYLE, call.site, function)
        if is_on(context := call.keywords.get("context")):
            tool.hide({text_of(context) or "tool_context"})
        tool.description = tool.description or tool.name
        schema = call.keywords.get("inputSchema")
        tool.set_schema((schema.get("json") if isinstance(schema, Dict) else None) or schema)
        return tool.override(call.keywords.get("name"), call.keywords.get("description"))

    return decorator(call, apply, "func")


def _agent(registry: Registry, call: Call) -> Value:
    agent = Group(registry, call)
    agent.add_each(call.keywords.get("tools"), call.site)
    return agent
