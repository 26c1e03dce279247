import json

import pytest

from schemalint.model.span import Place, Span
from schemalint.readers.document import may_hold_tools, read_document
from schemalint.readers.shapes import find_servers
from schemalint.sources import Sources

CITY = {"type": "string", "description": "A city."}
SCHEMA = {"type": "object", "properties": {"city": CITY}, "required": ["city"]}
BARE = {"name": "get_weather", "description": "Get the weather."}
FUNCTION = {**BARE, "parameters": SCHEMA}
MCP = {**BARE, "inputSchema": SCHEMA}
CHAT = {"type": "function", "function": FUNCTION}
ARGUMENT = {"name": "city", "type": "string", "desc": "A city."}


def read(data, name="data.json"):
    path, content = f"/{name}", json.dumps(data, indent=1).encode()
    return read_document(path, Sources({path: content})) if may_hold_tools(content) else []


def read_tools(data, name="data.json"):
    return [tool for server in read(data, name) for tool in server.tools]


def text_at(data, span):
    return json.dumps(data, indent=1).split("\n")[span.line - 1][span.column - 1 : span.end_column - 1]


SHAPES = {
    "mcp tool": (MCP, "mcp", "mcp"),
    "mcp response": ({"jsonrpc": "2.0", "id": 1, "result": {"tools": [MCP]}}, "mcp", "mcp"),
    "mcp dump": ([{**BARE, "input_schema": SCHEMA, "annotations": None}], "mcp", "mcp"),
    "mcp by name": (
        {"tools": {"get_weather": {"description": "Get the weather.", "inputSchema": SCHEMA}}},
        "mcp",
        "mcp",
    ),
    "docker tools": ([{**BARE, "arguments": [ARGUMENT]}], "docker", "mcp"),
    "docker server": ({"tools": [{**FUNCTION, "container": {"image": "a"}}]}, "docker", "mcp"),
    "chat": ([CHAT], "openai", "openai"),
    "responses": ({"tools": [{"type": "function", **FUNCTION}, {"type": "web_search"}]}, "openai", "openai"),
    "namespace": ([{"type": "namespace", **BARE, "tools": [{"type": "function", **FUNCTION}]}], "openai", "openai"),
    "legacy": ({"functions": [FUNCTION]}, "openai", "openai"),
    "borrowed": ({"api": [{**FUNCTION, "url": "/weather"}]}, "function", None),
    "anthropic": (
        [{**BARE, "input_schema": SCHEMA}, {"type": "web_search_20260318", "name": "web_search"}, {"type": "toolset"}],
        "anthropic",
        "anthropic",
    ),
    "gemini": ([{"functionDeclarations": [FUNCTION]}, {"googleSearch": {}}], "gemini", "gemini"),
    "gemini snake case": ({"function_declarations": [FUNCTION]}, "gemini", "gemini"),
    "gemini json schema": ([{**BARE, "parametersJsonSchema": SCHEMA}], "gemini", "gemini-json-schema"),
    "interactions": (
        {"model": "gemini-3", "tools": [{"type": "function", **FUNCTION}]},
        "gemini",
        "gemini-json-schema",
    ),
    "converse": (
        {"tools": [{"toolSpec": {**BARE, "inputSchema": {"json": SCHEMA}}}, {"systemTool": {"name": "nova"}}]},
        "bedrock",
        "bedrock",
    ),
    "bedrock agent": (
        {"functionSchema": {"functions": [{**BARE, "parameters": {"city": {**CITY, "required": True}}}]}},
        "bedrock-agents",
        None,
    ),
    "vscode": (
        {
            "languageModelTools": [
                {"name": "get_weather", "modelDescription": "Get the weather.", "inputSchema": SCHEMA}
            ]
        },
        "vscode",
        None,
    ),
    "commands": (
        {"tools": {"get_weather": {"docstring": "Get the weather.", "arguments": [{"name": "city", **CITY}]}}},
        "function",
        None,
    ),
}


@pytest.mark.parametrize("depth", [0, 3])
@pytest.mark.parametrize(("data", "framework", "target"), SHAPES.values(), ids=SHAPES)
def test_every_shape_gives_the_same_tool_at_any_depth(data, framework, target, depth):
    if depth:
        data = {"cases": [{"request": data if isinstance(data, dict) else {"tools": data}}]}

    [tool] = read_tools(data)

    assert (tool.name, tool.description, tool.input_schema) == ("get_weather", "Get the weather.", SCHEMA)
    assert (tool.framework, tool.profile.target, tool.unresolved) == (framework, target, ())
    assert text_at(data, tool.span) == '"get_weather"'
    assert text_at(data, tool.span_of("description")) == '"Get the weather."'
    assert text_at(data, tool.span_of("inputSchema", "properties", "city", "enum")) == '"city"'
    assert text_at(data, tool.places["inputSchema", "properties", "city", "description"].span) == '"A city."'


