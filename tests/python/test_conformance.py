"""Extraction against what the real frameworks generate for the same code."""

import json
import os
import shutil
import subprocess
import sys
from functools import cache, reduce
from operator import getitem
from pathlib import Path

import pytest
from comparison import meaning

import schemalint

TESTS = Path(__file__).parents[1]
CASES = [
    pytest.param(path.parent, id=f"{path.parent.parent.name}/{path.parent.name}")
    for path in sorted(TESTS.glob("fixtures/conformance/*/*/expected.json"))
]
DRIFT = os.environ.get("SCHEMALINT_DRIFT")
# These parts hold the `repr` or the private fields of pydantic's own objects.
UNKNOWABLE = {
    "llama-index-core/wide-sample": dict.fromkeys(("annotated_field", "constrained", "generic"), "description"),
    "semantic-kernel/wide-sample": {"samples-constrained": "inputSchema/properties/link"},
}


def expected(case):
    return json.loads((case / "expected.json").read_text(encoding="utf-8"))


def copy_of(case, folder):
    shutil.copytree(case, folder, dirs_exist_ok=True, ignore=shutil.ignore_patterns("expected.json"))
    shutil.copy(case.parents[1] / "samples.py", folder)
    return folder


def as_definition(tool):
    definition = {"name": tool.name, "description": tool.description, "inputSchema": tool.input_schema}
    output = {} if tool.output_schema is None else {"outputSchema": tool.output_schema}
    return {**definition, **output, "annotations": dict(tool.annotations)}


def by_name(tools):
    assert len({tool["name"] for tool in tools}) == len(tools)
    return {tool["name"]: meaning(tool) for tool in tools}


def without(tools, parts):
    for name, part in parts.items():
        *path, last = part.split("/")
        del reduce(getitem, path, tools[name])[last]
    return tools


@pytest.mark.parametrize("case", CASES)
def test_extracts_what_the_framework_sends(case, tmp_path):
    unknowable = UNKNOWABLE.get(f"{case.parent.name}/{case.name}", {})

    tools = schemalint.load_tools(copy_of(case, tmp_path))

    extracted = by_name([as_definition(tool) for tool in tools])
    assert without(extracted, unknowable) == without(by_name(expected(case)["tools"]), unknowable)
    assert {tool.name: " ".join(tool.unresolved) for tool in tools if tool.unresolved} == unknowable


@cache
def environment(requirement, folder):
    subprocess.run(["uv", "venv", "--quiet", "--python", sys.executable, folder], check=True)
    subprocess.run(["uv", "pip", "install", "--quiet", "--python", folder, requirement, "pydantic"], check=True)
    return folder / "bin/python"


@pytest.mark.timeout(900)
@pytest.mark.skipif(not DRIFT, reason="installs every framework with uv; set SCHEMALINT_DRIFT=check or =update")
@pytest.mark.parametrize("case", CASES)
def test_newest_framework_still_sends_what_was_recorded(case, tmp_path, tmp_path_factory):
    recorded = expected(case)
    framework, major = recorded["framework"], recorded["version"].partition(".")[0]
    extras = "[openai]" if framework == "pydantic-ai-slim" else ""
    python = environment(f"{framework}{extras}=={major}.*", tmp_path_factory.getbasetemp() / f"{framework}-{major}")

    command = [python, TESTS / "support/record_tools.py", framework, copy_of(case, tmp_path)]
    output = subprocess.run(command, stdout=subprocess.PIPE, check=True, cwd=tmp_path).stdout

    sent = by_name(json.loads(output)["tools"])
    if DRIFT == "update" and sent != by_name(recorded["tools"]):
        (case / "expected.json").write_bytes(output)
    assert sent == by_name(recorded["tools"])
