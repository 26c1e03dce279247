"""Whether a server is there for the project's own agent."""

from __future__ import annotations

import os
import re

from schemalint.readers.python.serving.programs import Program

_CONNECTS = re.compile(
    rb"\b(?:(?:stdio|sse|streamable_?http)_client|MultiServerMCPClient|(?:MCP|Mcp)Tool[sS]et"
    rb"|MCPServer(?:Stdio|Sse|SSE|Streamable\w+)|MCP(?:Stdio|StreamableHTTP)Tool)\("
)
_CONNECTING = (b"_client(", b"MCPClient(", b"MCPTool", b"McpTool", b"MCPServerS", b"MCPSt")
_FLAG = re.compile(rb"\.(?:isError|is_error)\b")
_SHOWCASE = re.compile(r"(?i)example|sample|demo|test|script|bench|eval|docs")


def has_own_client(server_path: str, program: Program) -> bool:
    """A client that only shows or tries the server does not count: the real ones are then other people's."""
    folder = os.path.dirname(server_path)
    clients = (os.path.relpath(path, folder) for path in program.files_with(_CONNECTS, _CONNECTING))
    is_used = any(not _SHOWCASE.search(path) for path in clients)
    return is_used and not program.files_with(_FLAG, (b".isError", b".is_error"))
