import json
import os
import pty
import re
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from engine_samples import CLEAN, COMMAND, SAFE_DB, SHOP, UNDESCRIBED, UNSAFE_DB, cli, definition, tool_list

from schemalint.cli import progress
from schemalint.cli.commands.check import command

BROKEN = '[{"name": "a",\n"inputSchema": {'
FIX = ("--select", "sink", "--unsafe-fixes")


@pytest.mark.parametrize(
    ("content", "arguments", "status"),
    [
        (CLEAN, [], 0),
        (UNDESCRIBED, [], 1),
        (UNDESCRIBED, ["--fail-on", "never"], 0),
        (UNDESCRIBED, ["--ignore", "sink,description"], 0),
        (UNDESCRIBED, ["--exclude", "*.json"], 0),
        (UNDESCRIBED, ["--fail-on", "never", "--max-risk", "1"], 1),
        (BROKEN, ["--fail-on", "never"], 2),
        (CLEAN, ["--select", "sinks"], 2),
        (CLEAN, ["missing.py"], 2),
        (CLEAN, ["-"], 2),
        (CLEAN, ["--config", "missing.toml"], 2),
        (CLEAN, ["--update-baseline"], 2),
        (CLEAN, ["--output", "tools.json/report.txt"], 2),
    ],
    ids=lambda value: " ".join(value) if isinstance(value, list) else "",
)
def test_exit_status(project, content, arguments, status):
    project({"tools.json": content})

    done = cli("check", *arguments)

    assert done.returncode == status
    assert "Traceback" not in done.stderr and "internal error" not in done.stderr
    assert done.stderr or status != 2


def test_a_problem_leaves_the_other_files_reported(project):
    project({"a.json": BROKEN, "b.json": UNDESCRIBED})

    done = cli("check", "--format", "json")

    report = json.loads(done.stdout)
    assert [(problem["path"], problem["line"]) for problem in report["problems"]] == [("a.json", 2)]
    assert [finding["path"] for finding in report["findings"]] == ["b.json"]
    assert done.stderr.startswith("a.json:2: ")


def test_output_goes_to_a_file_and_the_summary_to_standard_error(project):
    root = project({"tools.json": UNDESCRIBED})

    done = cli("check", "--format", "sarif", "--output", "out/report.sarif")

    assert (done.stdout, done.stderr.count("\n")) == ("", 1)
    assert len(json.loads((root / "out/report.sarif").read_text())["runs"][0]["results"]) == 1


def test_reports_are_utf8_in_any_locale(project):
    project({"größe.json": UNDESCRIBED})

    assert cli("check", "--format", "concise", PYTHONIOENCODING="ascii").stdout.startswith("größe.json:")


def test_standard_input_stands_for_a_file_of_the_project(project):
    project({**SHOP, "db.py": SAFE_DB})

    done = cli("check", "-", "--stdin-filename", "db.py", "--select", "sink", stdin=UNSAFE_DB)

    assert "WHERE name = '{name}'" in done.stdout
    assert cli("check", "--select", "sink").returncode == 0


def test_fix_writes_and_what_remains_decides(project):
    root = project(SHOP)

    done = cli("check", "--fix", *FIX)

    assert (done.returncode, (root / "db.py").read_text()) == (0, SAFE_DB)
    assert "Fixed 1 finding" in done.stdout


def test_unsafe_fixes_must_be_asked_for(project):
    root = project(SHOP)

    assert cli("check", "--fix", "--select", "sink").returncode == 1
    assert (root / "db.py").read_text() == UNSAFE_DB


def test_a_read_only_file_is_a_problem(project):
    (project(SHOP) / "db.py").chmod(0o444)

    done = cli("check", "--fix", *FIX)

    assert (done.returncode, "read-only" in done.stderr) == (2, True)


def test_diff_writes_nothing_and_git_applies_it(project):
    root = project(SHOP)

    done = cli("check", "--diff", *FIX)
    assert (done.returncode, (root / "db.py").read_text()) == (1, UNSAFE_DB)

    subprocess.run(["git", "apply"], input=done.stdout, text=True, check=True)
    again = cli("check", "--diff", *FIX)
    assert (again.returncode, again.stdout, (root / "db.py").read_text()) == (0, "", SAFE_DB)


def test_fixing_standard_input_prints_the_result(project):
    root = project({**SHOP, "db.py": ""})

    done = cli("check", "-", "--stdin-filename", "db.py", "--fix", *FIX, stdin=UNSAFE_DB)

    assert (done.stdout, (root / "db.py").read_text()) == (SAFE_DB, "")


def test_fixing_standard_input_leaves_the_files_that_it_leads_to(project):
    root = project(SHOP)
    piped = ("check", "-", "--stdin-filename", "server.py", *FIX)

    done = cli(*piped, "--fix", stdin=SHOP["server.py"])

    assert (done.returncode, done.stdout, (root / "db.py").read_text()) == (1, SHOP["server.py"], UNSAFE_DB)
    assert cli(*piped, "--diff", stdin=SHOP["server.py"]).stdout == ""


