import json
from importlib.resources import files

import jsonschema
import pytest
from report_samples import UNRULY, render, report

SCHEMA = json.loads(files("schemalint.reports").joinpath("report.schema.json").read_text(encoding="utf-8"))


def test_a_finding_carries_its_place_trace_and_fix(injection):
    [found] = json.loads(render("json", injection))["findings"]

    assert [found[key] for key in ("path", "line", "column", "end_line", "end_column")] == ["util.py", 4, 12, 4, 35]
    assert (found["tools"], found["parameters"]) == (["ping_host"], ["host"])
    assert [step["path"] for step in found["trace"]] == ["server.py"] * 3 + ["util.py"]
    assert found["fix"]["edits"] == [
        {"path": "server.py", "line": 2, "column": 27, "end_line": 2, "end_column": 33, "text": "{shlex.quote(host)}"}
    ]


def test_linted_text_comes_back_unchanged(unruly):
    assert json.loads(render("json", unruly))["tools"][0]["name"] == UNRULY


def test_reports_match_the_schema(injection, unruly):
    for sample in (injection, unruly, report()):
        jsonschema.validate(json.loads(render("json", sample)), SCHEMA)


def objects_in(value):
    if isinstance(value, dict):
        yield value
    for inner in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from objects_in(inner)


@pytest.mark.parametrize("sample", ["injection", "unruly"])
def test_the_schema_requires_every_key_that_is_written(request, sample):
    written = json.loads(render("json", request.getfixturevalue(sample)))
    validator = jsonschema.Draft202012Validator(SCHEMA)

    for mapping in list(objects_in(written)):
        for key in list(mapping):
            value = mapping.pop(key)
            assert not validator.is_valid(written), key
            mapping[key] = value
