"""Extraction against what the real frameworks generate for the same code."""

import json
import os
import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path

import pytest
from comparison import meaning

TESTS = Path(__file__).parents[1]
CASES = [
    pytest.param(path.parent, id=f"{path.parent.parent.name}/{path.parent.name}")
    for path in sorted(TESTS.glob("fixtures/conformance/*/*/expected.json"))
]
DRIFT = os.environ.get("SCHEMALINT_DRIFT")


def expected(case):
    return json.loads((case / "expected.json").read_text(encoding="utf-8"))


def by_name(tools):
    assert len({tool["name"] for tool in tools}) == len(tools)
    return {tool["name"]: meaning(tool) for tool in tools}


@pytest.mark.parametrize("case", CASES)
def test_extracts_what_the_framework_sends(case, tmp_path):
    shutil.copytree(case, tmp_path, dirs_exist_ok=True, ignore=shutil.ignore_patterns("expected.json"))
    shutil.copy(case.parents[1] / "samples.py", tmp_path)
    command = [sys.executable, "-m", "schemalint", "tools", "--format", "json"]

    tools = json.loads(subprocess.run(command, cwd=tmp_path, capture_output=True, check=True).stdout)["tools"]

    assert by_name(tools) == by_name(expected(case)["tools"])
    assert [tool["unresolved"] for tool in tools if tool["unresolved"]] == []


@cache
def environment(requirement, folder):
    subprocess.run([sys.executable, "-m", "venv", folder], check=True)
    subprocess.run([folder / "bin/pip", "install", "--quiet", requirement, "pydantic"], check=True)
    return folder / "bin/python"


@pytest.mark.skipif(not DRIFT, reason="installs every framework; set SCHEMALINT_DRIFT=check, or =update to rewrite")
@pytest.mark.parametrize("case", CASES)
def test_newest_framework_still_sends_what_was_recorded(case, tmp_path_factory):
    recorded = expected(case)
    framework, major = recorded["framework"], recorded["version"].partition(".")[0]
    extras = "[openai]" if framework == "pydantic-ai-slim" else ""
    python = environment(f"{framework}{extras}=={major}.*", tmp_path_factory.getbasetemp() / f"{framework}-{major}")

    command = [python, "-B", TESTS / "support/record_tools.py", framework, case]
    output = subprocess.run(command, stdout=subprocess.PIPE, check=True, cwd=tmp_path_factory.mktemp("run")).stdout

    if DRIFT == "update":
        (case / "expected.json").write_bytes(output)
    assert by_name(json.loads(output)["tools"]) == by_name(recorded["tools"])
