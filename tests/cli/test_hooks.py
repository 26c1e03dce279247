"""The hooks, run by the real pre-commit."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from engine_samples import SAFE_DB, SHOP, UNDESCRIBED, UNSAFE_DB, definition, tool_list
from notebook_samples import IMPORTS, PING, notebook
from pre_commit.clientlib import load_manifest

MANIFEST = Path(__file__).parents[2] / ".pre-commit-hooks.yaml"
# Early releases of the SDK do not validate arguments.
LOW_LEVEL = """
import os
from mcp.server import Server
from mcp.types import Tool

server = Server("calendar")

@server.list_tools()
async def list_tools():
    schema = {"type": "object", "properties": {"year": {"type": "integer"}}}
    return [Tool(name="print_calendar", description="Print the calendar of a year.", inputSchema=schema)]

@server.call_tool()
async def call_tool(name, arguments):
    os.system(f"cal {arguments['year']}")
"""


def git(*arguments):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"]
    subprocess.run(["git", *identity, *arguments], check=True, capture_output=True)


@pytest.fixture
def commit(project, tmp_path_factory, monkeypatch):
    """Stage files in a sound project, and run `pre-commit try-repo` with one hook.

    The hooks use the schemalint under test, since building their own environment would need a package index.
    """
    hooks = tmp_path_factory.mktemp("hooks")
    manifest = [{**hook, "language": "system"} for hook in yaml.safe_load(MANIFEST.read_text())]
    for hook in manifest:
        hook["entry"] = f"'{sys.executable}' -m {hook['entry']}"
    (hooks / MANIFEST.name).write_text(yaml.dump(manifest))
    root = project({**SHOP, "db.py": SAFE_DB, "schemalint.toml": "select = ['sink', 'missing-description']"})
    for variable in [name for name in os.environ if name.startswith("GIT_")]:
        monkeypatch.delenv(variable)
    monkeypatch.setenv("PRE_COMMIT_HOME", str(tmp_path_factory.mktemp("pre-commit")))
    for folder in (hooks, root):
        for step in (["init"], ["add", "."], ["commit", "-m", "Start"]):
            git("-C", folder, *step)

    def run(files, hook="schemalint"):
        project(files)
        git("add", ".")
        return subprocess.run(
            [sys.executable, "-m", "pre_commit", "try-repo", hooks, hook], capture_output=True, text=True
        )

    return run


def test_the_manifest_is_valid_and_serial():
    hooks = [(hook["id"], hook["require_serial"]) for hook in load_manifest(str(MANIFEST))]

    assert hooks == [("schemalint", True), ("schemalint-fix", True)]


def test_a_commit_that_only_weakens_a_helper_fails(commit):
    done = commit({"db.py": UNSAFE_DB})

    assert (done.returncode, "sql-injection" in done.stdout) == (1, True)


def test_a_notebook_is_checked_and_an_unrelated_one_passes(commit):
    assert commit({"plots.ipynb": notebook("pip install pandas", "df."), "empty.ipynb": ""}).returncode == 0

    done = commit({"agent.ipynb": notebook(IMPORTS, PING)})

    assert (done.returncode, "agent.ipynb:cell 2:4:12" in done.stdout) == (1, True)


def test_a_file_that_is_named_like_an_option_is_checked(commit):
    done = commit({"-tools.json": UNDESCRIBED, "--help": ""})

    assert (done.returncode, "missing-description" in done.stdout) == (1, True)


def test_a_commit_that_only_lowers_a_pin_fails(commit):
    assert commit({"calendar_server.py": LOW_LEVEL, "requirements.txt": "mcp>=1.20,<2"}).returncode == 0
    git("commit", "-m", "Add a server")

    done = commit({"requirements.txt": "mcp==1.6.0"})

    assert (done.returncode, "shell-injection" in done.stdout) == (1, True)


def test_a_commit_that_only_changes_a_lock_fails(commit):
    server = (
        "from mcp.server.fastmcp import FastMCP\n@FastMCP().tool()\ndef list_free_rooms() -> list[str]:\n"
        '    """List the meeting rooms that are free for the next hour."""\n    return "Attic"\n'
    )
    lock = '[[package]]\nname = "mcp"\nversion = "{}"\n'
    files = {"rooms.py": server, "schemalint.toml": "select = ['output-mismatch']", "uv.lock": lock.format("1.9.0")}
    assert commit(files).returncode == 0
    git("commit", "-m", "Add a server")

    done = commit({"uv.lock": lock.format("1.20.0")})

    assert (done.returncode, "output-mismatch" in done.stdout) == (1, True)


def test_files_without_tools_and_test_fixtures_pass(commit):
    files = {"util.py": "x = 1\n", "chart.yaml": "{{ broken", "LICENSE": "tools", "tests/tools.json": UNDESCRIBED}
    empty = dict.fromkeys(["pkg/__init__.py", "todo.py", "empty.json", "empty.yaml", "py_typed"], "")
    unrelated = {
        "404.json": '{"error": "gone"}',
        "api.yaml": "openapi: 3.1.0",
        "cut.json": '{"a": ',
        "old.py": "print 1",
    }

    done = commit(
        {**files, **empty, **unrelated, "Makefile": "all:\n\ttrue", "web/app.tsx": "import React from 'react'"}
    )

    assert (done.returncode, done.stdout.rstrip().endswith("Passed")) == (0, True)


def test_a_staged_tool_in_another_language_fails(commit):
    done = commit({"a.rb": "class Ping < MCP::Tool", "schemalint.toml": ""})

    assert (done.returncode, "unread-source" in done.stdout) == (1, True)


def test_json_lines_are_passed_to_the_hook(commit):
    assert "missing-description" in commit({"tools.jsonl": UNDESCRIBED.replace("\n", "")}).stdout


def test_the_fix_hook_fails_once_and_then_passes(commit):
    tools = tool_list(definition(properties={"year": {"type": "int"}}))

    first = commit({"tools.json": tools, "schemalint.toml": "select = ['invalid-schema']"}, "schemalint-fix")

    assert (first.returncode, "files were modified" in first.stdout) == (1, True)
    assert commit({}, "schemalint-fix").returncode == 0
