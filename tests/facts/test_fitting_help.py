"""Help that would fail in this project, or break this tool, is not offered."""

import pytest

SERVER = '''
import sqlite3
from mcp.server.fastmcp import FastMCP

mcp = FastMCP("club")

@mcp.tool()
def {name}(sql: str):
    """{doc}"""
    return sqlite3.connect("club.db").execute(sql).fetchall()
'''


@pytest.mark.parametrize(
    ("pin", "is_old"),
    [
        ("mcp==1.6.0", True),
        ("mcp>=1.0.0", True),
        ("mcp<1.7", True),
        ("mcp>=1.7", False),
        ("mcp", False),
        ("", False),
        ("mcp>=1.0.0\nfastmcp>=3", False),
    ],
)
def test_a_hint_needs_an_mcp_that_has_it(lint, pin, is_old):
    files = {"server.py": SERVER.format(name="delete_members", doc=""), "requirements.txt": pin}
    [finding] = lint(files, "unguarded-destructive")

    assert finding.help.startswith("require `mcp>=1.7`" if is_old else "add `annotations=")


@pytest.mark.parametrize(
    ("name", "doc", "is_offered"),
    [
        ("club_delete_rows", "", False),
        ("write_query", "", False),
        ("members", "Updates the register.", False),
        ("read_query", "", True),
    ],
)
def test_a_read_only_role_is_not_for_a_tool_that_writes(lint, name, doc, is_offered):
    [finding] = lint(SERVER.format(name=name, doc=doc), "sql-injection")

    assert ("read-only role" in finding.help) == is_offered
