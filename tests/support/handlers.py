"""Sources of small servers, for tests of what a handler does."""

import json
import textwrap

PRELUDE = """\
import json, logging, os, shutil, smtplib, sqlite3, subprocess, traceback
from pathlib import Path
import httpx, requests, stripe
from mcp.server.fastmcp import Context, FastMCP
from mcp.server.fastmcp.exceptions import ToolError
from mcp.types import CallToolResult, TextContent
import vendor

mcp = FastMCP("shop")
db = sqlite3.connect("shop.db")
"""


def server(body, signature="key: str", name="handle_order", helpers="", decorator="mcp.tool()", doc="Handle it."):
    """A server with one tool."""
    lines = textwrap.indent(textwrap.dedent(body).strip("\n"), "    ")
    return f"{PRELUDE}{textwrap.dedent(helpers)}\n@{decorator}\nasync def {name}({signature}):\n    {doc!r}\n{lines}\n"


def listed(name, description="Does its job.", properties=None, **more):
    """A `tools/list` file with one tool."""
    schema = {"type": "object", "properties": properties or {}}
    return {
        "tools.json": json.dumps({"tools": [{"name": name, "description": description, "inputSchema": schema, **more}]})
    }


def severities(findings):
    return [finding.severity for finding in findings]
