"""What a reader knows about a tool beyond the definition that the conformance cases compare."""

import sys

import pytest
from comparison import meaning

import schemalint

WIPE = '''
def wipe(disk: str) -> str:
    """Wipe a disk."""
'''
APPROVALS = {
    "openai-agents": "from agents import function_tool\nfunction_tool(wipe, needs_approval={flag})",
    "pydantic-ai": "from pydantic_ai import Agent, Tool\nAgent(tools=[Tool(wipe, requires_approval={flag})])",
    "pydantic-ai-toolset": "from pydantic_ai import FunctionToolset\nFunctionToolset([wipe], requires_approval={flag})",
    "pydantic-ai-wrapper": (
        "from pydantic_ai import Agent, ApprovalRequiredToolset, FunctionToolset\ndisks = FunctionToolset([wipe])\n"
        "Agent(toolsets=[ApprovalRequiredToolset(disks) if {flag} else disks])"
    ),
    "google-adk": "from google.adk.tools import FunctionTool\nFunctionTool(wipe, require_confirmation={flag})",
    "agno": "from agno.tools import tool\ntool(requires_confirmation={flag})(wipe)",
    "langchain": (
        "from langchain.agents import create_agent, middleware\n"
        "review = middleware.HumanInTheLoopMiddleware(interrupt_on=dict(wipe={flag}))\n"
        "create_agent('model', [wipe], middleware=[review])"
    ),
}


@pytest.mark.parametrize("flag", [True, False])
@pytest.mark.parametrize("framework", APPROVALS)
def test_carries_the_approval_flag(tools, framework, flag):
    assert tools(WIPE + APPROVALS[framework].format(flag=flag))["wipe"].needs_approval is flag


@pytest.mark.parametrize(("options", "exceptions"), [("", "fatal"), ("handle_tool_errors=True", "flagged")])
def test_a_tool_node_may_catch_exceptions(tools, options, exceptions):
    source = f"{WIPE}from langgraph.prebuilt import ToolNode\nToolNode([wipe], {options})"

    assert tools(source)["wipe"].profile.exceptions == exceptions


def test_tools_bound_to_a_provider_package_model_are_found(tools):
    assert [*tools(f"{WIPE}from langchain_openai import ChatOpenAI\nChatOpenAI().bind_tools([wipe])")] == ["wipe"]


@pytest.mark.parametrize(
    ("code", "is_listed"),
    [
        ("mcp.disable(names={'wipe'})", False),
        ("mcp.disable(names={'other'})", True),
        ("import os\nif os.getenv('SAFE'):\n    mcp.disable(names={'wipe'})", True),
        ("mcp.disable(names={'wipe'})\ndef unlock(ctx):\n    ctx.enable_components(names={'wipe'})", True),
    ],
)
def test_a_disabled_tool_is_only_dropped_if_it_stays_disabled(tools, code, is_listed):
    source = f"{WIPE}from fastmcp import FastMCP\nmcp = FastMCP()\nmcp.tool(wipe)\n{code}"

    assert ("wipe" in tools(source)) is is_listed


@pytest.mark.parametrize(
    ("code", "unresolved"),
    [
        pytest.param(
            "from fastmcp import FastMCP\nfrom elsewhere import Polish\nFastMCP(tools=[wipe], transforms=[Polish()])",
            ("description", "name"),
            id="unknown-transform",
        ),
        pytest.param(
            "from pydantic_ai import Tool\ndef prepare(ctx, tool):\n    tool.description = ctx.deps\n    return tool\n"
            "Tool(wipe, prepare=prepare)",
            ("description",),
            id="prepare-changes-it",
        ),
        pytest.param(
            "from pydantic_ai import Tool\nTool(wipe, prepare=lambda ctx, tool: tool if ctx.deps else None)",
            (),
            id="prepare-only-filters",
        ),
    ],
)
def test_what_a_hook_may_change_is_unresolved(tools, code, unresolved):
    assert tools(WIPE + code)["wipe"].unresolved == unresolved


def test_a_component_keeps_its_parameters_but_may_have_more(tools):
    source = '''
    from haystack.tools import ComponentTool

    class DiskWiper:
        """Wipe a disk."""

        def run(self, disk: str): ...

    ComponentTool(component=DiskWiper())
    '''

    tool = tools(source)["disk_wiper"]

    assert (tool.description, [*tool.input_schema["properties"]]) == ("Wipe a disk.", ["disk"])
    assert tool.unresolved == ("inputSchema",)


@pytest.mark.parametrize(
    "source",
    [
        pytest.param("from agno.tools import tool\ntool(wipe)", id="agno"),
        pytest.param("from smolagents import tool\ntool(wipe)", id="smolagents"),
        pytest.param("from semantic_kernel.functions import kernel_function\nkernel_function(wipe)", id="kernel"),
    ],
)
def test_a_type_from_another_library_is_unresolved(tools, source):
    function = 'from elsewhere import Disk\ndef wipe(disk: Disk):\n    """Wipe a disk."""\n'

    assert "inputSchema/properties/disk" in tools(function + source)["wipe"].unresolved


