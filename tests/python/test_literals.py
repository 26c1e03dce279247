"""Tools written as dictionaries and provider objects."""

import os

import pytest

import schemalint

SCHEMA = '{"type": "object", "properties": {"host": {"type": "string"}}}'
OPENAI = f'{{"type": "function", "function": {{"name": "ping", "description": "Ping.", "parameters": {SCHEMA}}}}}'


@pytest.mark.parametrize(
    "code",
    [
        pytest.param(f"TOOLS = [{OPENAI}]", id="constant"),
        pytest.param(f"def ask(client):\n    client.chat.completions.create(tools=[{OPENAI}])", id="argument"),
        pytest.param(f"def ask(todo):\n    for _ in todo:\n        send(tools=[{OPENAI}])\nask([])", id="not-reached"),
        pytest.param(f"class Ping:\n    def spec(self):\n        return {OPENAI}", id="method"),
        pytest.param(f'TOOLS = [dict(name="ping", description="Ping.", input_schema={SCHEMA})]', id="dict-call"),
        pytest.param(
            f'def spec(name):\n    return {{"name": name, "description": "Ping.", "input_schema": {SCHEMA}}}\n'
            'TOOLS = [spec("ping")]',
            id="helper",
        ),
        pytest.param(
            "from google.genai import types\n"
            'ping = types.FunctionDeclaration(name="ping", description="Ping.", parameters=types.Schema('
            'type="OBJECT", properties={"host": types.Schema(type=types.Type.STRING)}))',
            id="gemini",
        ),
        pytest.param(
            "import openai, pydantic\nclass ping(pydantic.BaseModel):\n    'Ping.'\n    host: str\n"
            "tools = [openai.pydantic_function_tool(ping)]",
            id="openai-model",
        ),
    ],
)
def test_reads(tools, code):
    [tool] = tools(code).values()

    assert (tool.name, tool.description, list(tool.input_schema["properties"])) == ("ping", "Ping.", ["host"])
    assert tool.unresolved == ()


@pytest.mark.parametrize(
    "handler",
    [
        pytest.param("def ping(host):\n    os.system('ping ' + host)", id="namesake"),
        pytest.param(
            "def run(name, given):\n    if name == 'ping':\n        os.system('ping ' + given['host'])", id="dispatcher"
        ),
    ],
)
def test_finds_the_code_behind_it(lint, handler):
    [finding] = lint(f"import os\nTOOLS = [{OPENAI}]\n{handler}", select="sink")

    assert (finding.rule, finding.tools) == ("shell-injection", ("ping",))


def test_other_dictionaries_are_no_tools(tools):
    assert tools('REQUEST = {"name": "report", "parameters": {"year": 2024}}') == {}


def test_a_structured_output_is_checked_but_is_no_tool(tools, lint):
    code = """
        from openai import OpenAI
        from pydantic import BaseModel
        class Answer(BaseModel):
            scores: dict[str, int]
        OpenAI().responses.parse(text_format=Answer)
    """

    assert tools(code) == {}
    assert [finding.span.line for finding in lint(code, select="provider-incompatible")] == [5]


SHELL = "import os\ndef {}(host):\n    os.system('ping ' + host)\n"
MCP_NAMESAKE = "from fastmcp import FastMCP\n@FastMCP().tool\ndef ping(port: int): 'Ping a port.'"


def sinks(lint, files):
    return [(os.path.basename(finding.span.path), *finding.tools) for finding in lint(files, select="sink")]


@pytest.mark.parametrize(
    "code",
    [
        pytest.param(SHELL.format("ping") * 2, id="redefined"),
        pytest.param(SHELL.format("probe") + "def turn():\n    table = {'ping': probe}", id="local-table"),
        pytest.param(
            SHELL.format("probe") + "def turn(call):\n    if call.name == 'ping':\n        print(probe(call.host))",
            id="branch-of-the-loop",
        ),
    ],
)
def test_finds_code_that_only_the_loop_names(lint, code):
    assert sinks(lint, f"TOOLS = [{OPENAI}]\n{code}") == [("server.py", "ping")]


def test_a_helper_in_the_branch_is_not_taken_for_the_handler(lint):
    code = (
        "import os\ndef say(text):\n    os.system(text)\ndef turn(call):\n    if call.name == 'ping':\n        say('a')"
    )

    assert sinks(lint, f"TOOLS = [{OPENAI}]\n{code}") == []


