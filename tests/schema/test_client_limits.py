"""provider-incompatible for MCP clients and llama.cpp."""

import pytest
from schema_samples import TEXT, as_file, closed, mcp_tool, obj, text_at

CLIENTS = ("claude-code", "claude-desktop", "cursor", "vscode")


@pytest.fixture
def check(lint):
    def run(data, *targets, min_severity="warning"):
        files = data if isinstance(data, str) else as_file(data)
        return lint(files, "provider-incompatible", targets=targets, min_severity=min_severity)

    return run


def having(zone, **keywords):
    return mcp_tool(obj({"zone": zone}, **keywords))


def served(server, *names, **keys):
    return {"serverInfo": {"name": server}, "tools": [mcp_tool(obj(), name=name) for name in names], **keys}


NULLABLE = {"anyOf": [{"type": "array", "items": TEXT}, {"type": "null"}]}
WARNINGS = {
    "dot": (served("s", "fare.get"), "default claude-desktop"),
    "58 characters": (served("s", "a" * 58), ""),
    "59 characters": (served("s", "a" * 59), "default cursor"),
    "65 characters": (served("s", "a" * 65), "default cursor claude-desktop"),
    "60 with the prefix": (served("s" * 29, "a" * 30), ""),
    "61 with the prefix": (served("s" * 30, "a" * 30), "cursor"),
    "a title as the server's name": (served("The Tram Company's Fare Server", "a" * 30), ""),
    "alike when cut": (served("s" * 13, "a" * 46, "a" * 46 + "b"), "default cursor vscode"),
    "long description": ({**having(TEXT), "description": "a" * 4097}, "default claude-code"),
    "long instructions": (served("s", "a", instructions="a" * 4097), "default claude-code"),
    "bracket in a parameter": (mcp_tool(obj({"ids[]": TEXT})), "default claude-code"),
    "no items": (having({"type": "array"}), "default vscode"),
    "no items in a definition": (having({"$ref": "#/$defs/A"}, **{"$defs": {"A": {"type": "array"}}}), ""),
    "root anyOf": (having(TEXT, anyOf=[{"required": ["zone"]}]), "vscode"),
    "nullable list": (having(NULLABLE), "claude-desktop"),
    "nullable list of types": (having({"type": ["object", "null"]}), "claude-desktop"),
    "nullable text": (having({"anyOf": [TEXT, {"type": "null"}]}), ""),
    "list or text": (having({"anyOf": [*NULLABLE["anyOf"], TEXT]}), ""),
    "true as a schema": (having(True), " ".join(("default", *CLIENTS))),
}


@pytest.mark.parametrize(("data", "warned"), WARNINGS.values(), ids=WARNINGS)
def test_exactly_these_clients_drop_or_cut(check, data, warned):
    found = {target for target in CLIENTS if check(data, target)} | ({"default"} if check(data) else set())

    assert found == set(warned.split())
    assert all(finding.severity == "warning" for finding in check(data))


@pytest.mark.parametrize(
    ("data", "target"),
    [
        ({**having(TEXT), "description": "a" * 2049}, "claude-code"),
        (served("s", "a", instructions="a" * 2049), "mcp"),
        (served("s" * 30, "a" * 30), "mcp"),
        (served("s" * 30, "a" * 30), "claude-code"),
        (served("s", *(f"a{n}" for n in range(81))), "cursor"),
        (served("s", *(f"a{n}" for n in range(129))), "vscode"),
        (having({"type": ["string", "null"]}), "cursor"),
    ],
)
def test_what_depends_on_the_version_or_the_configuration_is_a_note(check, data, target):
    assert [(finding.severity, finding.fix) for finding in check(data, target, min_severity="note")] == [("note", None)]


def test_a_long_server_name_is_one_finding_at_that_name(check):
    [finding] = check(served("s" * 30, "a" * 31, "b" * 35, "c"), "cursor", "claude-code", min_severity="note")

    assert text_at(finding.span) == f'"{"s" * 30}"'
    assert "to 24 characters" in finding.help
    assert finding.help.endswith("names to 29")


def test_a_file_name_is_no_prefix(lint):
    [content] = as_file({"tools": [mcp_tool(obj(), name="a" * 40)]}).values()

    assert lint({f"{'s' * 40}.json": content}, "provider-incompatible", targets=["cursor"]) == []


def test_the_help_meets_the_tightest_limit(check):
    [finding] = check(served("s", "a" * 130))

    assert finding.help.startswith("shorten it to 58 characters")


SERVER = """
from {} import FastMCP

mcp = FastMCP("trams")

@mcp.tool()
def get_fare(zones: list[str] | None = None):
    {!r}
"""


@pytest.mark.parametrize(("module", "severity"), [("fastmcp", "warning"), ("mcp.server.fastmcp", "note")])
def test_a_list_that_arrives_as_text_fails_unless_the_framework_parses_it(check, module, severity):
    [finding] = check(SERVER.format(module, "Get a fare."), "claude-desktop", min_severity="note")

    assert (finding.severity, finding.parameters) == (severity, ("zones",))


def test_the_official_sdk_parses_such_text():
    import anyio
    from mcp.server.mcpserver import MCPServer

    server, given = MCPServer("trams"), []

    @server.tool()
    def get_fare(zones: list[str] | None = None) -> None:
        given.append(zones)

    anyio.run(server.call_tool, "get_fare", {"zones": '["a"]'})

    assert given == [["a"]]