def test_both_methods_of_a_tool_class_are_checked(lint):
    source = """
    import os
    from langchain_core.tools import BaseTool

    class Ping(BaseTool):
        name: str = "ping"

        def _run(self, host: str):
            raise NotImplementedError

        async def _arun(self, host: str):
            return os.system(f"ping {host}")
    """

    assert [finding.rule for finding in lint(source, select="shell-injection")] == ["shell-injection"]


def test_a_tool_spec_is_read_though_it_calls_no_base_constructor(tools):
    source = """
    from llama_index.core.tools.tool_spec.base import BaseToolSpec

    class Disks(BaseToolSpec):
        spec_functions = ["wipe"]

        def __init__(self, root):
            self.root = root

        def wipe(self, disk: str): ...
    """

    assert [*tools(source)] == ["wipe"]


def test_a_tool_set_may_be_subclassed(tools):
    source = """
    from pydantic_ai import Agent, FunctionToolset

    class Disks(FunctionToolset):
        def __init__(self):
            super().__init__()
            self.add_function(self.wipe)

        def wipe(self, disk: str): ...

    Agent(toolsets=[Disks().prefixed("disk")])
    """

    assert [*tools(source)] == ["disk_wipe"]


ALIASED = """
import os
from typing import Annotated
from fastmcp import FastMCP
from pydantic import Field

@FastMCP().tool
def ping(from_: Annotated[str, Field(alias="from")]):
    os.system(f"ping {from_}")
"""
TRANSFORMED = """
import os
from fastmcp import FastMCP
from fastmcp.tools import Tool
from fastmcp.tools.tool_transform import ArgTransform

def ping(h: str):
    os.system(f"ping {h}")

FastMCP().add_tool(Tool.from_tool(ping, transform_args={"h": ArgTransform(name="host")}))
"""
SPECIFIED = {
    "main.py": "import ping\nfrom strands import Agent\nAgent(tools=[ping])",
    "ping.py": """
    import os
    SCHEMA = {"type": "object", "properties": {"host": {"type": "string"}}}
    TOOL_SPEC = {"name": "ping", "inputSchema": {"json": SCHEMA}}

    def ping(tool, **kwargs):
        os.system("ping " + tool["input"]["host"])
    """,
}


@pytest.mark.parametrize("files", [ALIASED, TRANSFORMED, SPECIFIED], ids=["alias", "transform", "tool-spec"])
def test_an_argument_reaches_the_handler_under_another_name(lint, files):
    assert [finding.rule for finding in lint(files, select="shell-injection")] == ["shell-injection"]


@pytest.mark.parametrize(
    "code",
    [
        "from langchain_anyvendor import Chat\nChat().bind_tools([wipe])",
        "from langchain_community.tools import tool\ntool(wipe)",
    ],
)
def test_every_langchain_package_counts(tools, code):
    assert tools(WIPE + code)["wipe"].framework == "langchain"


@pytest.mark.parametrize("agent", ["google.adk.agents", "agno.agent"])
@pytest.mark.parametrize("addition", ["agent.tools.append(wipe)", "agent.tools += [wipe]", "agent.tools = [wipe]"])
def test_a_function_may_join_an_agents_list_later(project, agent, addition):
    code = f"{WIPE}from {agent} import Agent\ndef look(): ...\nagent = Agent(tools=[look])\n{addition}"

    assert sorted(tool.name for tool in schemalint.load_tools(project(code))) == ["look", "wipe"]


ADK_CLASS = """
import os, corp
from google.adk.tools import BaseTool
from google.genai import types

class Ping(BaseTool):
    def __init__(self, name{default}):
        super().__init__(name=name, description="Ping a host once.")

    def _get_declaration(self):
        return {declaration}

    async def run_async(self, *, tool_context, args):
        os.system("ping " + args["host"])
"""
ADK_DECLARATION = "types.FunctionDeclaration(name=self.name, parameters={'properties': {'host': {'type': 'string'}}})"


@pytest.mark.parametrize("use", ["Ping()", "from google.adk.agents import Agent\nAgent(tools=[Ping()])"])
@pytest.mark.parametrize("declaration", [ADK_DECLARATION, "corp.declare(self)"])
def test_the_code_of_an_adk_tool_class_is_followed(lint, declaration, use):
    source = ADK_CLASS.format(default="='ping_host'", declaration=declaration) + use

    [finding] = lint(source, select="sink,unresolved-tool")

    assert (finding.rule, finding.tools, finding.parameters) == ("shell-injection", ("ping_host",), ("host",))


@pytest.mark.parametrize("use", ["", "from google.adk.agents import Agent\nAgent(tools=[Ping(corp.NAME)])"])
def test_an_adk_tool_class_without_a_known_name_does_not_pass_for_none(lint, use):
    [finding] = lint(ADK_CLASS.format(default="", declaration=ADK_DECLARATION) + use, select="unresolved-tool")

    assert "its name is only known at run time" in finding.message


