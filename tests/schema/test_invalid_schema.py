import subprocess
import sys

import jsonschema
import pytest
from schema_samples import TEXT, as_file, closed, fixed_data, fixed_text, mcp_tool, obj, text_at

from schemalint.checks.schema.validity.dialects import KEYWORDS

DRAFT_4, DRAFT_7 = "http://json-schema.org/draft-04/schema#", "http://json-schema.org/draft-07/schema#"
INTEGER = {"type": "integer"}


@pytest.fixture
def check(lint):
    return lambda schema, targets=(), **keys: lint(as_file(mcp_tool(schema, **keys)), "invalid-schema", targets=targets)


@pytest.mark.parametrize(
    ("zone", "severity", "words", "shown"),
    [
        ({"type": "any"}, "error", "unknown type `any`", '"any"'),
        ({"type": "string", "minLength": "3"}, "error", "malformed `minLength`", '"3"'),
        ({"type": "string", "enum": "a|b"}, "error", "malformed `enum`", '"a|b"'),
        ({"anyOf": []}, "error", "malformed `anyOf`", '"anyOf"'),
        ({"type": "number", "maximum": float("inf")}, "error", "no finite number", '"maximum"'),
        ("string", "error", "not a schema", '"string"'),
        ({"type": "array", "items": [TEXT]}, "error", "`items` to a list", '"items"'),
        ({"type": "string", "enum": []}, "error", "empty `enum`", '"enum"'),
        ({"type": "integer", "enum": ["1", "2"]}, "error", "of another type", '"enum"'),
        ({"type": "integer", "enum": [1, True]}, "warning", "lists `true`", '"enum"'),
        ({"type": "integer", "minimum": 5, "maximum": 1}, "error", "above its `maximum`", '"minimum"'),
        ({"type": "string", "pattern": "(a"}, "error", "no regular expression", '"(a"'),
        ({"$ref": "#/$defs/Zone"}, "error", "undefined `#/$defs/Zone`", '"#/$defs/Zone"'),
        ({"$ref": "#/properties/zone"}, "error", "only lead to each other", '"#/properties/zone"'),
        ({"$ref": "zone.json"}, "warning", "outside schema", '"zone.json"'),
        ({"type": "string", "enum": ["a"], "default": "b"}, "warning", '`enum` is ["a"]', '"b"'),
        ({"enum": [1], "default": True}, "warning", "`enum` is [1]", '"default"'),
        ({"type": "integer", "minimum": 1, "default": 0}, "warning", "`minimum` is 1", '"default"'),
        ({"type": "string", "pattern": "^[A-Z]+$", "default": "a"}, "warning", "`pattern` is", '"a"'),
        ({"type": "array", "items": TEXT, "default": [1]}, "warning", '`type` is "string"', '"default"'),
        ({"anyOf": [TEXT, {"type": "null"}], "default": 1}, "warning", "default `1`", '"default"'),
        ({"type": "integer", "examples": [1, "two"]}, "warning", 'example `"two"`', '"two"'),
        ({"type": "integer", "maxLength": 3}, "warning", "`maxLength` on the type `integer`", '"maxLength"'),
        ({"type": "object", "city": TEXT, "required": ["city"]}, "warning", "outside `properties`", '"city"'),
        (closed({"a": TEXT}, required=["a", "other"]), "error", "undefined `other`", '"other"'),
    ],
)
def test_points_at_the_fault(check, zone, severity, words, shown):
    [finding] = check(obj({"zone": zone}))

    assert words in finding.message
    assert (finding.severity, text_at(finding.span), finding.parameters) == (severity, shown, ("zone",))


@pytest.mark.parametrize(
    "schema",
    [
        obj({"type": TEXT, "required": {"type": "boolean"}, "default": TEXT, "properties": obj()}, required=["type"]),
        obj({"a": True, "b": {}}),
        obj({"a": {"type": "number", "default": 1}, "b": {"type": "integer", "default": 1.0}}),
        obj({"a": {"type": ["string", "null"], "enum": ["x"], "default": None}}),
        obj({"a": {"anyOf": [{"$ref": "#/$defs/A"}, {"type": "null"}], "default": None}}, **{"$defs": {"A": TEXT}}),
        obj({"a": {"type": "object", "default": {"type": "float", "$ref": "#/x"}}}),
        obj({"a": {"type": "string", "pattern": r"^(?<word>\p{L}+)[^]$", "default": "ä"}}),
        obj({"a": {"type": "string", "pattern": "^(a+)+$", "default": "a" * 60 + "!"}}),
        obj({"a": {"type": "string", "pattern": "a*" * 30 + "b", "default": "a" * 60}}),
        obj({"a": {"type": "array", "items": {"$ref": "#"}}}),
        obj(
            {"a": {"$ref": "#name"}, "b": {"$anchor": "name", **TEXT}, "c/d": TEXT, "e": {"$ref": "#/properties/c~1d"}}
        ),
        obj({"a": TEXT, "b": TEXT}, oneOf=[{"required": ["a"]}, {"required": ["b"]}]),
        {"type": "object", "allOf": [obj({"a": TEXT})], "required": ["a"]},
        obj({"a": {"type": "array", "items": [TEXT, TEXT]}}, **{"$schema": DRAFT_7}),
        obj({"a": {"type": "number", "minimum": 0, "exclusiveMinimum": True}}, **{"$schema": DRAFT_4}),
        obj({"a": {**TEXT, "x-order": 1, "example": "a", "enumNames": ["A"], "optional": True, "comment": "m"}}),
    ],
)
def test_stays_quiet(check, schema):
    assert check(schema) == []


