"""The output of `rules`: the list, and one rule's page."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from schemalint.catalog.rules import Rule
from schemalint.reports.serialise import FORMAT_VERSION, dump
from schemalint.reports.syntax import LANGUAGES, tokenise
from schemalint.reports.terminal import Styler

_FENCE = re.compile(r"^```(\w*)\n(.*?)\n```$", re.MULTILINE | re.DOTALL)
_HEADING = re.compile(r"^#+ (.+)$", re.MULTILINE)


def render_rules(format: str, rules: Sequence[Rule], *, colour: bool = False) -> str:
    if format == "json":
        listed = [{key: value for key, value in rule._asdict().items() if key != "page"} for rule in rules]
        return dump({"version": FORMAT_VERSION, "rules": listed})
    return "\n".join(_listing(rules, Styler(colour))) + "\n"


def render_rule(format: str, rule: Rule, *, colour: bool = False) -> str:
    if format == "json":
        return dump({"version": FORMAT_VERSION, "rules": [rule._asdict()]})
    style = Styler(colour)
    traits = [rule.family, style(rule.severity, rule.severity), *(["fixable"] if rule.fixable else [])]
    return f"{style(rule.name, 'strong')} ({', '.join(traits)})\n{rule.summary}\n\n{_page(rule.page, style)}\n"


def _listing(rules: Sequence[Rule], style: Styler) -> Iterator[str]:
    widest = max((len(rule.name) for rule in rules), default=0)
    for family, members in groupby(rules, lambda rule: rule.family):
        yield style(family, "strong")
        for rule in members:
            severity = style(f"{rule.severity:<7}", rule.severity)
            yield f"  {rule.name:<{widest}}  {severity}  {'fix' if rule.fixable else '   '}  {rule.summary}"
        yield ""
    yield "`schemalint rules NAME` explains a rule, with examples."


def _page(page: str, style: Styler) -> str:
    # Code goes first: once it is indented, its comments no longer look like headings.
    page = _FENCE.sub(lambda fence: _code(fence[2].split("\n"), fence[1], style), page)
    return _HEADING.sub(lambda heading: style(heading[1], "strong") + "\n" + "-" * len(heading[1]), page)


def _code(lines: list[str], language: str, style: Styler) -> str:
    if style.colour and language in LANGUAGES:
        lines = [style.code(tokens) for tokens in tokenise(lines, language)]
    return "\n".join(f"    {line}".rstrip() for line in lines)