LOOK_ALIKES = {
    "abi": [{"type": "function", "name": "transfer", "inputs": [{"name": "to", "type": "address"}], "outputs": []}],
    "chat call": {"tool_calls": [{"type": "function", "function": {"name": "a", "arguments": "{}"}}]},
    "wrapped call": {"tool_calls": [{"type": "function", "function": {"name": "a", "parameters": {"city": "Bonn"}}}]},
    "tool_use": [{"type": "tool_use", "name": "a", "input": {"name": "b", "parameters": {"c": 1}}}],
    "call with parameters": {"tools": [{"name": "create_page", "parameters": {"properties": {"title": "x"}}}]},
    "tool_choice": {"tool_choice": {"type": "function", "function": {"name": "a"}}},
    "allowed tools": {"tool_choice": {"mode": "auto", "tools": [{"type": "function", "name": "a"}]}},
    "prompts": {"prompts": [{**BARE, "arguments": [{"name": "city", "required": True}]}, {**BARE, "arguments": []}]},
    "client": {"mcpServers": {"a": {"command": "uvx", "tools": ["get_weather"]}}},
    "toolbox": {"tools": [{"name": "hammer", "description": "Hits nails."}]},
    "package": {"name": "a", "description": "b", "scripts": {"tools": "x"}, "contributes": {"commands": [BARE]}},
    "macros": {"macros": [{**BARE, "arguments": [{"name": "city", **CITY}]}]},
    "api reference": {"functions": [{**BARE, "type": "function", "parameters": [{"name": "city", **CITY}]}]},
    "openapi": {"get": {**BARE, "parameters": [{"name": "city", "in": "query", "schema": CITY}]}},
    "schema of a tool": {"properties": {"name": CITY, "inputSchema": SCHEMA, "function": SCHEMA, "tools": SCHEMA}},
    "schema of settings": {"properties": {"responseMimeType": CITY, "responseSchema": SCHEMA}},
    "actor": {**BARE, "input_schema": "./input.json"},
    "pipeline": {"jobs": [{**BARE, "parameters": {"city": CITY}}]},
    "browser extension": {"manifest_version": 3, "tools": [BARE]},
    "serverless": {"functions": {"hello": {"handler": "a.b", "description": "Greets."}}},
    "scalar": "tools",
}


@pytest.mark.parametrize("data", LOOK_ALIKES.values(), ids=LOOK_ALIKES)
def test_look_alikes_hold_nothing(data):
    assert read(data) == []


@pytest.mark.parametrize(
    ("data", "name"),
    [
        ({"manifest_version": "0.3", "tools": [BARE]}, "manifest.json"),
        ({"dxt_version": "0.1", "tools": [{"name": "get_weather"}]}, "manifest.json"),
        ([BARE], "tools.json"),
        ([{**BARE, "arguments": []}], "stripe.json"),
        ({"tools": [{"type": "custom", **BARE, "format": {"type": "text"}}]}, "request.json"),
        ({"tools": [{"type": "custom", "custom": BARE}]}, "request.json"),
    ],
)
def test_a_format_without_schemas_leaves_them_unresolved(data, name):
    [tool] = read_tools(data, name)

    assert (tool.name, tool.unresolved, tool.profile.carries_schema) == ("get_weather", ("inputSchema",), False)


def test_a_manifest_that_also_has_a_tool_in_full_gives_it_once():
    full = {"com.microsoft.windows": {"static_responses": {"tools/list": {"tools": [MCP]}}}}

    found = read_tools({"manifest_version": "0.3", "tools": [BARE, {"name": "other"}], "_meta": full})

    assert {tool.name: tool.framework for tool in found} == {"other": "mcpb", "get_weather": "mcp"}
    assert len(found) == 2


def test_a_function_without_parameters_counts_among_its_siblings():
    [_, bare] = read_tools([FUNCTION, {"name": "get_time"}])

    assert (bare.name, bare.description, bare.input_schema) == ("get_time", None, {"type": "object", "properties": {}})


@pytest.mark.parametrize("entry", [{"inputSchema": SCHEMA}, {"type": "function", "function": {"parameters": SCHEMA}}])
def test_a_definition_without_a_name_is_not_passed_over(entry):
    assert [tool.name for tool in read_tools({"tools": [entry]})] == [""]


def test_a_named_object_beside_a_single_tool_is_none():
    assert [tool.name for tool in read_tools({"server": {"name": "weather"}, "tool": MCP})] == ["get_weather"]


