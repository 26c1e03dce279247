"""`schemalint check`"""

from __future__ import annotations

import os
import sys
from collections.abc import Sequence
from typing import Any

import click

from schemalint import reports
from schemalint.cli.gate import finish, gate_options
from schemalint.cli.inputs import build_request, cores, input_options
from schemalint.cli.overwriting import refuse_among, refuse_to_overwrite
from schemalint.cli.progress import progress_bar
from schemalint.cli.streams import (
    CLEAN,
    FAILURE,
    FINDINGS,
    emit,
    emit_patch,
    names_file,
    tell,
    tell_problems,
    wants_colour,
)
from schemalint.engine.projects.logs import is_recording
from schemalint.engine.request import Request
from schemalint.engine.run import run
from schemalint.engine.storage.digests import digest, digest_of
from schemalint.model.report import Report
from schemalint.model.settings import TARGETS
from schemalint.reports.display import counted, relative
from schemalint.reports.summary import summary
from schemalint.sources import Sources

_RAISES_NOW = "The fixes raise errors that were returned as text. Update the tests that expect the old text."


@click.command("check")
@gate_options
@click.option("--target", "targets", type=click.Choice(TARGETS), multiple=True, help="A provider to check for.")
@click.option("--fix", is_flag=True, help="Apply the safe fixes, and report what remains.")
@click.option("--unsafe-fixes", is_flag=True, help="With --fix or --diff: include fixes that may change behaviour.")
@click.option("--diff", is_flag=True, help="Print the fixes as a patch, and change no file.")
@input_options
@click.option("--jobs", "-j", type=click.IntRange(min=1), metavar="N", help="Worker processes. [default: all cores]")
@click.option("--no-cache", is_flag=True, help="Neither read nor write the cache.")
def command(
    format: str,
    output: str | None,
    fix: bool,
    unsafe_fixes: bool,
    diff: bool,
    update_baseline: bool,
    jobs: int | None,
    no_cache: bool,
    **options: Any,
) -> None:
    """Lint the tools in files and folders.

    The default PATH is the working directory. A named file is analysed in the context of its project.
    """
    if update_baseline and (fix or diff):
        raise click.UsageError("--update-baseline cannot be combined with --fix or --diff; fix first")
    request = build_request(**options)._replace(cache=not no_cache, jobs=jobs or cores())
    named = (*request.paths, request.config, options["baseline"])
    if fix and request.overlay and not diff:
        sys.exit(_print_fixed_input(request, unsafe_fixes, output, named))
    refuse_to_overwrite(output, named)
    if diff:
        sys.exit(_print_patch(request, unsafe_fixes, output))
    report = (
        _fix(request, unsafe_fixes)[0] if fix else _rebaseline(request, output) if update_baseline else _check(request)
    )
    report = _print_report(report, request, format, output)
    _point_to_calls(() if request.force_exclude else request.paths)
    sys.exit(_finish(report))


def _check(request: Request) -> Report:
    with progress_bar() as progress:
        return run(request._replace(progress=progress))


def _fix(request: Request, unsafe: bool) -> tuple[Report, dict[str, bytes]]:
    from schemalint.engine.fixing import fix_and_run

    with progress_bar() as progress:
        return fix_and_run(request._replace(progress=progress), unsafe=unsafe)


def _rebaseline(request: Request, output: str | None) -> Report:
    from schemalint.engine.rebaselining import update_baselines

    with progress_bar() as progress:
        report, sizes = update_baselines(request._replace(progress=progress))
    for path, size in sizes.items():
        tell(f"Wrote {counted(size, 'line')} of known findings to {relative(path)}.")
    refuse_among(output, sizes)
    return report


def _print_report(report: Report, request: Request, format: str, output: str | None) -> Report:
    refuse_among(output, report.code_inputs)
    sources = Sources(request.overlay)
    if format in reports.FORMATS_WITH_FIXES and any(finding.fix for finding in report.findings):
        from schemalint.engine.fixing import with_edits, with_possible_fixes

        report = (with_edits if format in reports.FORMATS_WITH_EDITS else with_possible_fixes)(report, sources, request)
    emit(_render(report, request, sources, format, wants_colour(output)), output)
    if output:
        tell(summary(report))
    return report


def _render(report: Report, request: Request, sources: Sources, format: str, colour: bool) -> str:
    if not request.cache:
        return reports.render(format, report, sources, colour=colour)
    from schemalint.cli.credential_cache import CredentialCache

    cache = CredentialCache()
    rendered = reports.render(format, report, sources, colour=colour, search=cache.credentials_in)
    cache.save()
    return rendered


def _print_patch(request: Request, unsafe: bool, output: str | None) -> int:
    from schemalint.engine.fixing import plan_patch

    if names_file(output) and os.path.isfile(output):
        refuse_among(output, _check(request).code_inputs)
    with progress_bar() as progress:
        patch, changes, problems = plan_patch(request._replace(progress=progress), unsafe=unsafe)
    emit_patch(patch, output)
    tell_problems(problems)
    hint = "" if unsafe else " --unsafe-fixes includes the fixes that may change behaviour."
    tell(f"Would fix {counted(sum(change.fixed for change in changes), 'finding')}.{hint}")
    if any(change.raises for change in changes):
        tell(_RAISES_NOW)
    return FAILURE if problems else FINDINGS if patch else CLEAN


def _print_fixed_input(request: Request, unsafe: bool, output: str | None, named: Sequence[str | None]) -> int:
    report, overlay = _fix(request, unsafe)
    fixed = b"".join(overlay.values())
    # This output is source code, so only its content tells an earlier one from the user's own.
    if names_file(output) and digest_of(output, Sources()) != digest(fixed):
        refuse_to_overwrite(output, named)
    emit(fixed, output)
    tell(summary(report))
    return _finish(report)


def _finish(report: Report) -> int:
    if report.raises_now:
        tell(_RAISES_NOW)
    return finish(report)


def _point_to_calls(paths: Sequence[str]) -> None:
    documents = (path for path in paths if not path.endswith(".py"))
    if recording := next(filter(is_recording, documents), None):
        tell(f"{recording} holds recorded calls, which `check` does not read: run `schemalint calls {recording}`.")
