"""Tools written as dictionaries and provider objects."""

import pytest

SCHEMA = '{"type": "object", "properties": {"host": {"type": "string"}}}'
OPENAI = f'{{"type": "function", "function": {{"name": "ping", "description": "Ping.", "parameters": {SCHEMA}}}}}'


@pytest.mark.parametrize(
    "code",
    [
        pytest.param(f"TOOLS = [{OPENAI}]", id="constant"),
        pytest.param(f"def ask(client):\n    client.chat.completions.create(tools=[{OPENAI}])", id="argument"),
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
