"""The output of `rules`: the list, and one rule's page."""

from __future__ import annotations

from collections.abc import Sequence

from schemalint.catalog.rules import Rule
from schemalint.reports.serialise import FORMAT_VERSION, dump


def render_rules(format: str, rules: Sequence[Rule], *, colour: bool = False) -> str:
    listed = [{key: value for key, value in rule._asdict().items() if key != "page"} for rule in rules]
    return dump({"version": FORMAT_VERSION, "rules": listed})


def render_rule(format: str, rule: Rule, *, colour: bool = False) -> str:
    return dump({"version": FORMAT_VERSION, "rules": [rule._asdict()]})
