"""A definition is tied to the function, or the piece of one, that runs its calls."""

import textwrap

import pytest

SCHEMA = "{'type': 'object', 'properties': {'text': {'type': 'string'}}, 'required': ['text']}"
TOOLS = f"""\
import json, os, shlex, vendor
TOOLS = [{{'name': name, 'description': 'Search.', 'input_schema': {SCHEMA}}} for name in ('grep', 'count')]
"""


def program(code):
    return TOOLS + textwrap.dedent(code)


@pytest.mark.parametrize(
    "code",
    [
        pytest.param(
            """
            def loop(client):
                for block in client.messages.create(tools=TOOLS).content:
                    if block.type != "tool_use":
                        continue
                    if block.name == "count":
                        os.system("wc " + shlex.quote("./" + block.input["text"]))
                    elif block.name == "grep":
                        os.system("grep " + block.input["text"])
            """,
            id="loop",
        ),
        pytest.param(
            """
            def run(call):
                try:
                    name, given = call["function"]["name"], json.loads(call["function"]["arguments"])
                    if name == "grep":
                        os.system("grep " + given["text"])
                except OSError:
                    return "Failed."
            """,
            id="takes-the-call",
        ),
        pytest.param(
            """
            class Agent:
                async def step(self, reply):
                    import subprocess
                    if reply.function_call:
                        function = reply.function_call
                    else:
                        function = reply.tool_calls[0].function
                    match function.name:
                        case "grep":
                            self.start(subprocess, json.loads(function.arguments).get("text"))
                def start(self, module, line):
                    module.run("grep " + line, shell=True)
            """,
            id="method",
        ),
        pytest.param(
            """
            def loop(calls):
                for call in calls:
                    program = None
                    if call.name == "grep":
                        program = "grep "
                    if program:
                        os.system(program + call.input["text"])
            """,
            id="work-after-the-test",
        ),
        pytest.param(
            """
            for call in vendor.ask(TOOLS):
                if call.get("name") in ("grep", "find"):
                    os.system("grep " + call.get("args", {})["text"])
            """,
            id="script",
        ),
        pytest.param(
            """
            class Plugin:
                async def execute(self, function_name, helper, **kwargs):
                    if function_name == "grep":
                        os.system("grep " + kwargs["text"])
            """,
            id="keywords",
        ),
        pytest.param(
            """
            def run(name, arguments, session):
                if name == "grep":
                    os.system("grep " + arguments["text"])
            """,
            id="third-parameter",
        ),
        pytest.param(
            """
            def shorten(tool_name, result):
                return result["lines"][:9] if tool_name == "grep" else result
            def describe_call(tool_name, tool_input):
                return "Searching" if tool_name == "grep" else "Working"
            def run(tool_name, tool_input):
                if tool_name == "grep":
                    os.system("grep " + tool_input["text"])
            """,
            id="beside-onlookers",
        ),
        pytest.param(
            """
            def handle_grep(store, arguments):
                os.system("grep " + arguments["text"])
            """,
            id="arguments-second",
        ),
    ],
)
def test_only_the_tools_own_arm_is_followed(lint, code):
    findings = lint(program(code), select="sink,meta,handler-mismatch")

    assert [(finding.rule, finding.tools) for finding in findings] == [("shell-injection", ("grep",))]


def test_a_check_ahead_of_the_branch_counts(lint):
    code = """
        def loop(calls):
            for call in calls:
                text = call.input["text"]
                if not text.isalnum():
                    continue
                if call.name == "grep":
                    os.system("grep " + text)
    """

    assert lint(program(code), select="sink,meta") == []


def test_a_tool_object_that_no_server_lists_is_tied_to_its_function(lint):
    code = f"""
        import os
        from mcp.types import Tool
        SPARE = [Tool(name="grep", inputSchema={SCHEMA})]
        def handle_grep(arguments):
            os.system("grep " + arguments["text"])
    """

    assert [finding.rule for finding in lint(code, select="sink,meta")] == ["shell-injection"]


def test_a_folder_that_is_imported_through_is_a_package(lint):
    files = {
        "shop/listing.py": "from search.schemas import TOOLS",
        "shop/router.py": "import anthropic\nfrom listing import TOOLS\nfrom search.code import handle_grep\n"
        "anthropic.Anthropic().messages.create(tools=TOOLS)",
        "shop/search/schemas.py": TOOLS,
        "shop/search/code.py": "import os\ndef handle_grep(text):\n    os.system('grep ' + text)",
    }

    assert [finding.rule for finding in lint(files, select="sink,meta")] == ["shell-injection"]
