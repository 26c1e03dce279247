"""Writes docs/rules.md from the pages in rules/."""

import re
from itertools import groupby
from pathlib import Path

from schemalint.catalog.rules import Rule, all_rules

REFERENCE = Path(__file__).parent.parent / "docs" / "rules.md"
INTRODUCTION = """\
<!-- Generated from rules/ by scripts/generate_rule_reference.py. Edit the pages there. -->

# Rules

`schemalint rules NAME` prints any of these pages. `--select` and `--ignore` take rule and family names. The severity
is the highest that a rule reports: doubtful findings come lower, and notes show only with `--min-severity note`."""


def reference() -> str:
    blocks = [INTRODUCTION, index(all_rules())]
    for family, rules in groupby(all_rules(), lambda rule: rule.family):
        blocks += [f"## The {family} family", *map(page, rules)]
    return "\n\n".join(blocks) + "\n"


def index(rules: list[Rule]) -> str:
    rows = [
        (f"[`{rule.name}`](#{rule.name})", rule.family, rule.severity, "yes" if rule.fixable else "", rule.summary)
        for rule in rules
    ]
    table = [("Rule", "Family", "Severity", "Fix", "Reports"), ("---",) * 5, *rows]
    return "\n".join(f"| {' | '.join(row)} |" for row in table)


def page(rule: Rule) -> str:
    body = re.sub(r"^(?=##+ )", "##", rule.page, flags=re.MULTILINE)
    return f"### {rule.name}\n\n{rule.summary}\n\n{body}"


if __name__ == "__main__":
    REFERENCE.write_text(reference(), encoding="utf-8")
