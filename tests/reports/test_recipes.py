"""The bundled example, the GitHub action and the CI recipes, run as their users run them."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

import schemalint

ROOT = Path(__file__).parents[2]
SCRIPTS = Path(sys.executable).parent
ACTION = yaml.safe_load((ROOT / "action.yml").read_text(encoding="utf-8"))


@pytest.fixture
def repository(project):
    """A working directory with a copy of the example."""
    root = project({})
    shutil.copytree(ROOT / "examples/helpdesk", root / "my server")
    return root


@pytest.fixture
def action(repository, tmp_path_factory):
    """Run the action's last step as the runner does, with this environment standing in for the one it installs."""
    temporary = tmp_path_factory.mktemp("runner")
    (temporary / "schemalint").symlink_to(SCRIPTS.parent)
    step = ACTION["runs"]["steps"][-1]

    def run(**inputs):
        values = {f"${{{{ inputs.{name} }}}}": inputs.get(name, it["default"]) for name, it in ACTION["inputs"].items()}
        environment = {
            **os.environ,
            **{name: values[expression] for name, expression in step["env"].items()},
            "RUNNER_TEMP": str(temporary),
            "GITHUB_ACTION_PATH": str(ROOT),
            "GITHUB_OUTPUT": str(temporary / "output"),
            "GITHUB_STEP_SUMMARY": str(repository / "summary.md"),
        }
        done = subprocess.run(["bash", "-eo", "pipefail", "-c", step["run"]], env=environment, capture_output=True)
        outputs = dict(line.split("=", 1) for line in (temporary / "output").read_text().splitlines())
        return done.returncode, done.stdout.decode(), outputs

    return run


def test_the_example_has_the_faults_that_its_readme_lists():
    rows = re.findall(r"^\| `(\w+)` \|.*\|(.*)\|$", (ROOT / "examples/README.md").read_text("utf-8"), re.MULTILINE)
    listed = {tool: set(re.findall(r"`(.+?)`", rules)) for tool, rules in rows}

    report = schemalint.check(ROOT / "examples/helpdesk")

    names = [rated.tool.name for rated in report.tools]
    assert listed == {name: {found.rule for found in report.findings if name in found.tools} for name in names}


def test_the_action_fails_on_findings_and_still_writes_every_report(action):
    status, log, outputs = action(**{"paths": "my server\n\n", "sarif-file": "out/a.sarif"})

    assert (status, outputs) == (1, {"exit-code": "1", "sarif-file": "out/a.sarif"})
    assert outputs.keys() == ACTION["outputs"].keys()
    assert "::error file=my server/store.py," in log
    results = json.loads(Path("out/a.sarif").read_text(encoding="utf-8"))["runs"][0]["results"]
    assert "sql-injection" in {result["ruleId"] for result in results}
    assert "`sql-injection`" in Path("summary.md").read_text(encoding="utf-8")


def test_the_action_passes_options_on_without_expanding_them(action):
    status, log, _ = action(args="--fail-on never\n--ignore sink --exclude *.txt")

    assert status == 0
    assert "::warning " in log
    assert "sql-injection" not in log


def test_the_action_offers_no_stale_report_after_wrong_usage(action):
    Path("schemalint.sarif").write_text("{}")

    status, log, outputs = action(args="--select no-such-rule")

    assert (status, outputs) == (2, {"exit-code": "2"})
    assert re.fullmatch(r"::stop-commands::(\w{32})\n.*no-such-rule.*\n::\1::\n", log, re.DOTALL)


@pytest.mark.skipif(not shutil.which("actionlint"), reason="actionlint is not on the PATH")
def test_actionlint_accepts_the_workflow_and_knows_the_actions_inputs(project):
    # actionlint reads the inputs and outputs of local actions only.
    workflow = (ROOT / "examples/ci/github.yml").read_text(encoding="utf-8").replace("OWNER/schemalint@REF", "./")

    def actionlint(text):
        project({".git/HEAD": "", "action.yml": (ROOT / "action.yml").read_bytes(), ".github/workflows/a.yml": text})
        done = subprocess.run(["actionlint"], capture_output=True, text=True)
        return done.stdout + done.stderr

    assert actionlint(workflow) == ""
    assert 'input "arguments" is not defined' in actionlint(workflow.replace("args:", "arguments:"))


def test_the_gitlab_job_fails_on_findings_and_leaves_its_artifacts(repository):
    job = yaml.safe_load((ROOT / "examples/ci/gitlab.yml").read_text(encoding="utf-8"))["schemalint"]
    environment = {**os.environ, "PATH": f"{SCRIPTS}{os.pathsep}{os.environ['PATH']}"}

    done = subprocess.run(["sh", "-ec", "\n".join(job["script"])], env=environment, capture_output=True)

    assert done.returncode == 1
    issues = json.loads(Path(job["artifacts"]["reports"]["codequality"]).read_text(encoding="utf-8"))
    assert len({issue["fingerprint"] for issue in issues}) == len(issues) > 0
    assert all(Path(path).is_file() for path in job["artifacts"]["paths"])


@pytest.mark.parametrize("recipe", ["github.yml", "gitlab.yml"])
def test_the_docs_show_the_tested_recipes(recipe):
    assert (ROOT / "examples/ci" / recipe).read_text("utf-8") in (ROOT / "docs/ci.md").read_text("utf-8")
