import json
import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from engine_samples import CLEAN, SHOP, definition

import schemalint

MANUAL = (Path(__file__).parents[2] / "docs" / "library.md").read_text(encoding="utf-8")


@pytest.fixture(autouse=True)
def empty_folder(project):
    project({})


def test_the_manuals_example_prints_what_it_says(capsys):
    code, printed = re.findall(r"```\w+\n(.*?)```", MANUAL, re.S)

    exec(code)

    assert capsys.readouterr().out == printed


def test_the_manual_lists_what_is_public():
    classes = dict(re.findall(r"(?m)^\| `([A-Z]\w+)` \| (.*) \|$", MANUAL))

    assert {*classes, "check", "load_tools", "InputError", "UsageError"} == set(schemalint.__all__)
    for name, row in classes.items():
        assert set(re.findall(r"`([a-z_]+)`", row)) <= set(getattr(schemalint, name)._fields)


@pytest.mark.parametrize("given", [definition(), [definition()], {"tools": [definition()]}])
def test_takes_definitions_in_memory(given):
    assert [tool.name for tool in schemalint.load_tools(given)] == ["count_open_invoices"]


def test_takes_the_sdks_own_objects():
    from mcp.types import Tool

    [finding] = schemalint.check([Tool(**definition(description=None))]).findings

    assert (finding.rule, finding.tools) == ("missing-description", ("count_open_invoices",))


def test_takes_a_list_of_paths(project):
    project({"a.json": json.dumps([definition()]), "b.json": json.dumps([definition(name="close_invoice")])})

    assert [tool.name for tool in schemalint.load_tools(["a.json", Path("b.json")])] == [
        "count_open_invoices",
        "close_invoice",
    ]


def test_an_empty_list_is_not_the_working_directory(project):
    project(SHOP)

    assert schemalint.check([]).tools == ()


@pytest.mark.parametrize("function", [schemalint.check, schemalint.load_tools])
@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"title": "x"}, "holds no tool definition"),
        ({}, "holds no tool definition"),
        (None, "holds no tool definition"),
        ([len], "must be JSON"),
        ({(1, 2): 3}, "must be JSON"),
        (Path, "found the class Path"),
    ],
)
def test_other_data_does_not_pass_for_clean(function, given, message):
    with pytest.raises(schemalint.UsageError, match=message):
        function(given)


def test_a_clean_structured_output_is_a_definition():
    schema = {"type": "object", "properties": {}, "required": [], "additionalProperties": False}
    form = {"type": "json_schema", "json_schema": {"name": "invoice", "strict": True, "schema": schema}}

    assert schemalint.check({"response_format": form}).passed


def test_a_wrong_keyword_gets_the_nearest_spelling():
    with pytest.raises(schemalint.UsageError, match="did you mean `targets`"):
        schemalint.check(target=["mcp"])


def test_load_tools_raises_for_a_broken_file(project):
    with pytest.raises(schemalint.InputError, match=r"tools\.json:2: "):
        schemalint.load_tools(project({"tools.json": '[{"name": "a",\n"inputSchema": {'}))


def test_threads_get_the_same_report(project):
    root = project(SHOP)

    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(schemalint.check, [root] * 3)) == [schemalint.check(root)] * 3


def test_a_list_of_patterns_may_hold_paths(project):
    project({"tools.json": CLEAN, "old/tools.json": CLEAN})

    assert len(schemalint.load_tools(exclude=[Path("old")])) == 1
