import pytest
from engine_samples import CLEAN, SAFE_DB, SHOP, UNSAFE_DB, cli

FILES = {**SHOP, "tools.json": CLEAN, "old.json": CLEAN, "known.json": '{"version": 1, "findings": []}'}


@pytest.mark.parametrize(
    "line",
    [
        "check tools.json -o ./tools.json",
        "check -o tools.json",
        "check -o db.py",
        "check --diff -o db.py",
        "check -o pyproject.toml",
        "check --baseline known.json -o known.json",
        "tools tools.json -o tools.json",
        "tools -o tools.json",
        "diff old.json tools.json -o tools.json",
    ],
)
def test_a_report_does_not_overwrite_an_input(project, line):
    root = project(FILES)

    done = cli(*line.split())

    assert (done.returncode, "would overwrite" in done.stderr) == (2, True)
    assert {name: (root / name).read_text() for name in FILES} == FILES


@pytest.mark.parametrize("format", ["json", "sarif", "gitlab"])
def test_a_report_replaces_an_earlier_one(project, format):
    project(SHOP)

    assert [cli("check", "--format", format, "-o", "report.json").returncode for _ in range(2)] == [1, 1]


def test_a_list_of_tools_replaces_an_earlier_one(project):
    listed = project(SHOP) / "listed.json"

    runs = [(cli("tools", "--format", "json", "-o", "listed.json").returncode, listed.read_text()) for _ in range(2)]

    assert runs[0] == runs[1] == (0, runs[0][1])


def test_fixed_standard_input_may_replace_a_python_file(project):
    root = project({**SHOP, "fixed.py": ""})

    cli("check", "-", "--stdin-filename", "db.py", "--fix", "--unsafe-fixes", "-o", "fixed.py", stdin=UNSAFE_DB)

    assert (root / "fixed.py").read_text() == SAFE_DB


@pytest.mark.parametrize("output", ["-", ""])
def test_a_dash_or_nothing_is_standard_output(project, output):
    project({"tools.json": CLEAN})

    assert cli("check", "-o", output).stdout.startswith("Checked 1 tool")


def test_a_rewritten_baseline_keeps_its_mode(project):
    baseline = project(FILES) / "known.json"
    baseline.chmod(0o600)

    cli("check", "--baseline", "known.json", "--update-baseline")

    assert ("sql-injection" in baseline.read_text(), baseline.stat().st_mode & 0o777) == (True, 0o600)