@pytest.mark.parametrize("format", ["text", "json"])
@pytest.mark.parametrize(
    ("caller", "options", "is_fixable"),
    [
        ("tests/use.py", [], True),
        ("tests/use.py", ["--include-tests"], False),
        ("use.py", [], False),
        ("use.py", ["--exclude", "use.py"], True),
        ("use.py", ["--config", "ci.toml"], True),
    ],
)
def test_a_fix_is_offered_only_if_the_same_options_make_it(project, format, caller, options, is_fixable):
    server = SHOP["server.py"].replace("-> int", "-> str")
    db = 'def count(name):\n    if not name:\n        return "Error: the name is empty"\n    return "3"\n'
    use = "import db\nprint(db.count(''))"
    project({**SHOP, "server.py": server, "db.py": db, caller: use, "ci.toml": 'exclude = ["use.py"]'})
    options = ["check", "--select", "error-as-success", "--min-severity", "note", *options]

    is_offered = "with the same words" in cli(*options, "--format", format).stdout

    assert is_offered == bool(cli(*options, "--diff", "--unsafe-fixes").stdout) == is_fixable


def test_adopting_a_baseline(project):
    project(SHOP)

    assert cli("check", "--baseline", "known.json", "--update-baseline").returncode == 0
    assert cli("check", "--baseline", "known.json").returncode == 0
    project({"tools.json": UNDESCRIBED})
    assert cli("check", "--baseline", "known.json").returncode == 1


def test_a_closed_pipe_is_quiet_and_keeps_the_status(project):
    project({"tools.json": UNDESCRIBED})
    reader, writer = os.pipe()
    os.close(reader)

    done = subprocess.run([*COMMAND, "check"], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)

    assert (done.returncode, done.stderr) == (1, b"")


def test_ctrl_c_during_an_analysis_ends_the_run_at_once(project):
    project({"tools.json": CLEAN})
    stalled = (
        "import signal, time, schemalint.cli, schemalint.engine.execution.analysis as analysis\n"
        "signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        "analysis.analyse = lambda *arguments: (print('started', flush=True), time.sleep(600))\n"
        "schemalint.cli.main()"
    )
    with subprocess.Popen(
        [sys.executable, "-c", stalled, "check"], stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as run:
        run.stdout.readline()
        run.send_signal(signal.SIGINT)

        assert (run.communicate(timeout=120), run.returncode) == ((b"", b"\nInterrupted.\n"), 130)


def test_the_progress_bar_waits_and_cleans_up(monkeypatch):
    screen, terminal = pty.openpty()
    times = iter([0, 0.5, 2])
    with open(terminal, "w") as stderr, monkeypatch.context() as patch:
        patch.setenv("TERM", "xterm")
        patch.setattr(sys, "stderr", stderr)
        patch.setattr(progress.time, "monotonic", times.__next__)
        with progress.progress_bar() as draw:
            draw(0.1)
            draw(0.5)
    shown = b""
    while shown.count(b"\r") < 3:
        shown += os.read(screen, 999)
    os.close(screen)

    bar = b"Checking [############------------]  50% 2 s"
    assert shown == b"\r" + bar + b"\r" + b" " * len(bar) + b"\r"


def test_messages_pass_no_escape_sequences(project):
    project({"schemalint.toml": 'ignore = ["\\u001b[2J"]'})

    assert "`\\x1b[2J`" in cli("check").stderr


def test_a_cache_hit_imports_no_analysis(project):
    project({**SHOP, "tools.json": tool_list(definition())})
    cli("check")

    imported = cli("check", "--format", "concise", PYTHONPROFILEIMPORTTIME="1").stderr

    assert "schemalint.engine.storage.cache" in imported
    assert not re.search(r" (schemalint\.(python|flow|fixes)|libcst|jsonschema|pygments|yaml)\b", imported)


def test_the_manual_names_every_option():
    manual = (Path(__file__).parents[2] / "docs" / "cli.md").read_text(encoding="utf-8")
    options = [option.opts[0] for option in command.params if option.opts[0].startswith("--")]

    assert [option for option in options if f"`{option}" not in manual] == []


def test_a_path_through_a_link_to_the_working_directory_is_the_same_path(project, tmp_path_factory):
    link = tmp_path_factory.mktemp("links") / "here"
    link.symlink_to(project({"tools.json": UNDESCRIBED, "old/tools.json": UNDESCRIBED}))

    listed = cli("check", str(link), "--exclude", f"{link}/old/", "--format", "concise")
    cli("check", str(link), "--baseline", "known.json", "--update-baseline")

    assert [line.split(":")[0] for line in listed.stdout.splitlines()[:-1]] == ["tools.json"]
    assert cli("check", "--baseline", f"{link}/known.json").returncode == 0


def test_failing_on_notes_reports_them(project):
    project({"tools.json": tool_list(definition(description="Count open invoices."))})

    assert cli("check").returncode == 0
    assert cli("check", "--fail-on", "note").returncode == 1
    assert cli("check", "--fail-on", "note", "--min-severity", "warning").returncode == 0
