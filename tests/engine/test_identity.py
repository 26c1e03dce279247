"""Merging, fingerprints and baselines: when two findings are the same."""

import json
import shutil

import pytest
from engine_samples import SAFE_DB, SECOND_TOOL, SERVER, SHOP, UNDESCRIBED, UNSAFE_DB

import schemalint
from schemalint.engine.rebaselining import update_baselines
from schemalint.engine.request import Request

REFORMATTED_DB = '''\
"""Moved, wrapped and requoted, with a local renamed."""

import sqlite3


def count(who):
    link = sqlite3.connect("shop.db")
    return len(
        link.execute(
            # A comment.
            f"""SELECT id FROM orders WHERE name = '{who}' LIMIT 99""",
        ).fetchall()
    )
'''
SECOND_SINK = """    connection.execute(f"INSERT INTO visits VALUES ('{name}')")\n    return"""


def sinks(*paths, **settings):
    return schemalint.check(*paths, select=["sink"], **settings).findings


def record(*paths, **overrides):
    update_baselines(Request(paths or (".",), {"baseline": "known.json", **overrides}))
    with open("known.json") as file:
        return json.load(file)["findings"]


def test_one_sink_is_one_finding_for_all_its_tools(project):
    project({**SHOP, "server.py": SERVER + SECOND_TOOL})

    [finding] = sinks()

    assert finding.tools == ("count_orders", "count_buyer_purchases")
    assert finding.parameters == ("customer", "buyer")
    assert "`count_buyer_purchases`" in finding.message


def test_a_finding_is_the_same_whichever_file_is_named(project):
    project({**SHOP, "second.py": "import db\nfrom server import mcp\n" + SECOND_TOOL})

    assert sinks("second.py") == sinks("db.py") == sinks()


def test_a_spliced_and_a_whole_argument_stay_apart(project):
    db = "import sqlite3\n\ndef count(sql):\n    return sqlite3.connect('shop.db').execute(sql).fetchone()\n"
    spliced = SECOND_TOOL.replace("count(buyer)", """count(f"SELECT 1 FROM orders WHERE name = '{buyer}'")""")
    project({"db.py": db, "server.py": SERVER + spliced})

    assert [(finding.severity, finding.parameters) for finding in sinks()] == [
        ("error", ("buyer",)),
        ("warning", ("customer",)),
    ]


def test_fingerprints_survive_reformatting_and_moving_the_project(project, tmp_path_factory):
    root = project(SHOP)
    [before] = sinks()
    project({"db.py": REFORMATTED_DB})

    [after] = sinks(shutil.copytree(root, tmp_path_factory.mktemp("elsewhere") / "shop"))

    assert after.fingerprint == before.fingerprint


def test_a_new_sink_does_not_take_over_an_old_fingerprint(project):
    project(SHOP)
    [old] = sinks()
    project({"db.py": UNSAFE_DB.replace("    return", SECOND_SINK)})

    new, moved = sinks()

    assert new.fingerprint != old.fingerprint == moved.fingerprint


def test_twin_projects_have_distinct_fingerprints(project):
    project({f"{folder}/{name}": text for folder in "ab" for name, text in SHOP.items()})

    assert len({finding.fingerprint for finding in sinks()}) == 2


def test_a_baseline_survives_reformatting(project):
    project(SHOP)
    record()
    project({"db.py": REFORMATTED_DB, "server.py": "\n\n" + SERVER})

    report = schemalint.check(baseline="known.json")

    assert (report.findings, report.passed) == ((), True)
    assert report.baselined >= 1


def test_a_new_tool_at_a_known_sink_is_new(project):
    project(SHOP)
    record()
    project({"server.py": SERVER + SECOND_TOOL})

    assert [finding.tools for finding in sinks(baseline="known.json")] == [("count_buyer_purchases",)]


@pytest.mark.parametrize("db", [UNSAFE_DB, SAFE_DB], ids=["beside the old", "instead of the old"])
def test_a_new_sink_of_a_known_tool_is_new(project, db):
    project(SHOP)
    record()
    project({"db.py": db.replace("    return", SECOND_SINK)})

    assert [finding.span.line for finding in sinks(baseline="known.json")] == [6]


def test_a_copy_of_a_known_sink_is_not_hidden(project):
    project(SHOP)
    record()
    project(
        {"db.py": UNSAFE_DB.replace("    return", UNSAFE_DB.splitlines()[-1].replace("return", "_ =") + "\n    return")}
    )

    assert len(sinks(baseline="known.json")) == 2


def test_updating_keeps_what_the_run_did_not_check(project):
    root = project({**SHOP, "tools.json": UNDESCRIBED})
    everything = record()

    assert record("tools.json") == record(select=["description"]) == everything
    assert record(**{"min-severity": "error"}) == everything
    project({"db.py": "def count(:"})
    assert record() == everything

    project({"db.py": SAFE_DB})
    (root / "tools.json").unlink()
    assert {entry["rule"] for entry in record()}.isdisjoint({"sql-injection", "missing-description"})


def test_the_baseline_of_the_settings_works_from_any_folder(project, monkeypatch):
    root = project({"schemalint.toml": "baseline = 'known.json'", "app/tools.json": UNDESCRIBED})
    record()
    monkeypatch.chdir(root / "app")

    assert schemalint.check().baselined == 1


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("<<<<<<< HEAD", "not valid JSON"),
        pytest.param("[" * 100_000, "not a schemalint baseline", id="deep"),
        ('{"version": 2}', "version is 2"),
        ("[]", "not a schemalint baseline"),
    ],
)
def test_a_wrong_baseline_is_refused_and_never_overwritten(project, content, message):
    root = project({"known.json": content})

    with pytest.raises(schemalint.UsageError, match=message):
        record()
    assert (root / "known.json").read_text() == content


def test_a_missing_baseline_is_refused(project):
    project({})

    with pytest.raises(schemalint.UsageError, match="create it with --update-baseline"):
        schemalint.check(baseline="known.json")
