"""Puts a run inside the fixer's loop, and gives reports the edits of their fixes."""

from __future__ import annotations

import os
from collections.abc import Callable, Container
from functools import partial

from schemalint import fixes
from schemalint.engine.execution.process_limits import with_deep_stack
from schemalint.engine.faults import Faults
from schemalint.engine.projects.discovery import discover
from schemalint.engine.request import Request, UsageError
from schemalint.engine.run import conclude, run, survey
from schemalint.engine.storage.digests import digest_of
from schemalint.model.finding import Finding
from schemalint.model.report import Report
from schemalint.model.span import InputError, Problem
from schemalint.sources import Sources


class _ProjectFiles:
    """Lists the Python files around a file when a fix asks for them, which few do."""

    def __init__(self, request: Request) -> None:
        self._request = request._replace(force_exclude=False)
        self._known: dict[str, tuple[str, ...]] = {}

    def __call__(self, path: str) -> tuple[str, ...]:
        if path not in self._known:
            try:
                projects, _ = discover(self._request._replace(paths=(path,)))
            except UsageError as error:
                raise InputError(path, 1, str(error)) from None
            around = tuple(file for project in projects for file in project.python_files)
            self._known.update(dict.fromkeys((path, *projects[0].python_files), around))
        return self._known[path]


def with_edits(report: Report, sources: Sources, request: Request) -> Report:
    """The run's `request` says which files count as callers, so that the same fixes are offered as would be made."""
    return _with_fixes(report, partial(fixes.render, report.findings, sources, _ProjectFiles(request)))


def with_possible_fixes(report: Report, sources: Sources, request: Request) -> Report:
    return _with_fixes(report, partial(fixes.confirm, report.findings, sources, _ProjectFiles(request)))


def _with_fixes(report: Report, work_out: Callable[[], list[Finding]]) -> Report:
    """A failure costs the fixes, and not the findings."""
    faults = Faults()
    with faults.guard(next((each.span.path for each in report.findings if each.fix), ""), "working out the fixes"):
        return report._replace(findings=tuple(with_deep_stack(work_out)))
    findings = tuple(finding._replace(fix=None) for finding in report.findings)
    return report._replace(findings=findings, problems=(*report.problems, *(fault.problem for fault in faults.found)))


def plan_patch(request: Request, *, unsafe: bool) -> tuple[bytes, list[fixes.Change], list[Problem]]:
    """The fixes as a patch, the changes in it, and the problems."""
    changes, problems = _plan_changes(request, unsafe=unsafe)
    return fixes.patch(changes), changes, problems


def _plan_changes(request: Request, *, unsafe: bool) -> tuple[list[fixes.Change], list[Problem]]:
    """What fixing would change, and every problem on the way. Writes nothing."""
    problems: set[Problem] = set()
    project_files = _ProjectFiles(request)
    # Text that may never be saved must not lead to edits on disk.
    is_unsaved = all(os.path.abspath(path) in request.overlay for path in request.paths)

    def lint(sources: Sources) -> list[Finding]:
        surveyed = survey(request._replace(overlay=sources.overlay))
        problems.update(surveyed.problems)
        # A habit may hold safe fixes beside unsafe ones.
        findings = [finding for finding in conclude(surveyed, folds_habits=False).findings if finding.fix]
        # Reading a file here also fixes the content that `fixes.write` expects to find.
        paths = {finding.span.path for finding in findings}
        stale = {path for path in paths if digest_of(path, sources) != surveyed.digests[path]}
        problems.update(Problem(path, 1, "was not fixed: it changed during the run; run again") for path in stale)
        findings = [finding for finding in findings if finding.span.path not in stale]
        return _fixed_within(request.overlay, findings, sources, project_files) if is_unsaved else findings

    changes, refusals = fixes.apply(lint, Sources(request.overlay), project_files, unsafe=unsafe)
    return changes, sorted(problems.union(refusals))


def _fixed_within(
    paths: Container[str], findings: list[Finding], sources: Sources, project_files: _ProjectFiles
) -> list[Finding]:
    """The findings whose fix edits no other file."""
    rendered = fixes.render(findings, sources, project_files)
    return [each for each in rendered if each.fix and all(edit.span.path in paths for edit in each.fix.edits)]


def fix_and_run(request: Request, *, unsafe: bool) -> tuple[Report, dict[str, bytes]]:
    """Apply the fixes and report what remains. Files of the overlay are not written: the new overlay is returned."""
    changes, problems = _plan_changes(request, unsafe=unsafe)
    overlay, made = dict(request.overlay), []
    for change in changes:
        try:
            if change.path in overlay:
                overlay[change.path] = change.after
            else:
                fixes.write(change)
        except InputError as error:
            problems.append(error.problem)
        else:
            made.append(change)
    report = run(request._replace(overlay=overlay))
    every = tuple(sorted({*report.problems, *problems}))
    report = report._replace(fixed=sum(change.fixed for change in made), raises_now=any(c.raises for c in made))
    return report._replace(problems=every, passed=report.passed and not every), overlay
