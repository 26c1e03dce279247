"""One run, from a request to a report."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Mapping
from functools import cache
from itertools import islice
from operator import itemgetter
from typing import TYPE_CHECKING, NamedTuple

from schemalint.engine.checking.merging import cause_of, merge
from schemalint.engine.execution.scheduling import analyse_units
from schemalint.engine.findings.acceptance import acceptances
from schemalint.engine.findings.habits import fold_habits
from schemalint.engine.findings.identity import with_fingerprints
from schemalint.engine.findings.overview import server_rows
from schemalint.engine.findings.triage import Triage, triage
from schemalint.engine.projects.discovery import discover
from schemalint.engine.projects.unusable import unusable_files
from schemalint.engine.projects.walk import repository_of
from schemalint.engine.request import Request
from schemalint.engine.units import units_of
from schemalint.model.finding import SEVERITY_RANK, Finding
from schemalint.model.report import Report, ServerRow, project_risk
from schemalint.model.span import Problem
from schemalint.sources import other_language

if TYPE_CHECKING:
    from schemalint.engine.findings.baseline import Baseline


class Survey(NamedTuple):
    """A run before its baselines and its gate."""

    projects: list[Triage]
    problems: list[Problem]
    digests: Mapping[str, str]
    """Of each file as it was analysed."""
    code_inputs: frozenset[str]
    """The Python files, and the files that their start-up code reads."""
    offers: Mapping[str, frozenset[str]]
    """The names of each MCP server's tools, by the server's name."""


def run(request: Request) -> Report:
    """Raises `UsageError` for a wrong path, setting or baseline. Every other failure is a problem in the report."""
    report = conclude(survey(request), folds_habits=request.folds_habits)
    return report._replace(checked=tuple(map(os.path.abspath, request.paths)))


def survey(request: Request) -> Survey:
    projects, problems = discover(request)
    units = [list(units_of(project, request.overlay)) for project in projects]
    every_unit = [unit for own in units for unit in own]
    paired = list(zip(every_unit, analyse_units(every_unit, request), strict=True))
    shared = {path for unit, analysis in paired for path in analysis.digests.keys() - unit.files}
    remaining = (analysis for _, analysis in paired)
    analysed = [(project, list(islice(remaining, len(own)))) for project, own in zip(projects, units, strict=True)]
    accepted = acceptances(analysed)
    triaged = [
        triage(project, analyses, shared, accepted[project.configuration.folder], request)
        for project, analyses in analysed
    ]
    problems.extend(problem for each in triaged for problem in each.problems)
    understood = {unit.path for unit, analysis in paired if analysis.outcomes} | {each.path for each in problems}
    understood.update(rated.tool.span.path for each in triaged for rated in each.tools)
    problems += unusable_files(request, projects, understood)
    digests = {path: digest for _, analysis in paired for path, digest in analysis.digests.items()}
    code_inputs = frozenset(path for unit, analysis in paired if unit.python_files for path in analysis.digests)
    offers: dict[str, frozenset[str]] = {}
    for server, names in (offer for _, analysis in paired for offer in analysis.offers):
        offers[server] = names.union(offers.get(server, ()))
    return Survey(triaged, sorted(set(problems)), digests, code_inputs, offers)


def conclude(surveyed: Survey, *, folds_habits: bool = True) -> Report:
    load_baseline = cache(_load_baseline)
    seen: Counter[str] = Counter()
    findings: list[Finding] = []
    told: dict[object, list[Finding]] = {}
    rows: list[ServerRow] = []
    baselined, failed, exceeded_risk = 0, bool(surveyed.problems), None
    for each in surveyed.projects:
        settings = each.project.configuration.settings
        new, known = load_baseline(settings.baseline).split(each.findings) if settings.baseline else (each.findings, [])
        merged = fold_habits(merge(new)) if folds_habits else merge(new)
        ordered = sorted(zip(map(_order, merged), merged, strict=True), key=itemgetter(0))
        # A project may offer a tool that it imports from another, which reports it too.
        fresh = [finding for order, finding in ordered if order not in told]
        for order, finding in ordered:
            told.setdefault(order, []).append(finding)
        findings.extend(with_fingerprints(fresh, repository_of(each.project.root), seen))
        rows += server_rows(each.project.root, each.tools, fresh)
        baselined += _causes(known)
        if settings.fail_on != "never":
            failed |= any(SEVERITY_RANK[finding.severity] >= SEVERITY_RANK[settings.fail_on] for finding in merged)
        if settings.max_risk is not None and project_risk(each.tools) > settings.max_risk:
            failed, exceeded_risk = True, settings.max_risk
    selected = {path for each in surveyed.projects for path in each.project.selected}
    return Report(
        findings=tuple(sorted((_standing_for(told[_order(each)], each) for each in findings), key=_order)),
        tools=tuple(rated for each in surveyed.projects for rated in each.tools),
        risk=max((project_risk(each.tools) for each in surveyed.projects), default=0),
        problems=tuple(surveyed.problems),
        files_read=sum(not other_language(path) for path in selected),
        unresolved=tuple(sorted(place for each in surveyed.projects for place in each.unresolved)),
        below_severity=sum(_causes(each.below_severity) for each in surveyed.projects),
        suppressed=sum(_causes(each.suppressed) for each in surveyed.projects),
        baselined=baselined,
        passed=not failed,
        exceeded_risk=exceeded_risk,
        code_inputs=surveyed.code_inputs,
        servers=tuple(rows),
        unread_sources=tuple(sorted(source for each in surveyed.projects for source in each.unread_sources)),
        excluded_imports=tuple(sorted({path for each in surveyed.projects for path in each.excluded_imports})),
    )


def _load_baseline(path: str) -> Baseline:
    from schemalint.engine.findings.baseline import Baseline

    return Baseline.load(path)


def _standing_for(same: list[Finding], finding: Finding) -> Finding:
    if len({each.server for each in same}) == 1:
        return finding
    return finding._replace(merged=tuple(part for each in same for part in each.merged or [each]))


def _causes(findings: list[Finding]) -> int:
    return len(set(map(cause_of, findings)))


def _order(finding: Finding) -> tuple[object, ...]:
    return finding.span.order, -SEVERITY_RANK[finding.severity], finding.rule, finding.message