def test_a_docstring_that_only_its_indentation_makes_too_long_is_a_note(check):
    source = SERVER.format("mcp.server.fastmcp", "Get a fare." + "\n        a line" * 400)

    assert [finding.severity for finding in check(source, min_severity="note")] == ["note"]


@pytest.mark.parametrize(
    ("key", "wrong", "right"),
    [
        ("title", 5, "Fare"),
        ("icons", [{"mimeType": "image/png"}], [{"src": "https://trams.example/a.png"}]),
        ("icons", [{"src": "a", "sizes": "48x48"}], None),
        ("execution", {"taskSupport": "always"}, {"taskSupport": "optional"}),
        ("annotations", {"readOnlyHint": "maybe"}, {"readOnlyHint": True, "audience": 1}),
        ("_meta", [], {}),
    ],
)
def test_a_field_of_the_wrong_type_is_what_the_sdk_refuses(check, key, wrong, right):
    from mcp.types import ListToolsResult
    from pydantic import ValidationError

    bad, good = ({"tools": [{**having(TEXT), key: value}]} for value in (wrong, right))

    [finding] = check(bad)
    assert f"invalid `{key}`" in finding.message
    assert check(good) == []
    ListToolsResult.model_validate(good)
    with pytest.raises(ValidationError):
        ListToolsResult.model_validate(bad)


# Each verdict is that of llama.cpp's own converter and grammar parser, in build 9222.
PATTERNS = {
    **dict.fromkeys(("[A-Z]+", "^a", "a$", r"^\d+$", r"^[\w]+$", r"^[a\.b]$", r"^a\-b$", r"^a\/b$", "^a{1,2000}$"), 1),
    **dict.fromkeys(("^a$|^b$", r"^a\.b$", "^(?!a)b$", "^a{1,1999}$", r"^\u0041\x41\t$", r"^[\[\]\\]$"), 0),
}
GRAMMARS = [
    *(({**TEXT, "pattern": pattern}, count) for pattern, count in PATTERNS.items()),
    ({**TEXT, "maxLength": 1999}, 0),
    ({**TEXT, "maxLength": 2000}, 1),
    ({**TEXT, "maxLength": 5000, "format": "uri"}, 1),
    ({**TEXT, "maxLength": 5000, "format": "date"}, 0),
    ({**TEXT, "maxLength": 5000, "pattern": "^a+$"}, 0),
    ({**TEXT, "pattern": "a", "enum": ["a"]}, 0),
    ({"type": "array", "items": TEXT, "maxItems": 2000}, 1),
    ({"type": "array", "maxItems": 5000}, 0),
    ({"type": "object", "propertyNames": {**TEXT, "pattern": "a"}}, 0),
]


@pytest.mark.parametrize(("zone", "count"), GRAMMARS, ids=str)
def test_llama_cpp(check, zone, count):
    assert len(check(having(zone), "llama-cpp")) == count


@pytest.mark.parametrize(
    ("zone", "count"),
    [({"type": "integer", "maximum": 9}, 1), ({**TEXT, "minLength": 1}, 1), ({"$ref": "#"}, 1), (TEXT, 0)],
)
def test_bedrock_in_strict_mode(check, zone, count):
    spec = {"name": "get_fare", "description": "Get a fare.", "inputSchema": {"json": closed({"zone": zone})}}

    assert len(check({"toolSpec": {**spec, "strict": True}})) == count
    assert check({"toolSpec": spec}) == []


LONG = "The fare of one ride. " * 200


@pytest.mark.parametrize(
    ("text", "is_warned"),
    [
        (LONG, True),
        (f"Get it.\n\nArgs:\n    zone: {LONG}\n\nExample:\n    get_fare('A')", True),
        (f"{LONG}\n\nExample:\n    get_fare('A')", True),
        (f"Get it.\n\nExamples:\n    {LONG}\n\nWarning:\n    It books the ride.", True),
        (f"Get it.\n\nArgs:\n    zone: A zone.\n        Example:\n        A\n    day: {LONG}", True),
        (f"Get it.\n\nReturns:\n    {LONG}\n\nExample:\n    get_fare('A')", False),
        (f"Get it.\n\nExamples\n--------\n{LONG}", False),
        (f"Get it.\n\n## Usage examples\n# One zone\n{LONG}", False),
        (f"Get it.\n\nExamples:\n    {LONG}\n\nNotes:\n    Fares change in June.", False),
        (f"Get it.\n\nExamples:\n    {LONG}\n\nNotes:\n    NEVER book twice.", True),
        (f"Get it.\n\nExamples:\n    {LONG}\n\nArgs:\n    zone: A zone.", True),
    ],
    ids=range(11),
)
def test_a_cut_that_loses_only_examples_is_a_note(check, text, is_warned):
    assert bool(check({"tools": [mcp_tool(obj({"zone": TEXT}), description=text)]})) == is_warned


def test_examples_are_needed_for_an_object_of_any_keys(check):
    schema = obj({"ride": {"type": "object"}}, required=["ride"])

    assert check({"tools": [mcp_tool(schema, description=f"Get it.\n\nExamples:\n    {LONG}")]})


def test_a_way_of_naming_is_one_finding(check):
    [finding] = check(served("s", "fare.get", "fare.set", "zone.list"))

    assert finding.tools == ("fare.get", "fare.set", "zone.list")
