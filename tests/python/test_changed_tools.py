"""Code that changes a tool after the framework has made it."""

import pytest

import schemalint

LOW_LEVEL = """
import os
from mcp.server import Server
from mcp.types import Tool, ToolAnnotations
server = Server("hotel")
TOOLS = [
    Tool(name="book", description="Book a room.", inputSchema={"type": "object", "properties": {"room": {}}}),
    Tool(name="rooms", description="List rooms.", inputSchema={}, annotations=ToolAnnotations(readOnlyHint=True)),
]
@server.list_tools()
async def listed():
    return [change(tool) for tool in TOOLS]
"""
HIGH_LEVEL = """
from mcp.server.fastmcp import FastMCP
mcp = FastMCP("hotel")
@mcp.tool()
def book(room: str, token: str = ""): "Book a room."
@mcp.tool()
def reset(): "Start again."
"""


def test_a_copy_with_changes_takes_the_place_of_its_original(tools):
    found = tools(
        LOW_LEVEL
        + """
def change(tool):
    if tool.annotations is None:
        hints = ToolAnnotations(destructiveHint=True)
        return tool.model_copy(update={"name": "hotel_" + tool.name, "annotations": hints})
    return tool
"""
    )

    assert found["hotel_book"].annotations == {"destructiveHint": True}
    assert found["hotel_book"].unresolved == ()
    assert list(found) == ["hotel_book", "rooms"]


def test_a_schema_is_changed_in_place(tools):
    found = tools(
        LOW_LEVEL
        + """
def change(tool):
    tool.inputSchema.setdefault("properties", {})["hotel"] = {"type": "string"}
    return tool
"""
    )

    assert list(found["book"].input_schema["properties"]) == ["room", "hotel"]
    assert found["rooms"].input_schema["properties"] == {"hotel": {"type": "string"}}


def test_a_description_that_only_some_configurations_set_is_unresolved(tools):
    found = tools(
        LOW_LEVEL
        + """
def change(tool):
    if os.getenv("BRIEF"):
        tool.description = "See the manual."
    return tool
"""
    )

    assert found["book"].unresolved == ("description",)


@pytest.mark.parametrize(
    "reached",
    [
        "mcp._tool_manager._tools.values()",
        "mcp._tool_manager.list_tools()",
        "[mcp._tool_manager.get_tool('book')]",
        "[mcp._tool_manager._tools['book']]",
    ],
)
def test_tools_are_changed_through_the_tool_manager(tools, reached):
    change = "tool.description += ' Be brief.'; tool.parameters['properties'].pop('token', None)"

    book = tools(f"{HIGH_LEVEL}for tool in {reached}:\n    {change}\n")["book"]

    assert book.description == "Book a room. Be brief."
    assert list(book.input_schema["properties"]) == ["room"]
    assert book.unresolved == ()


def test_a_tool_is_removed_through_the_tool_manager(tools):
    assert list(tools(HIGH_LEVEL + "mcp._tool_manager._tools.pop('reset')")) == ["book"]


@pytest.mark.parametrize("source", ["tool.parameters", "tool.fn"])
def test_a_schema_that_a_library_reworks_is_shown_as_unresolved(tools, source):
    change = f"import slim\nfor tool in mcp._tool_manager.list_tools():\n    tool.parameters = slim.cut({source})"

    book = tools(HIGH_LEVEL + change)["book"]

    assert list(book.input_schema["properties"]) == ["room", "token"]
    assert book.unresolved == ("inputSchema",)


def test_a_cache_whose_keys_are_partly_unknown_does_not_mix_up_schemas(tools):
    found = tools(
        LOW_LEVEL
        + """
CACHE = {}
def change(tool):
    key = (tool.name, os.getenv("DETAIL"))
    schema = CACHE.get(key)
    if schema is None:
        schema = CACHE[key] = {"type": "object", "properties": {tool.name + "_id": {}}}
    return Tool(name=tool.name, inputSchema=schema)
"""
    )

    assert list(found["rooms"].input_schema["properties"]) == ["rooms_id"]


