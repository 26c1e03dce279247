"""Google's Agent Development Kit."""

from __future__ import annotations

from schemalint.model.profile import Profile
from schemalint.python.signatures import callable_in
from schemalint.python.values import (
    Call,
    Site,
    Value,
)
from schemalint.readers.frameworks.agents import OpenAgent
from schemalint.readers.python.definition import Definition, given, is_on
from schemalint.readers.python.functions import (
    FunctionTool,
    Style,
    dedented,
)
from schemalint.readers.python.outputs import notice_output
from schemalint.readers.python.registry import Registry

_STYLE = Style(
    "google-adk",
    Profile(
        target="gemini-json-schema",
        exceptions="fatal",
        parameter_text="field",
        approval="FunctionTool(..., require_confirmation=True)",
    ),
    read_docstring=dedented,
    inherits_docstring=True,
    injected=frozenset(("google.ToolContext", "google.Context", "tool_context", "input_stream")),
)


def install(registry: Registry) -> None:
    registry.teach("google.Agent google.LlmAgent", _agent)
    registry.teach("google.FunctionTool google.LongRunningFunctionTool", _function_tool)


def _function_tool(registry: Registry, call: Call) -> Value:
    tool = FunctionTool(registry, _STYLE, call.site, call.argument(0, "func"))
    tool.needs_approval = is_on(call.keywords.get("require_confirmation"))
    return tool


class Agent(OpenAgent):
    def convert(self, function: Value, site: Site) -> Definition | None:
        return FunctionTool(self.registry, _STYLE, site, function) if callable_in(function) else None

    def add(self, definition: Definition) -> Definition:
        if given(self.options.get("on_tool_error_callback")):
            definition.profile = definition.profile._replace(exceptions="text")
        return super().add(definition)


def _agent(registry: Registry, call: Call) -> Value:
    agent = Agent(registry, call, call.keywords.get("tools"))
    notice_output(registry, "google", call)
    return agent
