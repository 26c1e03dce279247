"""Warnings in examples and retired code, beside a project's own tools."""

import pytest

import schemalint

SERVER = """
from mcp.server.fastmcp import FastMCP
mcp = FastMCP("shop")
"""
UNDESCRIBED = """
@mcp.tool()
def find_order(number: int):
    return orders.find(number)
"""
RUNNER = """
import os

@mcp.tool()
def run_command(command: str):
    "Run a shell command."
    os.system(command)
"""
OWN = {"pyproject.toml": "", "server.py": SERVER + UNDESCRIBED}


def levels(findings):
    return {finding.span.path.rpartition("/")[2]: finding.severity for finding in findings}


@pytest.mark.parametrize("folder", ["examples", "src/Archive", ".claude/skills/builder", "demos/weather/app"])
def test_a_warning_there_is_a_note(lint, folder):
    found = lint({**OWN, f"{folder}/other.py": SERVER + UNDESCRIBED}, "missing-description")

    assert levels(found) == {"server.py": "warning", "other.py": "note"}


def test_a_project_of_examples_keeps_its_warnings(lint):
    found = lint({"pyproject.toml": "", "examples/other.py": SERVER + UNDESCRIBED}, "missing-description")

    assert levels(found) == {"other.py": "warning"}


def test_so_does_a_named_folder_but_not_a_file_from_the_hook(project):
    root = project({**OWN, "examples/other.py": SERVER + UNDESCRIBED})

    def reported(path):
        return levels(schemalint.check(root / path, select=["missing-description"]).findings)

    assert reported("examples") == {"other.py": "warning"}
    assert reported("examples/other.py") == {}


def test_a_folder_in_a_package_is_no_example(lint):
    found = lint({**OWN, "drive/__init__.py": "", "drive/docs/other.py": SERVER + UNDESCRIBED}, "missing-description")

    assert levels(found)["other.py"] == "warning"


def test_nor_is_a_tool_of_the_projects_own_server(lint):
    files = {"app.py": SERVER, "docs/other.py": "from app import mcp" + UNDESCRIBED, "main.py": "import docs.other"}

    assert levels(lint({"pyproject.toml": "", **files}, "missing-description")) == {"other.py": "warning"}


def test_a_sink_keeps_its_level(lint):
    assert levels(lint({**OWN, "examples/other.py": SERVER + RUNNER}, "shell-injection")) == {"other.py": "warning"}


def test_the_settings_have_the_last_word(lint):
    files = {**OWN, "examples/other.py": SERVER + UNDESCRIBED}

    assert levels(lint(files, "missing-description", severity={"missing-description": "error"}))["other.py"] == "error"


LISTED = 'PARCEL_TOOLS = [{"name": "find_parcel", "inputSchema": {"type": "object", "properties": {}}}]\n'


@pytest.mark.parametrize(
    ("files", "level"),
    [
        ({**OWN, "parcels.py": LISTED}, "note"),
        ({"parcels.py": LISTED}, "warning"),
        ({**OWN, "parcels.py": LISTED, "app.py": "import parcels"}, "warning"),
        ({**OWN, "parcels.py": LISTED, "app.py": "import importlib\nimportlib.import_module(input())"}, "warning"),
        ({**OWN, "parcels.py": LISTED + 'ANSWERS = {"tools/list": PARCEL_TOOLS}'}, "warning"),
    ],
)
def test_definitions_that_nothing_loads(lint, files, level):
    assert levels(lint(files, "missing-description"))["parcels.py"] == level