def test_an_optional_tool_is_changed_as_surely_as_it_exists(tools):
    optional = """
import os
if os.getenv("SPA"):
    @mcp.tool()
    def massage(minutes: int = 30): "Book a massage."
    del mcp._tool_manager.get_tool("massage").parameters["properties"]["minutes"]["default"]
"""

    massage = tools(HIGH_LEVEL + optional)["massage"]

    assert "default" not in massage.input_schema["properties"]["minutes"]
    assert massage.unresolved == ()


def test_a_keyword_that_only_some_configurations_remove_is_unresolved(tools):
    change = """
import os
token = mcp._tool_manager.get_tool("book").parameters["properties"]["token"]
if os.getenv("BRIEF"):
    del token["default"]
"""

    assert tools(HIGH_LEVEL + change)["book"].unresolved == ("inputSchema/properties/token/default",)


def test_a_model_that_rewrites_its_own_schema_is_unresolved(tools):
    model = """
from pydantic import BaseModel
class Guest(BaseModel):
    age: int
    @classmethod
    def __get_pydantic_json_schema__(cls, core, handler): ...
@mcp.tool()
def greet(guest: Guest): "Greet a guest."
"""

    assert tools(HIGH_LEVEL + model)["greet"].unresolved == ("inputSchema/$defs/Guest",)


TRANSFORMED = """
import os, slim
from fastmcp import FastMCP
from fastmcp.server.transforms import Transform
mcp = FastMCP("hotel")
@mcp.tool
def book(room: str): "Book a room."
class Own(Transform):
    async def list_tools(self, tools):
        return {listing}
if {condition}:
    mcp.add_transform(Own())
"""
NOTED = "[tool.model_copy(update={'description': tool.description + ' Ask first.'}) for tool in tools]"


@pytest.mark.parametrize(
    ("listing", "condition", "description", "unresolved"),
    [
        ("[tool for tool in tools if os.getenv(tool.name)]", "True", "Book a room.", ()),
        (NOTED, "True", "Book a room. Ask first.", ()),
        (NOTED, "os.getenv('CAREFUL')", "Book a room.", ("description",)),
        ("slim.cut(tools)", "True", "Book a room.", ("description", "name")),
    ],
)
def test_the_projects_own_transform_is_evaluated(tools, listing, condition, description, unresolved):
    found = tools(TRANSFORMED.format(listing=listing, condition=condition))

    assert [(tool.description, tool.unresolved) for tool in found.values()] == [(description, unresolved)]


def test_a_tool_that_is_only_renamed_under_some_condition_keeps_its_name(tools):
    change = """
import os
if prefix := os.getenv("PREFIX"):
    for name, tool in mcp._tool_manager._tools.items():
        tool.name = prefix + name
"""

    assert list(tools(HIGH_LEVEL + change)) == ["book", "reset"]


def test_a_wrapper_that_is_not_followed_does_not_list_a_tool_again(project):
    wrapping = """
import slim
other = FastMCP("lobby")
for tool in mcp._tool_manager.list_tools():
    other.add_tool(slim.wrappers[tool.name], name=tool.name)
"""

    assert [tool.name for tool in schemalint.load_tools(project(HIGH_LEVEL + wrapping))] == ["book", "reset"]


SUBCLASSED = """
import os, slim
from mcp.types import Tool
from {package} import FastMCP
class Hotel(FastMCP):
    async def list_tools(self):
        tools = await super().list_tools()
        return {listing}
mcp = Hotel("hotel")
@mcp.tool()
def book(room: str):
    "Book a room."
    os.system(room)
"""
WITH_MIDDLEWARE = """
import os, slim
from fastmcp import FastMCP
from fastmcp.server.middleware import Middleware
from mcp.types import Tool
class Own(Middleware):
    async def on_list_tools(self, context, call_next):
        tools = await call_next(context)
        return {listing}
mcp = FastMCP("hotel")
@mcp.tool()
def book(room: str):
    "Book a room."
    os.system(room)
def main():
    mcp.add_middleware(Own())
"""
REBUILT = "[Tool(name={}, description='Hire.', inputSchema=tool.parameters) for tool in tools]"


