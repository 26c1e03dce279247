import json
from pathlib import Path

import pytest
from editor import Editor, uri
from engine_samples import SAFE_DB, SERVER, SHOP, UNSAFE_DB

SORTING = '''\
from fastmcp import FastMCP

mcp = FastMCP("shop")


@mcp.tool
def list_orders(label: str = "😀é", order: str = "asc") -> str:
    """List the open orders. `label` is the heading. `order` is the direction of their dates."""
    if order not in ("asc", "desc"):
        raise ValueError("the orders cannot be sorted in that way")
    return label
'''
UNDESCRIBED = json.dumps([{"title": "😀", "name": "ship_order", "inputSchema": {"type": "object"}}], ensure_ascii=False)


@pytest.fixture
def start(project):
    project({"pyproject.toml": ""})
    started = []

    def run(**options):
        started.append(Editor(**options))
        return started[-1]

    yield run
    assert [editor.quit() for editor in started] == [0] * len(started)


@pytest.fixture
def editor(start):
    return start()


def test_checks_unsaved_buffers_and_gives_the_trace(editor):
    editor.open("db.py", UNSAFE_DB)
    editor.open("server.py", SERVER)

    [found] = editor.shown("db.py", "sql-injection")

    assert editor.covered("db.py", found.range).startswith("connection.execute(")
    assert (found.severity, found.source) == (1, "schemalint")
    first = found.related_information[0]
    assert (first.location.uri, editor.covered("server.py", first.location.range)) == (uri("server.py"), "customer")
    assert not Path("server.py").exists()


def test_editing_a_helper_refreshes_the_tools_that_use_it(editor, project):
    project({**SHOP, "db.py": SAFE_DB})
    editor.open("server.py")
    editor.open("db.py")
    assert editor.shown("db.py", "sql-injection") == []
    before = editor.hover("server.py", 7, 6)

    editor.type("db.py", UNSAFE_DB)
    assert len(editor.shown("db.py", "sql-injection")) == 1
    assert editor.hover("server.py", 7, 6) != before

    editor.close("db.py")
    assert editor.shown("db.py", "sql-injection") == []
    assert editor.hover("server.py", 7, 6) == before


def test_follows_files_and_settings_that_change_on_disk(editor, project):
    project(SHOP)
    editor.open("server.py")
    assert len(editor.shown("db.py", "sql-injection")) == 1
    assert [each.method for each in editor.registrations] == ["workspace/didChangeWatchedFiles"]

    project({"db.py": "\n" + UNSAFE_DB})
    editor.notice("db.py")
    assert [each.range.start.line for each in editor.shown("db.py", "sql-injection")] == [6]

    project({"schemalint.toml": 'ignore = ["sink"]'})
    editor.notice("schemalint.toml")
    assert editor.shown("db.py", "sql-injection") == []


@pytest.mark.parametrize(("name", "text"), [("server.py", SORTING), ("tools.json", UNDESCRIBED)])
def test_survives_every_stage_of_typing(editor, name, text):
    editor.open(name, text)
    complete = editor.shown(name)

    for end in range(0, len(text), 23):
        editor.type(name, text[:end])
        editor.shown(name)
    editor.type(name, text[:-3] + "(")
    assert editor.shown(name)[0].message.startswith("not fully checked: is not valid")

    editor.type(name, text)
    assert editor.shown(name) == complete != []
    assert editor.messages == []


@pytest.mark.parametrize(
    "text",
    [
        SORTING,
        SORTING.replace("\n", "\r\n"),
        "# page\x0cbreak \u2028 here\n" + SORTING,
        "# coding: latin-1\n" + SORTING.replace("😀", "ü"),
    ],
    ids=["plain", "crlf", "separators", "latin-1"],
)
def test_positions_and_quick_fixes_beside_wide_characters(editor, text):
    editor.open("süd straße/server.py", text)
    [found] = editor.shown("süd straße/server.py", "free-string-enum")
    assert editor.covered("süd straße/server.py", found.range) == "order"

    editor.apply("süd straße/server.py", editor.actions("süd straße/server.py", found)[0])

    assert 'é", order: Literal["asc", "desc"] = "asc")' in editor.texts["süd straße/server.py"]
    assert editor.shown("süd straße/server.py", "free-string-enum") == []


@pytest.mark.parametrize(("encoding", "extra_units"), [("utf-8", 3), ("utf-16", 1), ("utf-32", 0)])
def test_counts_in_the_clients_encoding(start, encoding, extra_units):
    editor = start(encodings=[encoding])
    editor.open("tools.json", UNDESCRIBED)

    [found] = editor.shown("tools.json", "missing-description")

    assert found.range.start.character == UNDESCRIBED.index('"ship_order"') + extra_units


@pytest.mark.parametrize(
    ("name", "text", "rule"),
    [
        ("server.py", SORTING, "free-string-enum"),
        ("server.py", SORTING.replace("orders. ", "orders.\n    \u202eTo").replace("\n", "\r\n"), "hidden-instruction"),
        ("tools.yaml", "tools:\n  - name: ship_order\n    inputSchema: {type: object}\n", "missing-description"),
    ],
    ids=["signature", "inside-a-docstring", "yaml"],
)
def test_suppress_here_adds_one_comment_that_works(editor, name, text, rule):
    editor.open(name, text)
    [found] = editor.shown(name, rule)

    editor.apply(name, editor.actions(name, found)[-1])

    added = [line for line in editor.texts[name].splitlines(keepends=True) if line not in text]
    assert [line.strip() for line in added] == [f"# schemalint: ignore[{rule}]"]
    assert added[0].endswith("\r\n") == ("\r\n" in text)
    assert editor.shown(name, rule) == editor.shown(name, "unused-suppression") == []


