"""A framework behaves as in the versions that the project allows."""

import pytest

LOW_LEVEL = """
from mcp.server import Server
from mcp.types import Tool
server = Server("desk")
@server.list_tools()
async def listing():
    return [Tool(name="book", inputSchema={"type": "object"})]
@server.call_tool()
async def run(name, arguments): ...
"""
DOCUMENTED = '''
from fastmcp import FastMCP
@FastMCP().tool
def book(room: str):
    """Book a room.

    Args:
        room: Its number.
    """
'''


@pytest.mark.parametrize(
    ("file", "text", "validates"),
    [
        ("pyproject.toml", '[project]\ndependencies = ["mcp[cli]>=1.6.0"]', "nothing"),
        ("pyproject.toml", '[project]\nkeywords = ["mcp"]\ndependencies = ["mcp >=1.10, <2"]', "schema"),
        ("pyproject.toml", '[tool.poetry.dependencies]\nmcp = "^1.9"', "nothing"),
        ("pyproject.toml", '[project]\ndependencies = ["mcp-extras==0.1"]', "schema"),
        ("requirements.txt", "click\r\nmcp==1.9.4\r\n".encode("utf-16"), "nothing"),
        ("requirements.txt", "mcp~=1.12", "schema"),
        ("desk-1.0.dist-info/METADATA", "Requires-Dist: mcp<2,>=1.2", "nothing"),
    ],
)
def test_low_level_validation_is_that_of_the_lowest_version(tools, file, text, validates):
    assert tools({"server.py": LOW_LEVEL, file: text})["book"].profile.validates == validates


@pytest.mark.parametrize(
    ("pin", "parses"), [("fastmcp>=2", True), ("fastmcp>=2,<3", False), ("fastmcp==2.*", False), ("fastmcp~=3.1", True)]
)
def test_docstrings_are_read_as_in_the_newest_version(tools, pin, parses):
    tool = tools({"server.py": DOCUMENTED, "requirements.txt": pin})["book"]

    assert ("description" in tool.input_schema["properties"]["room"]) is parses
    assert ("Args:" in tool.description) is not parses


@pytest.mark.parametrize(
    ("annotation", "in_version_1", "in_version_2"),
    [
        ("dict[str, Any]", "alone", "alone"),
        ("Dict[str, Any]", "wrapped", "alone"),
        ("Annotated[Dict[str, int], 'x']", "wrapped", "alone"),
        ("Dict", "wrapped", "wrapped"),
        ("dict[int, str]", "wrapped", "wrapped"),
        ("Mapping[str, Any]", "wrapped", "wrapped"),
        ("DefaultDict[str, int]", "wrapped", "wrapped"),
        ("Rows", "alone", "alone"),
        ("Pair", None, None),
        ("uuid.UUID", None, None),
    ],
)
def test_results_that_the_mcp_sdk_wraps(tools, annotation, in_version_1, in_version_2):
    """As mcp 1.10.1, 1.12.4, 1.30.0 and 2.4.1 do."""
    found = tools(f"""
        import uuid, pydantic
        from typing import *
        from mcp.server.fastmcp import FastMCP
        from mcp.server.mcpserver import MCPServer
        class Rows(pydantic.RootModel[list[int]]): ...
        class Pair(NamedTuple):
            left: int
        @FastMCP().tool()
        def old() -> {annotation}: ...
        @MCPServer().tool()
        def new() -> {annotation}: ...
    """)
    schemas = [found[name].output_schema for name in ("old", "new")]
    forms = [schema and ("wrapped" if schema.get("required") == ["result"] else "alone") for schema in schemas]

    assert forms == [in_version_1, in_version_2]


GRAPH = "from langchain_core.tools import tool\nfrom langgraph.prebuilt import ToolNode\nToolNode(load())"
PLAIN = "from mcp.server.fastmcp import FastMCP\n@FastMCP().tool()\ndef book(room: str) -> int: ..."


def locked(package, *versions):
    return "".join(f'[[package]]\nname = "{package}"\nversion = "{version}"\n' for version in versions)


@pytest.mark.parametrize(
    ("file", "text", "is_old"),
    [
        ("uv.lock", locked("mcp", "1.9.4"), True),
        ("poetry.lock", locked("mcp", "1.9.4").replace("\n", "\r\n").encode(), True),
        ("pdm.lock", locked("mcp", "1.9.4"), True),
        ("Pipfile.lock", '{"default": {"mcp": {"hashes": ["sha256:00"],\n"version": "==1.9.4"}}}', True),
        ("requirements.txt", "mcp[cli]==1.9.4 \\\n  --hash=sha256:00", True),
        pytest.param("uv.lock", locked("mcp", "1.9.4", "1.12.0"), False, id="the newest of two"),
        pytest.param("uv.lock", locked("mcp", "1.2.0"), False, id="left behind"),
        pytest.param("uv.lock", locked("fastmcp", "1.9.4"), False, id="another package"),
        pytest.param("requirements.txt", "mcp==1.*", False, id="a range"),
    ],
)
def test_a_lock_settles_the_newest_version(tools, file, text, is_old):
    files = {"server.py": PLAIN, "pyproject.toml": '[project]\ndependencies = ["mcp>=1.6"]', file: text}
    assert (tools(files)["book"].output_schema is None) == is_old


@pytest.mark.parametrize(("version", "validates"), [("1.20.0", "schema"), ("1.9.4", "nothing")])
def test_validation_follows_the_lock(tools, version, validates):
    files = {"pyproject.toml": '[project]\ndependencies = ["mcp>=1.6"]', "uv.lock": locked("mcp", version)}
    assert tools({"server.py": LOW_LEVEL, **files})["book"].profile.validates == validates


@pytest.mark.parametrize(
    ("imports", "lock", "is_lost"),
    [
        ("from mcp.server.mcpserver import MCPServer\ntool = MCPServer().tool()", locked("mcp", "2.0.1"), False),
        ("from mcp.server.mcpserver import MCPServer\ntool = MCPServer().tool()", locked("mcp", "2.1.0"), True),
        (GRAPH, locked("langgraph", "0.6.0"), False),
        (GRAPH, locked("langgraph-prebuilt", "1.0.1"), False),
        (GRAPH, locked("langgraph-prebuilt", "1.0.2"), True),
        ("from langchain_core.tools import tool", locked("langgraph", "0.6.0"), True),
    ],
)
def test_older_versions_pass_on_any_message(lint, imports, lock, is_lost):
    source = f"{imports}\n@tool\ndef book(room: str):\n    raise ValueError(f'Room {{room}} is taken')"
    assert bool(lint({"server.py": source, "uv.lock": lock}, select="uninformative-error")) == is_lost