def test_gemini_has_a_dialect_of_its_own(lint):
    zone = {"type": "INTEGER", "enum": ["1"], "nullable": True, "default": None, "format": None}
    schema = {
        "type": "OBJECT",
        "properties": {"zone": zone, "stops": {"type": "ARRAY", "minItems": "1", "max_items": 2}},
    }

    assert lint(as_file({"functionDeclarations": [{"name": "a", "parameters": schema}]}), "invalid-schema") == []
    assert "unknown type `OBJECT`" in lint(as_file(mcp_tool(schema)), "invalid-schema")[0].message


def test_a_format_with_type_names_of_its_own_gets_a_note_until_a_target_is_named(lint):
    files = as_file({"api": [{"name": "a", "description": "b", "parameters": {"type": "dict", "properties": {}}}]})

    assert [finding.severity for finding in lint(files, "invalid-schema")] == ["note"]
    assert [finding.severity for finding in lint(files, "invalid-schema", targets=["openai"])] == ["error"]


def test_one_cause_is_one_finding(check):
    [finding] = check(obj({"a": {"type": "str"}, "b": obj({"c": {"type": "int"}})}))

    assert finding.message.startswith("tool `get_fare` uses the unknown type `str` and `int` at `a` and `b/c`; ")
    assert (finding.parameters, len(finding.related)) == (("a", "b/c"), 1)


def test_parameters_in_place_of_a_schema_are_one_finding(lint):
    [finding] = lint(as_file(mcp_tool({"title": TEXT, "zone": TEXT})), "invalid-schema,provider-incompatible")

    assert "lists its properties in place of a schema" in finding.message


def test_a_dangling_reference_in_the_output_schema_loses_the_list(check):
    [finding] = check(obj(), outputSchema=obj({"shelf": {"$ref": "#/$defs/Shelf"}}))

    assert "at `shelf` in its output schema" in finding.message
    assert "can't resolve reference" in finding.message
    assert finding.parameters == ()


def test_a_structured_output_is_checked(lint):
    files = as_file({"type": "json_schema", "name": "fare", "schema": obj({"a": {"type": "int"}})})

    [finding] = lint(files, "invalid-schema")

    assert finding.message.startswith("output schema `fare` uses")


def test_input_examples_must_fit(check):
    examples = [{"zone": 1}, {"zone": "1"}, {}, {"zone": 1, "day": 2}]

    findings = check(closed({"zone": INTEGER}), input_examples=examples)

    assert [finding.message.split("; ")[1].split(", so")[0] for finding in findings] == [
        'for `zone`, `type` is "integer"',
        "`zone` is required",
        "`day` is not a property",
    ]


def test_references_that_fan_out_or_run_long_come_to_an_end(check):
    wide = {f"d{n}": {"allOf": [{"$ref": f"#/$defs/d{n + 1}"}] * 9} for n in range(2000)}

    assert check(obj({"a": {"$ref": "#/$defs/d0", "default": 1}}, **{"$defs": {**wide, "d2000": INTEGER}})) == []


def test_unknown_parts_are_not_blamed(lint):
    text = """
    - {name: a, inputSchema: {type: object, properties: !include p, required: [a]}}
    - {name: b, inputSchema: {type: object, properties: {a: {$ref: '#/$defs/A'}}, $defs: !include d}}
    """

    assert lint({"a.yaml": text}, "invalid-schema") == []


