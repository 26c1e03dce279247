"""Fixes change a notebook's code and no other byte."""

import json
from pathlib import Path

import pytest
from engine_samples import cli
from notebook_samples import IMPORTS, PING, code, markdown, notebook

QUOTED = PING.replace("{host}", "-- {shlex.quote(host)}")
WITH_SHLEX = "import shlex\n" + IMPORTS
PLOT = code("plot()", outputs=[{"data": {"text/plain": ['é "source": ['], "source": ["x"]}, "n": 1.0}])
SAVED_AS = {
    "by Jupyter": lambda content: content,
    "on Windows": lambda content: b"\xef\xbb\xbf" + content.replace(b"\n", b"\r\n"),
    "in UTF-16": lambda content: content.decode().encode("utf-16"),
    "on one line, in ASCII": lambda content: json.dumps(json.loads(content)).encode(),
    "with escaped slashes and brackets": lambda content: content.replace(b"/", b"\\/").replace(b">", b"\\u003e"),
}


def fixed(project, content, select="sink"):
    project({"a.ipynb": content})
    cli("check", "--select", select, "--fix", "--unsafe-fixes")
    return Path("a.ipynb").read_bytes()


@pytest.mark.parametrize("save", SAVED_AS.values(), ids=SAVED_AS)
def test_every_other_byte_stays(project, save):
    def saved(imports, tool):
        return save(notebook("%pip install langchain", markdown("🛠"), PLOT, imports, "no good", f"# 🛠 é\n{tool}"))

    assert fixed(project, saved(IMPORTS, PING)) == saved(WITH_SHLEX, QUOTED)


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_source_that_is_one_string_stays_one(project, newline):
    def whole(*sources):
        return notebook(*({**code(""), "source": source.replace("\n", newline)} for source in sources))

    assert fixed(project, whole(IMPORTS, PING)) == whole(WITH_SHLEX, QUOTED)


def test_an_import_after_the_last_line_of_a_cell_stays_in_that_cell(project):
    def cells(first, tool):
        return notebook(first, "%%time\nimport subprocess\nfrom langchain_core.tools import tool", tool)

    assert fixed(project, cells("import json", PING)) == cells("import json\nimport shlex", QUOTED)


@pytest.mark.parametrize(
    "cells",
    [
        (f"%%writefile tools.py\n{IMPORTS}\n{PING}",),
        (IMPORTS, "  " + PING.replace("\n", "\n  ")),
        (IMPORTS, PING.rpartition("return")[0] + "!ping -c 1 {host}"),
    ],
    ids=["a script", "an indented cell", "a shell escape"],
)
def test_no_fix_is_offered_where_it_could_not_be_exact(project, cells):
    assert fixed(project, notebook(*cells)) == notebook(*cells)
    [finding] = json.loads(cli("check", "--select", "sink", "--format", "json").stdout)["findings"]
    assert finding["fix"] is None


def test_the_edits_in_a_report_apply_to_the_file(project):
    project({"a.ipynb": notebook(IMPORTS, PING)})
    lines = notebook(IMPORTS, PING).decode().splitlines(keepends=True)

    [finding] = json.loads(cli("check", "--select", "sink", "--format", "json").stdout)["findings"]

    for edit in reversed(finding["fix"]["edits"]):
        line = lines[edit["line"] - 1]
        lines[edit["line"] - 1] = line[: edit["column"] - 1] + edit["text"] + line[edit["end_column"] - 1 :]
    assert "".join(lines).encode() == notebook(WITH_SHLEX, QUOTED)


@pytest.mark.parametrize("is_installed_later", [False, True])
def test_a_package_is_not_imported_before_it_is_installed(project, is_installed_later):
    tool = PING.replace('output."""', 'output.\n\n    Args:\n        host: A name or IPv4 address.\n    """')
    server = "from mcp.server.fastmcp import FastMCP\nmcp = FastMCP()"
    cells = ["%pip install mcp", server][:: -1 if is_installed_later else 1]
    before = notebook(*cells, tool.replace("@tool", "@mcp.tool()"))
    before = before.replace(b"@mcp.tool()", b"@mcp.tool(description='Ping a host.')")

    after = fixed(project, before, "missing-parameter-description")

    assert (b"from pydantic import Field" in after, after == before) == (not is_installed_later, is_installed_later)
