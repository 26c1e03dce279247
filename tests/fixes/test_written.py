import ast
import json
import random

import pytest
import yaml
from fixing import Text

from schemalint.documents import parse_document
from schemalint.model.intents import AddEnum, EditObject, RemoveCharacters
from schemalint.model.span import Place

CLOSE = {"assign": (("closed", True),)}


def edited(name, source, *pointer, **changes):
    text = Text(source, name)
    place = Place("literal", text.spans(ast.Dict)[0]) if name.endswith(".py") else text.place(*pointer)
    return text.fixed(EditObject(place, **changes))


@pytest.mark.parametrize(
    ("name", "before", "after"),
    [
        ("a.json", '{"a":1.50}', '{"a":1.50,"closed":true}'),
        ("a.json", '{ "a": "\\u00e9" }', '{ "a": "\\u00e9", "closed": true }'),
        ("a.json", '{\r\n\t"a": 1\r\n}', '{\r\n\t"a": 1,\r\n\t"closed": true\r\n}'),
        ("a.json", '{\n  "a": 1 // why\n}', '{\n  "a": 1, // why\n  "closed": true\n}'),
        ("a.json", '{\n  "a": 1,\n}', '{\n  "a": 1,\n  "closed": true,\n}'),
        ("a.yaml", "a: 1  # why\n\n# end\n", "a: 1  # why\nclosed: true\n\n# end\n"),
        ("a.yaml", "{a: 1}", "{a: 1, closed: true}"),
        ("a.py", "x = {'a': ('b'), **rest}", "x = {'a': ('b'), **rest, 'closed': True}"),
        (
            "a.py",
            'x = {\n    "a": (\n        "b"\n    )\n}',
            'x = {\n    "a": (\n        "b"\n    ),\n    "closed": True\n}',
        ),
    ],
)
def test_adds_a_key_in_the_files_own_layout(name, before, after):
    assert edited(name, before, **CLOSE) == after


@pytest.mark.parametrize(
    ("name", "before", "after"),
    [
        ("a.json", '{"x": 1, "a": 2}', '{"a": 2}'),
        ("a.json", '{\n  "a": 2,\n  "x": 1\n}', '{\n  "a": 2\n}'),
        ("a.json", '{\n  "a": 2, // why\n  "x": 1\n}', '{\n  "a": 2 // why\n}'),
        ("a.json", '{\n  "x": 1\n}', "{}"),
        ("a.yaml", "x:\n  - 1\n# why\na: 2\n", "# why\na: 2\n"),
    ],
)
def test_removes_a_key(name, before, after):
    assert edited(name, before, remove=("x",)) == after


@pytest.mark.parametrize(
    ("name", "before", "items", "after"),
    [
        ("a.json", '{"r": ["\\u0061", "x"]}', ["a"], '{"r": ["\\u0061"]}'),
        ("a.json", '{\n  "r": [\n    "a"\n  ]\n}', ["a", "b"], '{\n  "r": [\n    "a",\n    "b"\n  ]\n}'),
        ("a.json", '{\n  "r": "a"\n}', ["a", "b"], '{\n  "r": [\n    "a",\n    "b"\n  ]\n}'),
        ("a.yaml", "r:\n- 'a' # why\n", ["a", "no", "null"], 'r:\n- \'a\' # why\n- "no"\n- "null"\n'),
        ("a.yaml", "r:\n- x\ns: 1\n", [], "r: []\ns: 1\n"),
        ("a.py", 'x = {"r": NAMES}', ["a"], None),
    ],
)
def test_changes_a_list_by_its_items(name, before, items, after):
    assert edited(name, before, assign=(("r", items),)) == after


def test_renames_a_key_and_sets_its_value():
    fixed = edited("a.yaml", "old: 1 # why\n", rename=(("old", "new"),), assign=(("new", 2),))

    assert fixed == "new: 2 # why\n"


def test_leaves_what_yaml_shares_alone():
    source = "base: &base {a: 1}\ncopy: *base\nmerged:\n  <<: *base\n  b: 2\n"

    assert edited("a.yaml", source, "copy", **CLOSE) is None
    assert edited("a.yaml", source, "merged", remove=("a",)) is None
    assert edited("a.yaml", source, "merged", assign=(("a", 3),)) == source + "  a: 3\n"


@pytest.mark.parametrize(
    ("schema", "expected"),
    [
        ({"type": "string"}, {"type": "string", "enum": ["a", "b"]}),
        ({"type": ["string", "null"]}, {"type": ["string", "null"], "enum": ["a", "b", None]}),
        ({"type": "array", "items": {}}, {"type": "array", "items": {"enum": ["a", "b"]}}),
        ({"anyOf": [{"type": "null"}, {}]}, {"anyOf": [{"type": "null"}, {"enum": ["a", "b"]}]}),
        ({"type": ["string", "integer"]}, None),
        ({"type": "string", "default": "c"}, None),
        ({"$ref": "#/$defs/shared"}, None),
    ],
)
def test_enum(schema, expected):
    text = Text(json.dumps({"p": schema}), "a.json")
    fixed = text.fixed(AddEnum(text.place("p"), ("a", "b")))

    assert (fixed and json.loads(fixed)["p"]) == expected


@pytest.mark.parametrize(
    ("name", "before", "after"),
    [
        ("a.json", '{"d": "a\u200b\\u200B\\udb40\\udc41b \\\\u200b \\u00e9"}', '{"d": "ab \\\\u200b \\u00e9"}'),
        ("a.yaml", "d: |\n  a\u200bb \\u200b\n", "d: |\n  ab \\u200b\n"),
        ("a.py", 'd = "a\\N{ZERO WIDTH SPACE}\\U000e0041\u200bb"', 'd = "ab"'),
    ],
)
def test_removes_characters_however_they_are_written(name, before, after):
    text = Text(before, name)
    place = Place("literal", text.spans(ast.Constant)[0]) if name.endswith(".py") else text.place("d")

    assert text.fixed(RemoveCharacters(place, "\u200b\U000e0041")) == after


def random_value(rng, depth):
    if depth == 0 or rng.random() < 0.3:
        return rng.choice(["a", "no", "1e3", "two: words", "é#", "", 1, 2.5, True, None])
    if rng.random() < 0.5:
        return [random_value(rng, depth - 1) for _ in range(rng.randrange(4))]
    return random_object(rng, depth - 1)


def random_object(rng, depth):
    return {key: random_value(rng, depth) for key in rng.sample("abcde", rng.randrange(5))}


@pytest.mark.parametrize(
    ("name", "dump"),
    [
        ("a.json", json.dumps),
        ("a.json", lambda value: json.dumps(value, indent=2)),
        ("a.yaml", lambda value: yaml.safe_dump(value).replace("1e3", "'1e3'")),
        ("a.yaml", lambda value: yaml.safe_dump(value, default_flow_style=None, width=30).replace("1e3", "'1e3'")),
    ],
)
def test_any_edit_gives_the_intended_value(name, dump):
    rng = random.Random(6)
    made = 0
    for _ in range(300):
        target, assign = random_object(rng, 2), random_object(rng, 2)
        remove = tuple(key for key in target if key not in assign and rng.random() < 0.5)
        fixed = edited(name, dump({"tools": [target, 1]}), "tools", 0, assign=tuple(assign.items()), remove=remove)
        if fixed is not None:
            expected = {key: value for key, value in (target | assign).items() if key not in remove}
            assert parse_document(name, fixed).values == [{"tools": [expected, 1]}]
            made += 1

    assert made > 240
