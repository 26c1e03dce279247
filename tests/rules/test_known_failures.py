"""Faults that people have met in production, each in several forms, and the enums that published servers lacked."""

import handlers
import pytest
from definitions import server, severities
from schema_samples import TEXT, as_file, closed, mcp_tool, obj

LIST = {"type": "array"}
EITHER = [{"required": ["zone"]}, {"required": ["stop"]}]
PLACES = {"zone": TEXT, "stop": TEXT}


def having(schema):
    return mcp_tool(closed({"zone": schema}))


def named(name):
    return mcp_tool(closed({"zone": TEXT}), name=name)


REFUSED = {
    "array without items": (
        "openai",
        [
            having(LIST),
            having({"type": ["array", "null"]}),
            having(closed({"stops": LIST})),
            having({**LIST, "items": LIST}),
        ],
    ),
    "character in a name": ("openai", [named("fare.get"), named("fare/get"), named("fare:get"), named("get fare")]),
    "long name": ("bedrock", [named("f" * 65), named("get_" + "fare_" * 30)]),
    "enum of non-strings": (
        "gemini",
        [
            having({"type": "integer", "enum": [1, 2]}),
            having({"type": "boolean", "enum": [True]}),
            having({**LIST, "items": {"type": "number", "enum": [0.5, 1]}}),
        ],
    ),
    "combinator at the root": (
        "anthropic",
        [mcp_tool(obj(PLACES, **{key: EITHER})) for key in ("oneOf", "anyOf", "allOf")],
    ),
    "bounds": (
        "anthropic-strict",
        [
            *(having({"type": "number", key: 2}) for key in ("minimum", "maximum", "exclusiveMinimum", "multipleOf")),
            having({**LIST, "items": {"type": "integer", "maximum": 9}}),
        ],
    ),
    "property not required": (
        "openai-strict",
        [
            mcp_tool(closed(PLACES, required=["zone"])),
            having(closed(PLACES, required=[])),
            having({**LIST, "items": closed(PLACES, required=["stop"])}),
        ],
    ),
}


@pytest.mark.parametrize(
    ("target", "definition"),
    [
        pytest.param(target, definition, id=f"{kind} {number}")
        for kind, (target, definitions) in REFUSED.items()
        for number, definition in enumerate(definitions)
    ],
)
def test_a_provider_refuses_the_request(lint, target, definition):
    assert "error" in severities(lint(as_file(definition), "provider-incompatible", targets=[target]))


@pytest.mark.parametrize(
    ("target", "signature", "decorator"),
    [
        ("gemini", "zone: Literal[1, 2]", "mcp.tool()"),
        ("anthropic-strict", "days: Annotated[int, Field(ge=1)]", "mcp.tool()"),
        ("openai", "zone: str", "mcp.tool(name='fare.get')"),
        ("bedrock", "zone: str", f"mcp.tool(name='{'f' * 65}')"),
    ],
)
def test_the_same_in_python(lint, target, signature, decorator):
    imports = "from typing import Annotated, Literal\nfrom pydantic import Field"
    source = handlers.server("return 1", signature, helpers=imports, decorator=decorator)

    assert "error" in severities(lint(source, "provider-incompatible", targets=[target]))


@pytest.mark.parametrize(
    "definition",
    [
        having({"$ref": "#/$defs/Zone"}),
        having({**LIST, "items": {"$ref": "#/definitions/Zone"}}),
        mcp_tool(obj({"zone": {"$ref": "#/$defs/Zone"}}, definitions={"Zone": TEXT})),
        mcp_tool(obj(), outputSchema=obj({"fare": {"anyOf": [{"$ref": "#/$defs/Fare"}, {"type": "null"}]}})),
    ],
)
def test_a_reference_leads_nowhere(lint, definition):
    assert severities(lint(as_file(definition), "invalid-schema")) == ["error"]


@pytest.mark.parametrize(
    "signature",
    ["stop: str = None", "stops: list[str] = None", "count: int = 'many'", "stop: str = 3", "day: bool = None"],
)
def test_a_default_is_of_the_wrong_type(lint, signature):
    source = handlers.server(
        "return 1", signature, doc=f"List rides.\n\nArgs:\n    {signature.partition(':')[0]}: None for all."
    )

    assert severities(lint(source, "invalid-schema")) == ["warning"]


@pytest.mark.parametrize(
    "answer",
    [
        "f'Error: {error}'",
        "str(error)",
        "[TextContent(type='text', text=f'The oven did not answer: {error}')]",
        "CallToolResult(content=[TextContent(type='text', text=f'Fehler: {error}')])",
    ],
)
def test_a_failure_is_returned_as_a_success(lint, answer):
    source = handlers.server(f"try:\n    return vendor.go(key)\nexcept OSError as error:\n    return {answer}")

    assert severities(lint(source, "error-as-success")) == ["warning"]


@pytest.mark.parametrize("name", ["list_repairs", "searchInvoices", "get_all_comments", "tickets_auflisten"])
def test_a_list_has_no_limit(lint, name):
    assert len(lint(handlers.listed(name), "unbounded-result")) == 1
    assert lint(handlers.listed(name, properties={"limit": {"type": "integer"}}), "unbounded-result") == []


CHAIN = """
    def list_objects(object_type: str = "table"):
        if object_type in ("table", "view"):
            return 1
        elif object_type == "sequence":
            return 2
        else:
            return f"Error: Unsupported object type: {object_type}"
"""
PROSE = """
    def top_queries(sort_by: str = Field(description="'total_time' for the sum or 'mean_time' per call")):
        return sort_by
"""
MATCH = """
    def branches(branch_type: str):
        match branch_type:
            case "local":
                return 1
            case "remote" | "all":
                return 2
            case _:
                return f"Invalid branch type: {branch_type}"
"""
HELPER = """
    def set_width(width_type: str = "points"):
        return apply(width_type)

    def apply(unit):
        valid = ["points", "inches", "cm"]
        if unit.lower() not in valid:
            return f"Invalid width type. Valid options: {', '.join(valid)}"
        return "done"
"""


@pytest.mark.parametrize(
    ("function", "values"),
    [
        (CHAIN, '["table", "view", "sequence"]'),
        (PROSE, '["total_time", "mean_time"]'),
        (MATCH, '["local", "remote", "all"]'),
        (HELPER, '["points", "inches", "cm"]'),
    ],
    ids=["chain", "prose", "match", "helper"],
)
def test_an_enum_is_left_to_the_code(lint, function, values):
    [finding] = lint("from pydantic import Field\n" + server(function), "free-string-enum")

    assert finding.severity == ("note" if function in (PROSE, HELPER) else "warning")
    assert f"Literal{values}" in finding.help