@pytest.mark.parametrize(
    ("code", "named"),
    [
        ("import corp\ncorp.Client().chat(tools=[wipe])", "`corp.Client.chat`"),
        ("from corp import Agent\nAgent(functions=[wipe])", "`corp.Agent`"),
        ("import corp\ncorp.register_function(wipe, caller=corp.Bot())", "`corp.register_function`"),
        ("import corp\n@corp.bot.register_for_llm()\ndef look(): ...", "`@corp.bot.register_for_llm`"),
        ("import corp\n@corp.tool\ndef look(): ...\ncorp.Agent(tools=[look])", "`@corp.tool`"),
        ("import corp\nclass Wipe(corp.BaseTool):\n    def run(self): ...", "`corp.BaseTool`"),
        ("import corp\nclass Wipe(corp.Tool[str]):\n    def run(self): ...", "`corp.Tool`"),
        ("import corp\nclass WipeTool(corp.ToolDefinition[str]):\n    def create(self): ...", "`corp.ToolDefinition`"),
    ],
)
def test_tools_of_an_unknown_framework_do_not_pass_for_none(lint, code, named):
    [finding] = lint(WIPE + code, select="unresolved-tool")

    assert named in finding.message


@pytest.mark.parametrize(
    "code",
    [
        pytest.param("import jobs\njobs.Worker(functions=[wipe])", id="job-queue"),
        pytest.param("import types\ntypes.SimpleNamespace(tools=[wipe])", id="record"),
        pytest.param("import plots\nplots.figure(tools=['pan', plots.Hover()])", id="no-functions"),
        pytest.param("import maps\nclass RulerTool(maps.MapTool):\n    def press(self): ...", id="nothing-to-run"),
        pytest.param("import corp, fastmcp\nfastmcp.FastMCP().tool(wipe)\ncorp.trace(tools=[wipe])", id="read"),
    ],
)
def test_other_uses_of_the_word_get_no_note(lint, code):
    assert lint(WIPE + code, select="unresolved-tool") == []


def test_the_setting_may_name_a_call_that_takes_a_list(lint, tools):
    code = f"{WIPE}import corp\ncorp.Client().chat('model', tools=[wipe])"

    assert list(tools(code, tool_decorators=["corp.Client.chat"])) == ["wipe"]
    assert lint(code, select="unresolved-tool", tool_decorators=["corp.Client.chat"]) == []


OLD_MODEL = """
from typing import Any, Dict, List, Literal, Optional, Union
from {home} import BaseModel, Field
class Booking(BaseModel):
    room: str = Field(description="Its number.", regex="^[0-9]+$")
    guest: Optional[str]
    note: str = None
    nights: Optional[int] = Field(..., ge=1)
    board: Literal["half"]
    ages: List[Optional[int]] = []
    floor: Union[int, str, None] = 3
    extras: Dict[str, Any]
    reference: Any
"""


@pytest.mark.skipif(sys.version_info >= (3, 14), reason="pydantic 1 does not run there")
@pytest.mark.parametrize("home", ["pydantic.v1", "langchain_core.pydantic_v1"])
def test_a_pydantic_1_model_has_the_schema_that_pydantic_1_writes(tools, home):
    pytest.importorskip("pydantic.v1")
    real = {}
    exec(OLD_MODEL.format(home="pydantic.v1"), real)
    code = OLD_MODEL.format(home=home) + "TOOLS = [{'name': 'book', 'input_schema': Booking.schema()}]"

    tool = tools(code)["book"]

    assert meaning({"inputSchema": tool.input_schema}) == meaning({"inputSchema": real["Booking"].schema()})
    assert tool.unresolved == ()


@pytest.mark.parametrize(
    ("head", "annotation", "is_lost"),
    [
        ("", "Optional[str]", False),
        ("", "'Optional[str]'", True),
        ("from __future__ import annotations", "Optional[str]", True),
        ("from __future__ import annotations", "str | None", False),
    ],
)
def test_crewai_cannot_look_up_the_names_in_a_string_annotation(lint, head, annotation, is_lost):
    imports = f"{head}\nimport os\nfrom typing import Optional\nfrom crewai.tools import tool\n"
    code = f"{imports}@tool\ndef wipe(disk: {annotation}):\n    'Wipe a disk.'\n    os.system('wipe ' + disk)"

    rules = {finding.rule for finding in lint(code, select="unresolved-tool,sink")}

    assert rules == ({"shell-injection", "unresolved-tool"} if is_lost else {"shell-injection"})


def test_the_author_is_not_blamed_for_langchains_name_for_a_single_input(lint):
    code = f"{WIPE}from langchain_core.tools import Tool\nTool('wipe_disk', wipe, 'Erase all that a disk holds.')"

    assert lint(code, select="vague-parameter-name,missing-parameter-description") == []


@pytest.mark.parametrize(
    ("signature", "given", "severity"),
    [("*args, **kwargs", "*args", "note"), ("path", "path", "note"), ("path, *args", "open(path), *args", "warning")],
)
def test_a_wrapper_around_a_ready_made_tool_is_a_note(lint, signature, given, severity):
    source = f"""
        from langchain_community.tools import WriteFileTool

        class Logged(WriteFileTool):
            def _run(self, {signature}):
                return super()._run({given})
    """

    assert [finding.severity for finding in lint(source, select="unresolved-tool")] == [severity]