@pytest.mark.parametrize(
    "definition",
    [
        f"from google.genai import types\ntypes.FunctionDeclaration(name='ping', parameters={SCHEMA})",
        "import openai, pydantic\nclass Probe(pydantic.BaseModel):\n    host: str\n"
        "openai.pydantic_function_tool(Probe, name='ping')",
        "from google import genai\ngenai.Client().chats.create(config={'tools': [ping]})",
        "import google.generativeai as genai\ngenai.GenerativeModel('gemini', tools=[ping])",
        "from google.genai import types\ntypes.FunctionDeclaration.from_callable(callable=ping)",
    ],
)
def test_the_code_behind_a_providers_own_forms_is_checked(lint, definition):
    assert sinks(lint, SHELL.format("ping") + definition) == [("server.py", "ping")]


def test_finds_the_code_in_a_file_that_shows_no_sign_of_tools(lint):
    files = {"specs.py": f"TOOLS = [{OPENAI}]", "work.py": SHELL.format("ping")}

    assert sinks(lint, files) == []
    assert sinks(lint, {"main.py": "import specs, work\nask(tools=specs.TOOLS)"}) == [("work.py", "ping")]


def test_each_script_of_a_repository_keeps_its_own_code(lint):
    dispatcher = "def run(name, given):\n    if name == 'ping':\n        ping(given['host'])\n"
    files = {
        "first.py": f"TOOLS = [{OPENAI}]\n{SHELL.format('ping')}{dispatcher}",
        "second.py": f"TOOLS = [{OPENAI}]\n{SHELL.format('handle_ping')}",
    }

    assert sinks(lint, files) == [("first.py", "ping"), ("second.py", "ping")]


@pytest.mark.parametrize(
    ("files", "count"),
    [
        pytest.param({"a.py": MCP_NAMESAKE, "b.py": f"TOOLS = [{OPENAI}]"}, 2, id="another-script"),
        pytest.param({"a.py": f"{MCP_NAMESAKE}\nimport openai\nopenai.ask(tools=[{OPENAI}])"}, 2, id="sent"),
        pytest.param({"a.py": f"{MCP_NAMESAKE}\nTOOLS = [{OPENAI}]"}, 1, id="same-file"),
        pytest.param({"p/__init__.py": MCP_NAMESAKE, "p/b.py": f"TOOLS = [{OPENAI}]"}, 1, id="same-package"),
    ],
)
def test_a_namesake_of_a_frameworks_tool_is_left_out_only_as_its_mirror(project, files, count):
    assert len(schemalint.load_tools(project(files))) == count


def test_the_key_around_declarations_tells_the_provider(tools):
    declaration = f'{{"name": "ping", "description": "Ping.", "parameters": {SCHEMA}}}'
    code = f'def ask(send):\n    send(config={{"tools": [{{"function_declarations": [{declaration}]}}]}})'

    assert tools(code)["ping"].framework == "gemini"


OWN_CLASSES = f"""
import os
class Tool:
    def spec(self):
        return {{"name": self.name, "description": "Does it.", "input_schema": {SCHEMA}}}
    def __call__(self, **arguments): ...
class Look(Tool):
    name = "look"
    def execute(self, host): ...
class Ping(Tool):
    @property
    def name(self):
        return "ping"
    def METHOD
TOOLS = [Look().spec()]
"""


@pytest.mark.parametrize(
    "method",
    [
        "execute(self, host): os.system(host)",
        "run(self, **given): os.system(given['host'])",
        "call(self, arguments): os.system(arguments['host'])",
    ],
)
def test_each_subclass_of_a_home_made_tool_class_is_read_with_its_method(lint, method):
    assert sinks(lint, OWN_CLASSES.replace("METHOD", method)) == [("server.py", "ping")]


def test_an_agents_own_run_method_is_not_its_tools_code(lint):
    code = f"import os\nclass Agent:\n    tools = [{OPENAI}]\n    def run(self, host):\n        os.system(host)"

    assert sinks(lint, code) == []


def test_namesakes_clash_only_in_one_list(lint):
    apart = f"def first():\n    return {OPENAI}\ndef second():\n    return {OPENAI}"

    assert lint(apart, select="duplicate-tool-name") == []
    assert len(lint(f"TOOLS = [{OPENAI}, {OPENAI}]", select="duplicate-tool-name")) == 1
