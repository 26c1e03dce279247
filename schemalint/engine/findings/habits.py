"""A fault that runs through a server is one finding, which lists its places."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Hashable

from schemalint.catalog.rules import rule_families
from schemalint.engine.checking.merging import joint_fix, unite
from schemalint.model.finding import ALSO_HERE, IS_CHECKED, IS_GENERATED, MAX_REPEATS_SHOWN, Finding
from schemalint.model.span import Label

_SLIPS = ("stdout-on-stdio", "inherited-stdin", "blocking-call", "missing-timeout", "url-path-injection")
"""A few of these are separate oversights, and many are a habit."""
_MAX_SLIPS_IN_FILE = 3
_MAX_SLIPS_IN_SERVER = 10
_MAX_CALLS_OF_ARGUMENT = 5


def fold_habits(findings: list[Finding]) -> list[Finding]:
    findings = _fold(findings, lambda each: each.decision and (each.server, each.decision), 1)
    findings = _fold(findings, _faulty_check, 1)
    findings = _fold(findings, _building_place, 1)
    findings = _fold(findings, _origin, _MAX_CALLS_OF_ARGUMENT)
    findings = _fold(findings, lambda each: _is_of_server(each) and (each.server,), _MAX_SLIPS_IN_SERVER)
    return _fold(findings, lambda each: each.rule in _SLIPS and each.span.path, _MAX_SLIPS_IN_FILE)


def _is_of_server(finding: Finding) -> bool:
    return finding.rule in _SLIPS or (finding.rule == "argument-injection" and not finding.by_design)


def _faulty_check(finding: Finding) -> Hashable:
    """One check is the line to mend for all the calls that a path goes on to."""
    if finding.rule != "path-traversal":
        return None
    checks = frozenset(label.span for label in finding.related if label.message.endswith(IS_CHECKED))
    return checks and (finding.group, checks)


def _building_place(finding: Finding) -> Hashable:
    """A call that is repeated with one built value, as in a retry. A write must not hide behind a read."""
    parts = finding.merged or [finding]
    is_built = all(part.related and not part.related[0].message.endswith(IS_CHECKED) for part in parts)
    return is_built and (origin := _origin(finding)) and (origin, finding.trace[-1].message)


def _origin(finding: Finding) -> Hashable:
    """Where an argument is joined, or else enters: one check there mends all the dangerous calls that it goes on to."""
    parts = finding.merged or [finding]
    is_splice = rule_families()[finding.rule] == "sink" and not finding.by_design and finding.rule not in _SLIPS
    if not is_splice or not all(part.trace for part in parts):
        return None
    return finding.group, frozenset((part.related or part.trace)[0].span for part in parts)


def _fold(findings: list[Finding], habit_of: Callable[[Finding], Hashable], limit: int) -> list[Finding]:
    habits: dict[Hashable, list[Finding]] = defaultdict(list)
    for index, finding in enumerate(findings):
        habit = habit_of(finding)
        habits[(finding.rule, finding.severity, habit) if habit else index].append(finding)
    return [each for same in habits.values() for each in (same if len(same) <= limit else [_as_habit(same)])]


def _as_habit(same: list[Finding]) -> Finding:
    # The calls that use a path come with the most telling one first.
    if same[0].rule != "path-traversal":
        same = sorted(same, key=lambda finding: (finding.is_rare, finding.span))
    parts = [part for finding in same for part in finding.merged or [finding]]
    first, united = parts[0], unite(parts)
    places = dict.fromkeys(part.span for part in parts if part.span != first.span)
    evidence = (label for label in first.related if label.message != ALSO_HERE and label.span not in places)
    if first.decision == IS_GENERATED:
        # The others need not be the same fault.
        united = united._replace(message=f"{first.message}; {len(parts) - 1} more in generated or copied code")
    more = "1 more place" if len(places) == 1 else f"{len(places)} more places"
    return united._replace(
        message=f"{same[0].message}; the same in {more}" if first.rule in _SLIPS and places else united.message,
        help=first.help + "; `--format json` lists every place" * (len(places) > MAX_REPEATS_SHOWN),
        related=(*evidence, *(Label(span, ALSO_HERE) for span in places)),
        fix=joint_fix(parts),
    )