@pytest.mark.parametrize(
    ("before", "after", "safety"),
    [
        (obj({"a": {"type": ["float", "None"]}}), obj({"a": {"type": ["number", "null"]}}), "safe"),
        (obj({"a": {**TEXT, "description": None, "enum": None}}), obj({"a": TEXT}), "safe"),
        (
            obj({"a": {**TEXT, "required": True}, "b": {**TEXT, "required": False}}),
            obj({"a": TEXT, "b": TEXT}, required=["a"]),
            "unsafe",
        ),
        (obj({"a": TEXT, "required": ["a"]}), obj({"a": TEXT}, required=["a"]), "unsafe"),
        (obj({"a": TEXT}, required=["a", "a"]), obj({"a": TEXT}, required=["a"]), "safe"),
        (obj({"user_id": TEXT}, required=["userId", "gone"]), obj({"user_id": TEXT}, required=["user_id"]), "unsafe"),
        (obj({"a": TEXT}, requried=["a"]), obj({"a": TEXT}, required=["a"]), "unsafe"),
        (obj({"a": {"minimum": 0, "exclusiveMinimum": True}}), obj({"a": {"exclusiveMinimum": 0}}), "safe"),
        (obj({"a": {"maximum": 9, "exclusiveMaximum": False}}), obj({"a": {"maximum": 9}}), "safe"),
        (obj({"a": {"items": [TEXT, INTEGER]}}), obj({"a": {"prefixItems": [TEXT, INTEGER]}}), "safe"),
        (obj({"a": {**TEXT, "nullable": True}}), obj({"a": {"type": ["string", "null"]}}), "unsafe"),
        (obj({"a": {**TEXT, "default": None}}), obj({"a": TEXT}), "safe"),
        (obj({"a": {**INTEGER, "default": "10"}}), obj({"a": {**INTEGER, "default": 10}}), "safe"),
        (
            obj({"a": {"type": "array", "items": TEXT, "enum": ["x"]}}),
            obj({"a": {"type": "array", "items": {**TEXT, "enum": ["x"]}}}),
            "unsafe",
        ),
        (
            obj({"a": {"$ref": "#/$defs/A"}}, definitions={"A": TEXT}),
            obj({"a": {"$ref": "#/definitions/A"}}, definitions={"A": TEXT}),
            "unsafe",
        ),
    ],
)
def test_fixes(check, before, after, safety):
    [finding] = check(before)

    assert (fixed_data(finding)["inputSchema"], finding.fix.safety) == (after, safety)
    assert check(after) == []


def test_no_fix_that_a_target_would_refuse(check):
    [finding] = check(obj({"a": {**TEXT, "nullable": True}}), targets=["gemini"])

    assert finding.fix is None


SERVER = """
from typing import Literal
from mcp.server.mcpserver import MCPServer
from pydantic import BaseModel, Field

mcp = MCPServer("bikes")

class Filter(BaseModel):
    {field}

@mcp.tool()
def count_bikes({parameters}): ...
"""


@pytest.mark.parametrize(
    ("parameters", "field", "names"),
    [
        ("station: str = None, day: int = None", "pass", [("station", "day")]),
        ("station: str = Field(None, description='A station.')", "pass", [("station",)]),
        ("where: Filter", "city: str = None", [("where/city",)]),
        ("order: Literal['asc', 'desc'] = 'newest'", "pass", [("order",)]),
        ("limit: int = Field(0, ge=1)", "pass", [("limit",)]),
        ("station: str | None = None, share: float = 1", "pass", []),
        ("station: str = default_station()", "pass", []),
        ("station=None, limit=5", "pass", []),
    ],
)
def test_python_defaults(lint, parameters, field, names):
    findings = lint(SERVER.format(parameters=parameters, field=field), "invalid-schema")

    assert [finding.parameters for finding in findings] == names


@pytest.mark.parametrize(("annotation", "safety"), [("int", "safe"), ("str", "unsafe")])
def test_a_python_parameter_becomes_optional(lint, annotation, safety):
    [finding] = lint(SERVER.format(parameters=f"station: {annotation} = None", field="pass"), "invalid-schema")

    assert finding.fix.safety == safety
    assert f"station: {annotation} | None = None" in fixed_text(finding)
    assert lint(fixed_text(finding), "invalid-schema") == []


SAMPLES = [None, True, 0, -1, 1.5, "string", "", [], ["a"], ["a", "a"], ["string"], [{}], [1], {}, {"a": {}}, {"a": 1}]


@pytest.mark.parametrize("keyword", KEYWORDS)
def test_the_quick_tests_clear_nothing_that_the_metaschema_refuses(keyword):
    validator = jsonschema.Draft202012Validator(jsonschema.Draft202012Validator.META_SCHEMA)

    cleared = [value for value in SAMPLES if KEYWORDS[keyword](value)]

    assert [value for value in cleared if not validator.is_valid({keyword: value})] == []


def test_a_sound_schema_does_not_import_jsonschema(project):
    project(as_file(mcp_tool(closed({"a": {**TEXT, "default": "x", "pattern": "x"}}, **{"$schema": DRAFT_7}))))
    script = "import sys, schemalint; print(len(schemalint.check('.').tools), 'jsonschema' in sys.modules)"

    assert subprocess.check_output([sys.executable, "-c", script], text=True).split() == ["1", "False"]
