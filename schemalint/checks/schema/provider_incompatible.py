"""A definition that a provider refuses, or that a client drops or cuts."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

from schemalint.catalog.providers import Limit, load_provider
from schemalint.checks.context import Context
from schemalint.checks.schema.compatibility import breaches, guarded_fix, providers_for
from schemalint.checks.schema.compatibility.servers import SERVER_TESTS
from schemalint.checks.schema.compatibility.sizes import REQUEST_TOTALS
from schemalint.checks.schema.faults import Fault, is_output, terms_of, to_finding
from schemalint.checks.schema.subschemas import subschemas
from schemalint.model.finding import SEVERITY_RANK, Finding
from schemalint.model.span import Pointer, Span
from schemalint.model.tool import Server, Tool


def check_schema(tool: Tool, context: Context) -> Iterator[Finding]:
    providers = providers_for(tool, context)
    if not providers:
        return
    found = breaches(tool, providers, as_output=is_output(tool, context))
    causes: dict[tuple[tuple[Limit, ...], str, str], list[Fault]] = {}
    for fault, limits in _by_place(found):
        causes.setdefault((limits, fault.problem, fault.help), []).append(fault)
    for (limits, _, _), faults in causes.items():
        effect = "; ".join(dict.fromkeys(_effect(limit, terms_of(faults)) for limit in limits))
        faults[0] = faults[0]._replace(effect=effect, severity=limits[0].severity)
        finding = to_finding(faults, tool, context, guarded_fix(faults, tool, context))
        variant = " ".join((limits[0].check, *sorted(terms_of(faults))))
        # What only some clients refuse is a way of naming or typing. Each long text needs a cut of its own.
        is_habit = finding.severity == "warning" and limits[0].check != "description-length"
        yield finding._replace(variant=variant, decision=variant if is_habit else "")


def _by_place(found: Iterator[tuple[Limit, Fault]]) -> Iterator[tuple[Fault, tuple[Limit, ...]]]:
    """Each faulty part once, with the gravest of the limits that it breaks."""
    places: dict[tuple[Pointer, tuple[str, ...]], list[tuple[Limit, Fault]]] = {}
    for limit, fault in found:
        if fault.severity == "note":
            limit = limit._replace(severity="note")
        # Two limits on one keyword are one matter; a name or a property can be wrong in several ways.
        places.setdefault((fault.pointer, fault.terms if fault.keys else (limit.check,)), []).append((limit, fault))
    for entries in places.values():
        gravest, fault = max(entries, key=lambda entry: (SEVERITY_RANK[entry[0].severity], -entry[0].maximum))
        alike = (
            limit for limit, other in entries if (limit.severity, other.problem) == (gravest.severity, fault.problem)
        )
        yield fault, tuple(alike)


def _effect(limit: Limit, terms: list[str]) -> str:
    effect = limit.effect or f"{limit.provider} {'may refuse' if limit.uncertain else 'refuses'} the whole request"
    error = limit.error.replace("{terms}", ", ".join(sorted(terms))).replace("{term}", "".join(terms[:1]))
    return f'{effect}: "{error}"' if error else effect


def check_server(server: Server, context: Context) -> Iterator[Finding]:
    yield from _totals(server, context)
    targets = context.settings.targets or ["mcp"] if server.is_mcp else []
    limits = (limit for target in targets for limit in load_provider(target).limits if limit.check in SERVER_TESTS)
    found = [(finding, limit) for limit in limits for finding in SERVER_TESTS[limit.check](server, limit)]
    gravest: dict[tuple[str, Span], Finding] = {}
    for finding, limit in sorted(found, key=lambda entry: -SEVERITY_RANK[entry[0].severity]):
        told = finding._replace(message=f"{finding.message}; {_effect(limit, [])}", variant=limit.check)
        gravest.setdefault((limit.check, finding.span), told)
    yield from gravest.values()


def _totals(server: Server, context: Context) -> Iterator[Finding]:
    totals: Counter[Limit] = Counter()
    for tool in server.tools:
        limits = {
            limit
            for provider in providers_for(tool, context)
            for limit in provider.limits
            if limit.check in REQUEST_TOTALS
        }
        nodes = subschemas(tool.input_schema) if limits else []
        for limit in limits:
            totals[limit] += sum(map(REQUEST_TOTALS[limit.check][1], nodes))
    for limit, total in sorted(totals.items()):
        if total > limit.maximum:
            yield Finding(
                f"`{server.name}` has {total:,} {REQUEST_TOTALS[limit.check][0]}, more than {limit.maximum:,}; "
                f"{_effect(limit, [])}",
                server.span,
                help=(
                    "let users switch on only the groups of tools that they need"
                    if limit.as_of
                    else "send each request only the tools that its task needs"
                ),
                severity=limit.severity,
                variant=f"{limit.provider} {limit.check}",
            )
