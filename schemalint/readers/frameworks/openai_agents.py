"""The OpenAI Agents SDK."""

from __future__ import annotations

from schemalint.model.profile import Profile
from schemalint.python.schema.dialect import Dialect
from schemalint.python.schema.strict import make_strict
from schemalint.python.values import (
    Call,
    External,
    Value,
)
from schemalint.readers.python.definition import Definition, given, is_off, is_on
from schemalint.readers.python.functions import (
    FunctionTool,
    Style,
    as_griffe,
    attach,
    decorator,
    raw,
    written_tool,
)
from schemalint.readers.python.group import Group
from schemalint.readers.python.outputs import notice_output
from schemalint.readers.python.registry import Registry

_STYLE = Style(
    "openai-agents",
    Profile(
        target="openai",
        validates="schema",
        exceptions="withheld",
        parameter_text="docstring",
        approval="needs_approval=True",
    ),
    Dialect(annotated_text=True, docstring_wins=True),
    as_griffe,
    no_docstring="",
    injected=frozenset(("agents.RunContextWrapper", "agents.ToolContext")),
)


def install(registry: Registry) -> None:
    registry.teach("agents.function_tool agents.tool", _function_tool)
    registry.teach("agents.FunctionTool", _written)
    registry.teach("agents.Agent agents.RealtimeAgent", _agent)


def _function_tool(registry: Registry, call: Call) -> Value:
    def apply(function: Value, call: Call) -> Value:
        style = _STYLE
        if is_off(call.keywords.get("use_docstring_info")):
            style = style._replace(read_docstring=lambda text: raw(""))
        tool = FunctionTool(registry, style, call.site, function)
        tool.override(call.keywords.get("name_override"), call.keywords.get("description_override"))
        if on_failure := call.keywords.get("failure_error_function"):
            tool.profile = tool.profile._replace(exceptions="flagged" if given(on_failure) else "fatal")
        return _finished(tool, call, "strict_mode")

    return decorator(call, apply, "func")


def _written(registry: Registry, call: Call) -> Value:
    style = _STYLE._replace(profile=_STYLE.profile._replace(validates="nothing", exceptions="fatal"))
    tool = written_tool(registry, style, call, call.argument(0, "name"), call.argument(1, "description"))
    tool.set_schema(call.argument(2, "params_json_schema"))
    attach(tool, call.argument(3, "on_invoke_tool"), "json")
    return _finished(tool, call, "strict_json_schema")


def _finished(tool: Definition, call: Call, strict_keyword: str) -> Definition:
    tool.needs_approval = is_on(call.keywords.get("needs_approval"))
    tool.strict = not is_off(call.keywords.get(strict_keyword))
    if tool.strict:
        make_strict(tool.schema)
    return tool


def _agent(registry: Registry, call: Call) -> Value:
    agent = Agent(registry, call, call.argument(0))
    agent.add_each(call.keywords.get("tools"), call.site)
    notice_output(registry, "agents", call)
    return agent


class Agent(Group):
    def do_as_tool(self, call: Call) -> Value:
        """The SDK writes this tool's schema, and no code of the project is behind it."""
        return External("agents.Agent().as_tool()")
