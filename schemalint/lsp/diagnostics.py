"""Findings and problems as diagnostics."""

from __future__ import annotations

import os
from collections import defaultdict

from lsprotocol import types

from schemalint.lsp.snapshot import Snapshot
from schemalint.model.finding import Finding
from schemalint.model.span import Label, Problem, Span
from schemalint.reports.display import visible

SOURCE = "schemalint"
_SEVERITIES = {
    "error": types.DiagnosticSeverity.Error,
    "warning": types.DiagnosticSeverity.Warning,
    "note": types.DiagnosticSeverity.Information,
}


def diagnostics_by_path(snapshot: Snapshot) -> dict[str, list[types.Diagnostic]]:
    found = defaultdict(list)
    for finding in snapshot.report.findings:
        found[finding.span.path].append(diagnostic(finding, snapshot))
    for problem in snapshot.report.problems:
        # A problem of a whole project has no file of its own to be shown in.
        inside = [path for path in snapshot.uris if path.startswith(problem.path + os.sep)]
        for path in inside or [problem.path]:
            found[path].append(_problem(problem._replace(path=path), snapshot))
    return found


def diagnostic(finding: Finding, snapshot: Snapshot) -> types.Diagnostic:
    steps = (Label(step.span, f"{number}. {step.message}") for number, step in enumerate(finding.trace, 1))
    related = [
        types.DiagnosticRelatedInformation(types.Location(snapshot.uri(span.path), snapshot.range(span)), visible(text))
        for span, text in (*steps, *finding.related)
    ]
    return types.Diagnostic(
        range=snapshot.range(finding.span),
        message=f"{visible(finding.message)}\nhelp: {visible(finding.help)}",
        severity=_SEVERITIES[finding.severity],
        code=finding.rule,
        source=SOURCE,
        related_information=related or None,
    )


def _problem(problem: Problem, snapshot: Snapshot) -> types.Diagnostic:
    path, line, message = problem
    return types.Diagnostic(
        range=snapshot.range(Span(path, line, 1, line, len(snapshot.line(path, line)) + 1)),
        message=f"not fully checked: {visible(message)}",
        severity=types.DiagnosticSeverity.Warning,
        source=SOURCE,
    )
