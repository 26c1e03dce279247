"""A low-level server has one function for all its tools, and each finding must blame the right one."""

import textwrap

import pytest

SERVER = """
import enum, os
from mcp.server import Server
from mcp.types import Tool
server = Server("desk")
class Name(str, enum.Enum):
    PING = "ping"
    ECHO = "echo"
SCHEMA = {"type": "object", "properties": {"host": {"type": "string"}}}
def ping(arguments): os.system("ping " + arguments["host"])
def echo(arguments): return arguments["host"]
@server.list_tools()
async def list_tools():
    return [Tool(name=name.value, inputSchema=SCHEMA) for name in Name]
@server.call_tool()
async def call_tool(name, arguments):
"""


@pytest.mark.parametrize(
    "body",
    [
        pytest.param("if name == 'echo':\n    echo(arguments)\nelif name == 'ping':\n    ping(arguments)", id="elif"),
        pytest.param("if name != Name.PING:\n    return echo(arguments)\nping(arguments)", id="early-return"),
        pytest.param("match name:\n    case Name.ECHO: echo(arguments)\n    case _: ping(arguments)", id="match"),
        pytest.param("{'ping': ping, 'echo': echo}[name](arguments)", id="dictionary"),
        pytest.param("handler = {'ping': ping, 'echo': echo}.get(name)\nhandler(arguments)", id="dictionary-get"),
    ],
)
def test_ties_each_tool_to_its_branch(lint, body):
    [finding] = lint(SERVER + textwrap.indent(body, "    "), select="shell-injection")

    assert finding.tools == ("ping",)
