"""Tools that are broad on purpose, so that advice to narrow them would only repeat one decision."""

from __future__ import annotations

from collections.abc import Collection

from schemalint.catalog.words import fold, split_words, words
from schemalint.model.tool import Tool

_RUNNING_SINKS = ("shell", "eval", "sql", "argv")


def runs_anything(tool: Tool) -> bool:
    """Whether a sink rule reports that running its argument is the tool's job."""
    return tool.handler is not None and any(
        flow.by_design and flow.kind in _RUNNING_SINKS for flow in tool.handler.sinks
    )


def is_named_as_gateway(tool: Tool) -> bool:
    """Whether it passes on any request, and its name says just that: `call_api`, or `run` for a shell."""
    said = set(split_words(tool.name))
    if said == {"call", "tool"}:
        return True  # As MCP's own method is called.
    is_passing_on = not said.isdisjoint(words("names.passing_on"))
    return is_passing_on and (runs_anything(tool) or not said.isdisjoint(words("names.interfaces")))


def are_http_methods(values: Collection[str]) -> bool:
    """`get` and `delete` alone are as likely to be the tool's own operations."""
    methods = set(map(fold, values))
    return methods <= words("choices.http_methods") and not methods <= {"get", "delete"}


def is_standard_editor(operations: Collection[str]) -> bool:
    """Models are trained on Anthropic's text editor and memory tools, so a copy has to keep their commands."""
    return {"view", "str_replace"}.issubset(operations)