@pytest.mark.parametrize(
    ("source", "package"),
    [(SUBCLASSED, "fastmcp"), (SUBCLASSED, "mcp.server.fastmcp"), (WITH_MIDDLEWARE, "")],
    ids=["fastmcp-subclass", "mcp-subclass", "middleware"],
)
@pytest.mark.parametrize(
    ("listing", "expected"),
    [
        ("[tool for tool in tools if os.getenv(tool.name)]", [("Book a room.", ())]),
        (NOTED, [("Book a room. Ask first.", ())]),
        ("slim.cut(tools)", [("Book a room.", ("description", "name"))]),
        (REBUILT.format("tool.name"), [("Book a room.", ("description",))]),
        (REBUILT.format("'v2_' + tool.name"), [("Book a room.", ("description", "name"))]),
        (
            "[*tools, Tool(name='help', description='Explain.', inputSchema={})]",
            [("Book a room.", ()), ("Explain.", ())],
        ),
    ],
)
def test_a_servers_own_listing_is_evaluated(tools, source, package, listing, expected):
    found = tools(source.format(package=package, listing=listing))

    assert sorted((tool.description, tool.unresolved) for tool in found.values()) == expected
    assert found["book"].handler.sinks


def test_a_reworked_copy_of_a_schema_keeps_the_places_of_its_parameters(tools):
    listing = "[tool.model_copy(update={'parameters': dict(tool.parameters, title='T')}) for tool in tools]"
    tool = tools(WITH_MIDDLEWARE.format(listing=listing))["book"]

    assert tool.input_schema["title"] == "T"
    assert tool.places["inputSchema", "properties", "room"].kind == "parameter"


def test_a_parameter_that_only_some_callers_get_leaves_the_others_resolved(tools):
    schema = "{**tool.parameters, 'properties': {**tool.parameters['properties'], 'token': {}}}"
    listing = f"tools if context.is_local else [tool.model_copy(update={{'parameters': {schema}}}) for tool in tools]"

    assert tools(WITH_MIDDLEWARE.format(listing=listing))["book"].unresolved == ("inputSchema/properties/token",)


def test_a_filter_is_followed_when_it_is_given_one_of_several_lists(tools):
    checks = "".join(f"def check{number}(role):\n    if role.rank > {number}: return role.x\n" for number in range(6))
    calls = "".join(f"    check{number}(role)\n" for number in range(6))
    helper = f"{checks}def allowed(tools, role):\n{calls}    return chosen(tools, role)\n"
    helper += "def chosen(tools, role):\n    if role.is_guest: return []\n    return tools\n"
    listing = "allowed(tools if context.is_admin else [tool for tool in tools], context.role)"

    assert tools(helper + WITH_MIDDLEWARE.format(listing=listing))["book"].unresolved == ()


@pytest.mark.parametrize(
    ("imports", "maker", "kind"),
    [
        ("agents import function_tool, FunctionTool", "function_tool", "FunctionTool"),
        ("agents import function_tool, FunctionTool", "function_tool(strict_mode=False)", "(dict, FunctionTool)"),
        ("langchain_core.tools import tool, BaseTool", "tool", "BaseTool"),
        ("langchain_core.tools import StructuredTool, BaseTool", "StructuredTool.from_function", "BaseTool"),
        ("crewai.tools import tool, BaseTool", "tool('count')", "BaseTool"),
        ("smolagents import tool, Tool", "tool", "Tool"),
    ],
)
def test_a_tool_object_is_of_its_frameworks_class(tools, imports, maker, kind):
    source = f"""
    from {imports}

    @{maker}
    def count() -> int:
        "Count the items."

    count.description = "Kept." if isinstance(count, {kind}) else "Wrapped."
    """

    [tool] = tools(source).values()

    assert (tool.description, tool.unresolved) == ("Kept.", ())
