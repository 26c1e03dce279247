"""How code is laid out, and what its locals are called, changes no finding."""

import re
from pathlib import Path
from random import Random

import pytest
from rewriting import reformatted, with_locals_renamed

from schemalint.catalog.rules import all_rules

EXAMPLE = Path(__file__).parents[2] / "examples" / "helpdesk"
# Rewriting drops comments, and so suppressions.
PROJECTS = {
    f"{rule.name}-{number}": {"server.py": source}
    for rule in all_rules()
    for number, source in enumerate(re.findall(r"^```python\n(.*?)^```$", rule.page, re.MULTILINE | re.DOTALL), 1)
    if "# schemalint" not in source
} | {"helpdesk": {path.name: path.read_text(encoding="utf-8") for path in EXAMPLE.glob("*.py")}}


def identities(findings):
    return sorted((each.rule, each.tools, each.parameters, each.severity, each.fingerprint) for each in findings)


@pytest.mark.parametrize("name", PROJECTS)
def test_rewritten_code_has_the_same_findings(lint, name):
    expected = identities(lint(PROJECTS[name]))
    random = Random(name)

    for rewrite in (reformatted, reformatted, with_locals_renamed):
        files = {file: rewrite(source, random) for file, source in PROJECTS[name].items()}

        assert identities(lint(files)) == expected, files


def test_the_rewrites_change_the_text():
    source = "def f(a):\n    b = g(a, [1, 2, 3], {4: 5}, c=(6, 7))\n    return b\n"

    assert reformatted(source, Random(0)).strip().count("\n") > 2
    assert re.fullmatch(r"def f\(a\):\n    (v\d+) = g\(a, .*\n    return \1", with_locals_renamed(source, Random(0)))
