"""Text searches that say where tools may be declared, so that other code need not be parsed or followed."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

_WORDS = (
    *(b"tool", b"Tool", b"FastMCP", b"MCPServer", b"_mcp_server", b"_function", b"_plugin", b"Function", b".mount("),
    *(b"parameters", b"_schema", b"Schema", b"_format", b"output_type", b"_structured_"),
)
_SIGN = re.compile(
    rb"""
      ^\s*@[\w.]*(?:\b|_)tools?\b | \.tool(?:_plain)?\( | \b(?:tool|(?:add|register|function|beta|async)_tool)\(
    | (?:Tool|Toolset|Toolkit|FastMCP|MCPServer|FunctionDeclaration)(?:\(|\.from_|\.model_validate)
    | ^\s*class\s.*\(.*(?:Tool|Toolkit|ToolSpec)\b | \b(?:on_)?list_tools\s*[(=] | \b(?:tools|toolsets)\s*=
    | \b(?:add_function|kernel_function|add_plugin|bind_tools|create_tool_from_function|create_sdk_mcp_server)\b
    | (?i:mcp\w*\.mount\(|\.mount\(.*(?:mcp|server|namespace)) | \bimport\b.*\b(?:function_|beta_)?tool\b
    | ["'](?:parameters|input_schema|inputSchema|json_schema|toolSpec)["']\s*: | \b(?:input_schema|inputSchema)\s*=
    | \b(?:response_format|text_format|response_schema|output_type)\s*=\s*[A-Z{] | with_structured_output
    """,
    re.VERBOSE | re.MULTILINE,
)


def lines_with_signs(content: bytes, extra_names: Iterable[bytes] = ()) -> list[int]:
    """The numbers of the lines that may declare or register a tool."""
    starts = {
        start for word in _WORDS for start, end in _lines_with(word, content) if _SIGN.search(content, start, end)
    }
    starts.update(start for name in extra_names for start, _ in _lines_with(name, content))
    return line_numbers(content, starts)


def lines_naming(content: bytes, names: Iterable[bytes]) -> list[int]:
    """The numbers of the lines that use one of these names, other than to define or import it."""
    starts: set[int] = set()
    for name in names:
        if name in content:
            use = re.compile(rb"(?<!def )(?<!class )(?<!import )\b" + re.escape(name) + rb"\b")
            starts.update(start for start, end in _lines_with(name, content) if use.search(content, start, end))
    return line_numbers(content, starts)


def _lines_with(word: bytes, content: bytes) -> Iterator[tuple[int, int]]:
    at = content.find(word)
    while at >= 0:
        end = content.find(b"\n", at)
        end = len(content) if end < 0 else end
        yield content.rfind(b"\n", 0, at) + 1, end
        at = content.find(word, end)


def line_numbers(content: bytes, offsets: Iterable[int]) -> list[int]:
    numbers = []
    line, counted = 1, 0
    for offset in sorted(offsets):
        line += content.count(b"\n", counted, offset)
        counted = offset
        numbers.append(line)
    return numbers
