"""Polices every page in rules/: its metadata, its layout, and that its examples and their fixes are true."""

import ast
import json
import re
import runpy
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

import schemalint
from schemalint.catalog.rules import all_rules, rule_families
from schemalint.model.finding import SEVERITY_RANK

ROOT = Path(__file__).parents[2]
# Users have these names in their settings and suppressions, so none may be renamed or dropped.
PUBLIC_NAMES = {
    "naming": "vague-name vague-parameter-name duplicate-tool-name ambiguous-tools inconsistent-parameters",
    "description": """missing-description missing-parameter-description vague-description stale-reference
        hidden-instruction""",
    "schema": """free-string-enum generic-setter do-everything-tool untyped-parameter name-instead-of-id invalid-schema
        handler-mismatch provider-incompatible token-budget""",
    "sink": """sql-injection shell-injection argument-injection code-injection path-traversal request-forgery
        template-injection unsafe-deserialization url-path-injection""",
    "result": """uninformative-error error-as-success leaky-error unbounded-result missing-output-schema
        output-mismatch unserializable-result binary-as-text""",
    "runtime": "stdout-on-stdio inherited-stdin blocking-call missing-timeout tool-not-callable",
    "authority": """unguarded-destructive misleading-annotation prompt-only-permission model-supplied-authority
        unchecked-ownership""",
    "loop": """unchecked-dispatch unvalidated-arguments missing-call-id unhandled-tool-error result-in-system-prompt
        schemaless-output unanswered-tool-call orphaned-tool-result""",
    "recording": """failed-call invalid-arguments unknown-tool unknown-parameter malformed-json large-result
        invalid-result changed-definition""",
    "meta": "unused-suppression unresolved-tool unread-source",
}
SECTIONS = ["What it does", "Why it matters", "Bad", "Good", "When to suppress"]
FILE_NAMES = {"python": "server.py", "json": "tools.json", "yaml": "tools.yaml", "typescript": "server.ts"}
PARSERS = {"server.py": ast.parse, "tools.json": json.loads, "tools.yaml": yaml.safe_load}


def sections(rule):
    _, *parts = re.split(r"^## (.+)\n", rule.page, flags=re.MULTILINE)
    return dict(zip(parts[::2], parts[1::2], strict=True))


def examples(rule, title):
    """The files of each example in a section. A TOML block holds the settings for all of them."""
    blocks = re.findall(r"^```(\w*)\n(.*?)^```$", sections(rule).get(title, ""), re.MULTILINE | re.DOTALL)
    settings = "".join(text for language, text in blocks if language == "toml").replace("[tool.schemalint]", "")
    return [{FILE_NAMES[kind]: text, "schemalint.toml": settings} for kind, text in blocks if kind in FILE_NAMES]


def each_example(title):
    cases = [
        pytest.param(rule, files, id=f"{rule.name}-{number}")
        for rule in all_rules()
        if rule.family != "recording"  # Their examples need a recording: see tests/calls.
        for number, files in enumerate(examples(rule, title), 1)
    ]
    return pytest.mark.parametrize(("rule", "files"), cases)


def each_rule(rules):
    return pytest.mark.parametrize("rule", rules, ids=lambda rule: rule.name)


def test_every_public_name_has_a_page():
    public = {name: family for family, names in PUBLIC_NAMES.items() for name in names.split()}

    assert rule_families() == public


def test_every_check_has_a_page():
    paths = [path for path in ROOT.glob("schemalint/checks/*/*.py") if "\ndef check_" in path.read_text("utf-8")]

    assert {path.stem.replace("_", "-"): path.parent.name for path in paths}.items() <= rule_families().items()


@each_rule(all_rules())
def test_metadata_and_layout(rule):
    assert rule.severity in SEVERITY_RANK
    assert isinstance(rule.fixable, bool)
    assert re.fullmatch(r"[A-Z`][^|\n]{15,120}\.", rule.summary)
    assert [title for title, text in sections(rule).items() if title in SECTIONS and text.strip()] == SECTIONS
    assert examples(rule, "Bad")
    assert examples(rule, "Good")


@each_example("Bad")
def test_a_bad_example_is_reported(lint, rule, files):
    findings = [finding for finding in lint(files) if finding.rule == rule.name]

    assert findings
    assert rule.severity == "note" or any(finding.severity != "note" for finding in findings)
    for finding in findings:
        assert SEVERITY_RANK[finding.severity] <= SEVERITY_RANK[rule.severity]
        assert finding.help
        assert rule.fixable or not finding.fix


@each_example("Good")
def test_a_good_example_is_read_and_not_reported(project, rule, files):
    report = schemalint.check(project(files), min_severity="note")

    assert report.problems == ()
    assert report.tools or rule.family == "loop"
    assert [finding.message for finding in report.findings if finding.rule == rule.name] == []


@each_rule([rule for rule in all_rules() if rule.fixable])
def test_fixes_parse_clear_their_findings_and_converge(lint, rule):
    fixed_any = False
    for files in examples(rule, "Bad"):
        [name] = files.keys() & PARSERS.keys()
        without_fix = {finding.fingerprint for finding in lint(files, rule.name) if not finding.fix}

        fixed = fix(rule, name)

        PARSERS[name](fixed)
        assert {finding.fingerprint for finding in lint({}, rule.name)} <= without_fix
        assert fix(rule, name) == fixed
        fixed_any |= fixed != files[name]
        Path(name).unlink()
    assert fixed_any


def fix(rule, name):
    arguments = ["check", "--select", rule.name, "--min-severity", "note", "--fix", "--unsafe-fixes", name]
    done = subprocess.run([sys.executable, "-m", "schemalint", *arguments], capture_output=True, text=True)
    assert done.returncode in (0, 1), done.stderr
    return Path(name).read_text(encoding="utf-8")


def test_the_reference_is_current():
    generator = runpy.run_path(str(ROOT / "scripts/generate_rule_reference.py"))

    is_current = generator["REFERENCE"].read_text(encoding="utf-8") == generator["reference"]()

    assert is_current, "run: python scripts/generate_rule_reference.py"
