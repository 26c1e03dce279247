"""The output of `tools`: each tool as the model sees it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from schemalint.model.span import Problem
from schemalint.model.tool import Tool
from schemalint.reports.display import relative
from schemalint.reports.serialise import FORMAT_VERSION, dump, problem_objects


def render_tools(format: str, tools: Sequence[Tool], problems: Sequence[Problem], *, colour: bool = False) -> str:
    listed = [{**definition(tool), **_origin(tool)} for tool in tools]
    return dump({"version": FORMAT_VERSION, "tools": listed, "problems": problem_objects(problems)})


def definition(tool: Tool) -> dict[str, Any]:
    """The tool as an entry of an MCP `tools/list` result."""
    parts = {
        "name": tool.name,
        "description": tool.description,
        "inputSchema": tool.input_schema,
        "outputSchema": tool.output_schema,
        "annotations": dict(tool.annotations) or None,
    }
    return {key: value for key, value in parts.items() if value is not None}


def _origin(tool: Tool) -> dict[str, Any]:
    return {
        "framework": tool.framework,
        "path": relative(tool.span.path),
        "line": tool.span.line,
        "unresolved": tool.unresolved,
    }
