"""A definition that a provider refuses, which fails the whole request."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

from schemalint.catalog.providers import Limit
from schemalint.checks.context import Context
from schemalint.checks.schema.compatibility import breaches, guarded_fix, providers_for
from schemalint.checks.schema.compatibility.sizes import REQUEST_TOTALS
from schemalint.checks.schema.faults import Fault, is_output, terms_of, to_finding
from schemalint.checks.schema.subschemas import subschemas
from schemalint.model.finding import SEVERITY_RANK, Finding
from schemalint.model.span import Pointer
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
        yield finding._replace(variant=" ".join((limits[0].check, *sorted(terms_of(faults)))))


def _by_place(found: Iterator[tuple[Limit, Fault]]) -> Iterator[tuple[Fault, tuple[Limit, ...]]]:
    """Each faulty part once, with the gravest of the limits that it breaks."""
    places: dict[tuple[Pointer, tuple[str, ...], str], list[tuple[Limit, Fault]]] = {}
    for limit, fault in found:
        # Two limits on one keyword are one matter; a name or a property can be wrong in several ways.
        places.setdefault((fault.pointer, fault.terms, "" if fault.keys else limit.check), []).append((limit, fault))
    for entries in places.values():
        gravest, fault = max(entries, key=lambda entry: SEVERITY_RANK[entry[0].severity])
        alike = (
            limit for limit, other in entries if (limit.severity, other.problem) == (gravest.severity, fault.problem)
        )
        yield fault, tuple(alike)


def _effect(limit: Limit, terms: list[str]) -> str:
    effect = limit.effect or f"{limit.provider} {'may refuse' if limit.uncertain else 'refuses'} the whole request"
    error = limit.error.replace("{terms}", ", ".join(sorted(terms))).replace("{term}", "".join(terms[:1]))
    return f'{effect}: "{error}"' if error else effect


def check_server(server: Server, context: Context) -> Iterator[Finding]:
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
                help="send each request only the tools that its task needs",
                severity=limit.severity,
                variant=f"{limit.provider} {limit.check}",
            )
