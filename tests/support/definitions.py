"""Short ways to write MCP tool lists for the tests of rules that read definitions."""

import json
import textwrap

SOUND_DESCRIPTION = "Works on the shop's live books, and takes a second or two."


def string(description=None, **keywords):
    return {"type": "string", **({"description": description} if description else {}), **keywords}


def tool(name, description=SOUND_DESCRIPTION, /, **properties):
    """A tool that requires every property that has no default."""
    required = [key for key, schema in properties.items() if "default" not in schema]
    schema = {"type": "object", "properties": properties, "required": required}
    return {"name": name, "description": description, "inputSchema": schema}


def tool_list(*tools):
    return {"tools.json": json.dumps({"tools": tools}, indent=2)}


def server(*functions):
    """A FastMCP server with each of these function definitions as a tool."""
    head = 'from mcp.server.fastmcp import FastMCP\n\nmcp = FastMCP("shop")\n'
    return head + "".join(f"\n\n@mcp.tool()\n{textwrap.dedent(function).strip()}\n" for function in functions)


def severities(findings):
    return [finding.severity for finding in findings]
