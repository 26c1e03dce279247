"""Analyses one unit: read, check, suppress inline, rate. The result holds no syntax tree."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress

from schemalint.catalog.rules import rule_families
from schemalint.checks.abilities.code import lost_code
from schemalint.checks.context import Context
from schemalint.engine.cells import placed_in_cells
from schemalint.engine.checking.checker import Checker, identify
from schemalint.engine.checking.comments import Suppression, find_suppressions
from schemalint.engine.checking.generated import GeneratedFiles
from schemalint.engine.checking.merging import cause_of
from schemalint.engine.checking.quotes import Quotes
from schemalint.engine.checking.risk import rate_tool
from schemalint.engine.checking.suppressions import Suppressions
from schemalint.engine.reading import read_unit
from schemalint.engine.request import Request
from schemalint.engine.storage.digests import digest_of, layout_of
from schemalint.engine.units import Analysis, Outcome, Unit
from schemalint.model.finding import Finding
from schemalint.model.span import InputError, Problem, Span, paths_in
from schemalint.model.tool import NOTHING, Tool
from schemalint.sources import Sources

_STAND_IN_NAMES = {"authority": "tool", "sink": "update"}
"""Where a sink's severity depends on whether the request changes data, the score assumes that it does."""


def analyse(unit: Unit, request: Request) -> Analysis:
    sources, faults, servers, loops, borrowed, excluded_imports = read_unit(unit, request)
    checker = Checker(unit.settings, faults)
    suppressions = Suppressions(_find_suppressions(unit, sources, borrowed))
    quotes = Quotes(sources)
    outcomes: list[Outcome] = []
    is_old = bool(unit.python_files) and any(server.is_mcp for server in servers) and _admits_old_mcp(unit, sources)
    for server in servers:
        faults.extend(_exhausted((*server.tools, *server.unlisted)))
        with faults.guard(server.span.path, "checking its tools", server.span.line):
            context = Context(server, unit.settings, may_lack_annotations=is_old)
            outcomes.extend(_check_server(context, checker, suppressions, quotes))
    for loop in loops:
        outcomes.append(
            _outcome(checker.check_loop(loop), (), suppressions, quotes, loop.dependencies | {loop.span.path})
        )
    # Where the analysis is incomplete, or another project may need it, a suppression may only seem unused.
    if not faults.found and not unit.is_library:
        unused = (finding for finding in suppressions.unused() if finding.span.path in unit.files)
        outcomes.extend(_outcome([finding], (), suppressions, quotes) for finding in unused)
    if unit.python_files:
        marked = GeneratedFiles(unit.path, sources).marked
        outcomes = [each._replace(findings=tuple(map(marked, each.findings))) for each in outcomes]
    if borrowed:
        outcomes = [each._replace(findings=_without_fixes_in(borrowed, each.findings)) for each in outcomes]
    digests = {path: digest_of(path, sources) for path in sorted(sources.requested.union(unit.files))}
    excluded = tuple(sorted(excluded_imports))
    offers = tuple((server.name, server.offered) for server in servers if server.offered)
    outcomes, found = placed_in_cells((outcomes, faults.found), digests, sources)
    return Analysis(tuple(outcomes), tuple(found), digests, faults.crashed, layout_of(sources), excluded, offers)


def _admits_old_mcp(unit: Unit, sources: Sources) -> bool:
    from schemalint.readers.python.pins import read_pin

    # These versions of fastmcp require a newer one themselves.
    if (front := read_pin("fastmcp", unit.path, sources)[0]).lowest and not front.admits_older(2, 10):
        return False
    pin, _ = read_pin("mcp", unit.path, sources)
    # A bare `mcp` installs the newest; a lower bound is usually the version that is locked.
    return not pin.reaches(1, 7) or (bool(pin.lowest) and pin.admits_older(1, 7))


def _without_fixes_in(paths: set[str], findings: tuple[Finding, ...]) -> tuple[Finding, ...]:
    """A file that the walk skips is generated, or someone else's, or under other settings."""
    return tuple(each._replace(fix=None) if each.fix and paths & paths_in(each.fix) else each for each in findings)