def test_the_rest_of_a_definition_is_carried():
    extras = {"annotations": {"read_only_hint": True, "title": None}, "outputSchema": SCHEMA, "strict": True}
    data = {**MCP, **extras, "input_examples": [{"city": "Bonn"}]}

    [tool] = read_tools(data)

    assert (tool.annotations, tool.output_schema, tool.strict) == ({"readOnlyHint": True}, SCHEMA, True)
    assert tool.input_examples == ({"city": "Bonn"},)
    assert text_at(data, tool.span_of("annotations", "readOnlyHint")) == '"read_only_hint"'
    assert dict(tool.places)["outputSchema", "required", 0].pointer == (0, "outputSchema", "required", 0)


def test_converted_parameters_know_whether_they_are_required_and_cannot_be_edited():
    [docker] = read_tools([{**BARE, "arguments": [{**ARGUMENT, "optional": True}]}])
    [agent] = read_tools({"functions": [{**BARE, "parameters": {"city": CITY}, "requireConfirmation": "ENABLED"}]})

    assert docker.input_schema["required"] == agent.input_schema["required"] == []
    assert docker.places["inputSchema", "properties", "city"].kind == "derived"
    assert agent.needs_approval


def test_a_schema_inside_a_string_is_read():
    [tool] = read_tools({"toolSpec": {**BARE, "inputSchema": {"json": json.dumps(SCHEMA)}}})

    assert tool.input_schema == SCHEMA


def test_gemini_entries_of_one_request_are_one_server():
    [server] = read({"tools": [{"functionDeclarations": [FUNCTION]}, {"functionDeclarations": [{"name": "b"}]}]})

    assert [tool.name for tool in server.tools] == ["get_weather", "b"]


@pytest.mark.parametrize(
    "data",
    [
        {"system": "Be brief.", "tools": [CHAT]},
        {"messages": [{"role": "system", "content": "Be brief."}, {"role": "user", "content": "Hi"}], "tools": [CHAT]},
        {"systemInstruction": {"parts": [{"text": "Be brief."}]}, "tools": [{"functionDeclarations": [FUNCTION]}]},
        {"system": [{"text": "Be brief."}], "toolConfig": SHAPES["converse"][0]},
    ],
)
def test_the_system_prompt_goes_with_the_tools(data):
    [server] = read(data)

    assert (server.instructions.message, text_at(data, server.instructions.span)) == ("Be brief.", '"Be brief."')


@pytest.mark.parametrize(
    ("key", "value", "gaps"), [("nextCursor", "2", 1), ("tools_generated", True, 1), ("nextCursor", None, 0)]
)
def test_an_incomplete_list_says_so(key, value, gaps):
    [server] = read({"tools": [MCP], key: value})

    assert len(server.unresolved) == gaps


@pytest.mark.parametrize(
    ("data", "target"),
    [
        ({"response_format": {"type": "json_schema", "json_schema": {"name": "a", "schema": SCHEMA}}}, "openai"),
        ({"text": {"format": {"type": "json_schema", "name": "a", "schema": SCHEMA}}}, "openai"),
        ({"name": "a", "strict": True, "schema": SCHEMA}, "openai"),
        ({"output_config": {"format": {"type": "json_schema", "schema": SCHEMA}}}, "anthropic-strict"),
        ({"messages": [], "output_format": {"type": "json_schema", "schema": SCHEMA}}, "anthropic-strict"),
        ({"output_format": {"type": "json_schema", "schema": SCHEMA}}, None),
        ({"generationConfig": {"responseSchema": SCHEMA}}, "gemini"),
        ({"config": {"response_mime_type": "application/json", "response_json_schema": SCHEMA}}, "gemini-json-schema"),
        (
            {"textFormat": {"type": "json_schema", "structure": {"jsonSchema": {"schema": json.dumps(SCHEMA)}}}},
            "bedrock",
        ),
    ],
)
def test_structured_outputs_are_not_tools(data, target):
    [server] = read(data)

    assert server.tools == ()
    assert [(output.input_schema, output.profile.target) for output in server.outputs] == [(SCHEMA, target)]


def test_unknown_values_become_unresolved_parts():
    schema = {"type": "object", "properties": {"a": ..., "b": {"enum": ["x", ...]}}, "$defs": {...: ...}}
    data = [{"name": "a", "description": ..., "input_schema": schema}, {"name": ..., "input_schema": ...}]

    [server] = find_servers(data, lambda pointer: Place("literal", Span("/a.py", 1, 1, 1, 2)))

    [tool] = server.tools
    assert tool.input_schema == {"type": "object", "properties": {"a": {}, "b": {}}, "$defs": {}}
    assert tool.unresolved == (
        "description",
        "inputSchema/properties/a",
        "inputSchema/properties/b/enum",
        "inputSchema/$defs",
    )
    assert [label.message for label in server.unresolved] == ["its name is only known at run time"]
