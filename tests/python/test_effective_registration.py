"""What a model is shown is decided by the registration that takes effect."""

import pytest

SDK = 'import os\nfrom mcp.server.fastmcp import FastMCP\nmcp = FastMCP("port")\n'


@pytest.mark.parametrize(
    ("line", "count"),
    [('"""Goes under `@mcp.tool()`."""', 0), ("# As in mcp.add_tool(function).", 0), ("find().add_tool(function)", 1)],
)
def test_only_the_code_of_a_decorator_says_that_it_registers(lint, line, count):
    source = f"""{SDK}
def threaded(function):
    {line}
    return function
@threaded
def _tie(boat): ...
@mcp.tool()
def moor(boat: str): ...
"""

    assert len(lint(source, "unresolved-tool")) == count


@pytest.mark.parametrize(
    ("use", "descriptions"),
    [
        ("mcp.add_tool(tool.fn)", ["Moor a boat."]),
        ("mcp.tool()(tool.fn)", ["Moor a boat."]),
        ("mcp.add_tool(tool)", ["Short."]),
        ("mcp.add_tool(tool.fn)\nmcp.add_tool(tool)", ["Moor a boat.", "Short."]),
        ("print(tool.fn)", ["Short."]),
    ],
)
def test_a_function_that_is_taken_out_of_its_tool(tools, use, descriptions):
    source = f"""
from fastmcp import FastMCP
from fastmcp.tools import Tool
mcp = FastMCP("port")
def moor(boat: str):
    "Moor a boat."
tool = Tool.from_function(moor, name="tie", description="Short.")
{use}
"""

    assert sorted(tool.description for tool in tools(source).values()) == descriptions


@pytest.mark.parametrize(
    ("schema", "further"),
    [
        ('{"properties": {"side": {"type": "string", "enum": ["port", "starboard"]}}}', []),
        ('{"properties": {"side": {"enum": load()}}}', []),
        ("load()", []),
        ('{"properties": {"boat": {"enum": ["ark"]}}}', ["free-string-enum"]),
    ],
)
def test_what_a_refused_schema_declares_is_not_missing(lint, schema, further):
    source = f"""{SDK}
@mcp.tool(input_schema={schema})
def moor(boat: str, side: str):
    "Moor a boat."
    if side not in ("port", "starboard"):
        raise ValueError("No such side.")
    os.system("tie " + boat)
"""

    findings = lint(source, "handler-mismatch,free-string-enum,shell-injection")

    assert sorted(each.rule for each in findings) == [*further, "handler-mismatch", "shell-injection"]


def test_a_refused_schema_does_not_clash_with_an_optional_parameter(lint):
    schema = {"properties": {"side": {"type": "string", "enum": ["port", "starboard"]}}}
    source = f"{SDK}@mcp.tool(input_schema={schema})\ndef moor(side: str | None = None): ..."

    assert lint(source, "invalid-schema") == []