def _check_server(context: Context, checker: Checker, suppressions: Suppressions, quotes: Quotes) -> Iterator[Outcome]:
    server = context.server
    namesakes: dict[str, list[Tool]] = defaultdict(list)
    for tool in server.tools:
        namesakes[tool.name].append(tool)
    shared: dict[str, list[Finding]] = defaultdict(list)
    for finding in checker.check_server(context):
        named = [tool for name in finding.tools for tool in namesakes.get(name, ())]
        everything = frozenset() if named else frozenset({server.span.path})
        yield _outcome([finding], named, suppressions, quotes, everything)
        for name in finding.tools:
            shared[name].append(finding)
    versions: dict[tuple[str, Span], list[Tool]] = defaultdict(list)
    for other in server.unlisted:
        if other.kind == "tool" and other.name in namesakes:
            versions[other.name, other.span].append(other)
        else:
            yield _outcome(checker.check_sinks(other, context), [other], suppressions, quotes)
    for tool in server.tools:
        every = [tool, *versions.get((tool.name, tool.span), ())]
        found = [(version, checker.check_tool(version, context)) for version in every]
        ratings = (
            rate_tool(version, [*_whatever_its_name(version, findings, checker, context), *shared[tool.name]], context)
            for version, findings in found
        )
        rated = max(ratings, key=lambda each: each.risk)
        definition = tool._replace(handler=None, places=NOTHING, documented=NOTHING, dependencies=frozenset())
        outcome = _outcome(_without_repeats([findings for _, findings in found]), every, suppressions, quotes)
        mcp_server = identify(server) if server.is_mcp else ""
        rated = rated._replace(tool=definition, server=server.name, mcp_server=mcp_server, server_span=server.span)
        yield outcome._replace(rated=rated._replace(server_id=identify(server)))
    for output in server.outputs:
        yield _outcome(checker.check_output(output, context), [output], suppressions, quotes)


def _whatever_its_name(tool: Tool, findings: list[Finding], checker: Checker, context: Context) -> list[Finding]:
    """Some security rules go by the verb in a name, and a rename must not lower the score of code that was read."""
    if lost_code(tool):
        return findings
    kept = [finding for finding in findings if rule_families()[finding.rule] not in _STAND_IN_NAMES]
    for family, stand_in in context.derive_for(tool, _stand_ins).items():
        kept += checker.check_family(family, stand_in, context)
    return kept


def _stand_ins(tool: Tool, context: Context) -> dict[str, Tool]:
    return {family: tool._replace(name=name) for family, name in _STAND_IN_NAMES.items()}


def _without_repeats(by_version: list[list[Finding]]) -> list[Finding]:
    kept = by_version[0]
    for findings in by_version[1:]:
        known = {(cause_of(finding), finding.parameters) for finding in kept}
        kept = [*kept, *(finding for finding in findings if (cause_of(finding), finding.parameters) not in known)]
    return kept


def _outcome(
    findings: Sequence[Finding],
    tools: Sequence[Tool],
    suppressions: Suppressions,
    quotes: Quotes,
    dependencies: frozenset[str] = frozenset(),
) -> Outcome:
    kept: list[Finding] = []
    suppressed: list[Finding] = []
    for finding in findings:
        narrowed = quotes.narrowed(finding, tools)
        # No comment can stand inside a string, so one at its start or end counts too.
        is_suppressed = suppressions.suppresses(finding, tools) | suppressions.suppresses(narrowed)
        (suppressed if is_suppressed else kept).append(narrowed)
    paths = [*(tool.span.path for tool in tools), *(finding.span.path for finding in findings)]
    return Outcome(dependencies.union(paths, *(tool.dependencies for tool in tools)), tuple(kept), tuple(suppressed))


def _find_suppressions(unit: Unit, sources: Sources, borrowed: set[str]) -> Iterator[Suppression]:
    for path in (*unit.files, *sorted(borrowed | sources.requested.intersection(unit.library_files))):
        # The readers report a broken file if it matters.
        with suppress(InputError):
            if not unit.python_files or b"schemalint" in sources.read(path):
                yield from find_suppressions(path, sources)


def _exhausted(tools: Sequence[Tool]) -> Iterator[Problem]:
    for tool in tools:
        if tool.handler and tool.handler.exhausted:
            message = f"the code of `{tool.name}` was only partly analysed: it passes {tool.handler.exhausted}"
            yield Problem(tool.span.path, tool.span.line, message)
