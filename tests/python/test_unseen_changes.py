"""Definitions that code changes out of the interpreter's sight, and definitions that are no provider's tools."""

import json

import pytest

SPECIFICATION = {
    "openapi": "3.0.0",
    "paths": {"/boats": {"get": {"operationId": "list_boats", "parameters": [{"name": "page[size]", "in": "query"}]}}},
}
FROM_FILE = """
import copy, json
from fastmcp import FastMCP

def rename(parameters):
    for each in parameters:
        each["name"] = each["name"].replace("[", "_")

def tidy(document):
    for item in document.get("paths", {{}}).values():
        for operation in item.values():
            rename(operation["parameters"])

spec = json.load(open("api.json"))
{change}
mcp = FastMCP.from_openapi(spec, client=None)
"""


def served(change):
    return {"server.py": FROM_FILE.format(change=change), "api.json": json.dumps(SPECIFICATION)}


@pytest.mark.parametrize(
    "change",
    [
        'spec["paths"] = {path: item for path, item in spec["paths"].items() if path in WANTED}',
        'del spec["paths"]["/boats"]',
        'spec["paths"].pop("/boats", None)',
        'spec["paths"]["/boats"]["get"].update(description="List the boats.")',
        'spec = copy.deepcopy(spec)\nspec["paths"] = {}',
        'for path in list(spec["paths"]):\n    del spec["paths"][path]',
        'paths = spec["paths"]\nfor item in paths.values():\n    item.pop("get", None)',
        'for path in WANTED:\n    spec["paths"].pop(path)',
        "tidy(spec)",
    ],
)
def test_a_changed_specification_is_not_judged_by_its_file(lint, change):
    [finding] = lint(served(change))

    assert (finding.rule, finding.severity) == ("unresolved-tool", "warning")
    assert "changes its OpenAPI specification" in finding.message


@pytest.mark.parametrize(
    "change",
    [
        'spec["servers"] = [{"url": URL}]',
        'spec["info"]["title"] = "Boats"',
        'for server in spec["servers"]:\n    server["url"] = URL',
        'spec.setdefault("components", {})["securitySchemes"] = {}',
        'counts = {}\nfor path, item in spec["paths"].items():\n    counts[path] = len(item)',
    ],
)
def test_a_change_beside_the_operations_leaves_them_checked(tools, change):
    assert list(tools(served(change))) == ["list_boats"]


REQUEST = """
from openai import OpenAI

crew = {{"type": "object", "properties": {{"names": {{"type": "array"}}}}}}
schema = {{"type": "object", "properties": {{"crew": crew}}}}

def fill(node):
    if node.get("type") == "array":
        node.setdefault("items", {{"type": "string"}})
    for inner in node.get("properties", {{}}).values():
        fill(inner)

def slowly(node):
    for a in "abcdefghijklmnopqrstuvwxyz".replace("", " ").split() * 20:
        for b in "abcdefghijklmnopqrstuvwxyz".replace("", " ").split() * 20:
            a + b
    {work}

{change}
TOOLS = [{{"type": "function", "function": {{"name": "man_boat", "description": "Man a boat.", "parameters": schema}}}}]
OpenAI().chat.completions.create(model="m", messages=[], tools=TOOLS)
"""
WORK_LIST = """
pending = [schema]
while pending:
    node = pending.pop()
    if node.get("type") == "array":
        node["items"] = {"type": "string"}
    pending.extend(node.get("properties", {}).values())
"""


@pytest.mark.parametrize(
    ("change", "work", "count"),
    [
        (WORK_LIST, "pass", 0),
        ("slowly(schema)", "fill(node)", 0),
        ("slowly(schema)", "print(node['type'])", 1),
        ("slowly(schema)", "other = {}; other['items'] = node", 1),
    ],
)
def test_a_schema_is_unresolved_after_unfinished_code_that_changes_it(lint, tools, change, work, count):
    source = REQUEST.format(change=change, work=work)

    assert len(lint(source, "provider-incompatible")) == count
    assert list(tools(source)["man_boat"].input_schema["properties"]) == ["crew"]


@pytest.mark.parametrize(
    ("use", "count"),
    [
        ('PROMPT = f"Your tools: {json.dumps(TOOLS)}"', 0),
        ('PROMPT = "\\n".join(json.dumps(each) for each in TOOLS)', 0),
        ("print(json.dumps(TOOLS))\ndef ask(client): client.ask(tools=TOOLS)", 1),
        ('BODY = json.dumps({"messages": [], "tools": TOOLS})', 1),
    ],
)
def test_a_definition_in_a_prompt_has_no_provider(lint, use, count):
    schema = '{"type": "object", "properties": {"names": {"type": "array"}}}'
    source = (
        f'import json\nTOOLS = [{{"type": "function", "function": {{"name": "man", "parameters": {schema}}}}}]\n{use}'
    )

    assert len(lint(source, "provider-incompatible")) == count


@pytest.mark.parametrize(("name", "mark"), [("", ""), ("base", "@abc.abstractmethod")])
def test_a_base_class_with_a_placeholder_for_a_name_is_no_tool(tools, name, mark):
    source = f"""
    import abc

    class BaseTool(abc.ABC):
        name = "{name}"
        description = ""

        def __init__(self):
            self.spec = {{"name": self.name, "description": self.description, "parameters": {{"type": "object"}}}}

        {mark}
        def call(self, params): ...
    """

    assert name not in tools(source)


def test_a_lone_tool_decorator_of_pydantic_ai(tools):
    assert list(tools("from pydantic_ai import Tool\n@Tool\ndef moor(boat: str): ...")) == ["moor"]
