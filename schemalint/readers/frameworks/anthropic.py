"""The tool runner of Anthropic's SDK."""

from __future__ import annotations

from schemalint.model.profile import Profile
from schemalint.python.docstrings import parse_docstring
from schemalint.python.schema.dialect import Dialect
from schemalint.python.values import (
    Call,
    Value,
)
from schemalint.readers.python.definition import given, is_on
from schemalint.readers.python.functions import (
    FunctionTool,
    Style,
    decorator,
)
from schemalint.readers.python.registry import Registry

_STYLE = Style(
    "anthropic",
    Profile(
        target="anthropic",
        validates="schema",
        error_classes=("anthropic.lib.tools.ToolError",),
        has_error_flag=True,
        parameter_text="docstring",
    ),
    Dialect(closed=True),
    parse_docstring,
    no_docstring="",
)


def install(registry: Registry) -> None:
    registry.teach("anthropic.beta_tool anthropic.beta_async_tool", _tool)


def _tool(registry: Registry, call: Call) -> Value:
    def apply(function: Value, call: Call) -> Value:
        tool = FunctionTool(registry, _STYLE, call.site, function)
        tool.set_schema(call.keywords.get("input_schema"))
        tool.strict = is_on(given(call.keywords.get("strict")))
        return tool.override(call.keywords.get("name"), call.keywords.get("description"))

    return decorator(call, apply, "func")