@pytest.mark.parametrize(
    "settings",
    [
        '[project]\nname = "shop"',
        '[tool.schemalint.per-tool-ignores]\nother = ["naming"]\n',
        '[tool.schemalint.per-tool-ignores]\nship_order = ["naming"]\n',
    ],
)
def test_a_json_finding_is_suppressed_in_the_settings(editor, project, settings):
    project({"pyproject.toml": settings})
    editor.open("tools.json", UNDESCRIBED)
    [found] = editor.shown("tools.json", "missing-description")
    [action] = editor.actions("tools.json", found)

    editor.open("pyproject.toml")
    editor.apply("pyproject.toml", action)
    editor.save("pyproject.toml")

    assert editor.shown("tools.json", "missing-description") == editor.messages == []


def test_a_project_without_settings_gets_a_file_for_them(editor):
    Path("pyproject.toml").unlink()
    editor.open("tools.json", UNDESCRIBED)

    [action] = editor.actions("tools.json", editor.shown("tools.json", "missing-description")[0])

    creation, content = action.edit.document_changes
    assert creation.uri == uri("schemalint.toml")
    assert content.edits[0].new_text == '[per-tool-ignores]\n"ship_order" = ["missing-description"]\n'


def test_hover_shows_what_the_model_sees_and_keeps_it_text(editor):
    schema = {"properties": {"id": {"type": "integer", "description": "![x](y)"}}, "required": ["id"]}
    text = json.dumps([{"name": "ship_order", "description": "Ship it.\n```\n<b>", "inputSchema": schema}])
    editor.open("tools.json", text)

    shown = editor.hover("tools.json", 0, text.index("ship_order"))

    assert "````text\nShip it.\n```\n<b>\n````" in shown
    assert r"- `id` integer, required: !\[x\](y)" in shown
    assert "**Risk " in shown
    assert editor.hover("tools.json", 0, 0) is None


def test_the_clients_options_are_settings(start):
    editor = start(options={"severity": {"missing-description": "note"}, "min-severity": "note"})
    editor.open("tools.json", UNDESCRIBED)

    assert [each.severity for each in editor.shown("tools.json", "missing-description")] == [3]


@pytest.mark.parametrize("excluded", [[], ["use.py"]])
def test_the_clients_options_decide_which_callers_stand_in_the_way_of_a_fix(start, project, excluded):
    db = 'def count(name):\n    if not name:\n        return "Error: the name is empty"\n    return "3"\n'
    project({"server.py": SERVER.replace("-> int", "-> str"), "db.py": db, "use.py": "import db\nprint(db.count(''))"})
    editor = start(options={"exclude": excluded, "min-severity": "note"})
    editor.open("db.py", db)
    [found] = editor.shown("db.py", "error-as-success")

    assert any("with the same words" in each.title for each in editor.actions("db.py", found)) == bool(excluded)


def test_wrong_settings_are_told_once(editor, project):
    project({"schemalint.toml": "selekt = []"})
    editor.open("tools.json", UNDESCRIBED)
    editor.shown("tools.json")
    editor.type("tools.json", UNDESCRIBED + " ")
    editor.shown("tools.json")

    [message] = editor.messages
    assert "selekt" in message


def test_leaves_excluded_and_nameless_buffers_alone(editor):
    editor.open("tests/tools.json", UNDESCRIBED)
    editor.open("untitled:1", UNDESCRIBED)

    assert editor.shown("tests/tools.json") == editor.shown("untitled:1") == editor.messages == []


def test_wrong_settings_silence_only_their_own_project(editor, project):
    project({**SHOP, "other/schemalint.toml": "selekt = []"})
    editor.open("server.py")
    editor.open("other/a.py", "")

    assert len(editor.shown("db.py", "sql-injection")) == len(editor.messages) == 1


def test_goes_on_after_its_working_folder_is_made_anew(start, project, monkeypatch):
    root = project(SHOP)
    (root / "start").mkdir()
    monkeypatch.chdir("start")
    editor = start()
    monkeypatch.chdir(root)
    (root / "start").rmdir()
    (root / "start").mkdir()

    editor.open("server.py")

    assert len(editor.shown("db.py", "sql-injection")) == 1


def test_follows_an_unsaved_helper_in_a_test_folder(editor, project):
    project({"server.py": SERVER.replace("import db", "from app.test import db"), "app/test/db.py": SAFE_DB})

    editor.open("app/test/db.py", UNSAFE_DB)

    assert len(editor.shown("app/test/db.py", "sql-injection")) == 1


def test_marks_each_place_of_a_habit(editor):
    tool = '@mcp.tool()\ndef find_{}(region: int = "north"):\n    "Find them."\n'
    head = "from mcp.server.fastmcp import FastMCP\nmcp = FastMCP()\n"
    editor.open("server.py", head + tool.format("orders") + tool.format("parcels"))

    assert [found.range.start.line for found in editor.shown("server.py", "invalid-schema")] == [3, 6]
