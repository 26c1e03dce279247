"""A schema that breaks the rules of its own dialect, or contradicts itself."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from schemalint.checks.context import Context
from schemalint.checks.schema.compatibility import guarded_fix, providers_for
from schemalint.checks.schema.faults import Fault, to_finding
from schemalint.checks.schema.subschemas import subschemas
from schemalint.checks.schema.validity.dialects import dialect_of
from schemalint.checks.schema.validity.forms import form_faults, is_flat
from schemalint.checks.schema.validity.samples import sample_faults
from schemalint.checks.schema.validity.sense import contradictions, slips, undefined_requirements
from schemalint.model.finding import Finding
from schemalint.model.tool import Tool


def check_schema(tool: Tool, context: Context) -> Iterator[Finding]:
    if not tool.profile.carries_schema:
        return
    for part, root in (("inputSchema", tool.input_schema), ("outputSchema", tool.output_schema)):
        causes: dict[tuple[str, str], list[Fault]] = {}
        for fault in _faults(tool, root, part, context) if root else ():
            if part == "outputSchema" and fault.severity == "warning":
                fault = fault._replace(effect="clients learn less of the result than was meant", severity="note")
            if tool.is_resolved(*fault.pointer):
                causes.setdefault((fault.problem, fault.effect), []).append(fault)
        for faults in causes.values():
            finding = to_finding(faults, tool, context, guarded_fix(faults, tool, context))
            # A broken schema is mended by itself; a lesser slip, such as `x: str = None`, is a way of writing.
            yield finding if finding.severity == "error" else finding._replace(decision=finding.group)


def _faults(tool: Tool, root: dict[str, Any], part: str, context: Context) -> Iterator[Fault]:
    is_written, is_input = not tool.profile.generates_schema, part == "inputSchema"
    if not is_written and not is_input:
        return
    nodes, dialect = subschemas(root, part), dialect_of(tool, root)
    if is_flat(root):
        help = 'wrap them: `{"type": "object", "properties": {...}}`'
        yield Fault(nodes[0], (), "lists its properties in place of a schema", help, "that declares none of them")
        return
    if is_written:
        from schemalint.checks.schema.validity.references import reference_faults

        faults = form_faults(nodes, dialect)
        yield from (_as_note(fault) for fault in faults) if _has_own_dialect(tool, context) else faults
        yield from reference_faults(nodes, tool)
    for node in nodes:
        yield from contradictions(node, dialect)
        if is_written:
            for fault in undefined_requirements(node):
                if not (is_input and _is_left_to_provider(tool, context)):
                    yield fault
            yield from slips(node, dialect)
    # Nobody sends the defaults and examples of a result.
    if is_input:
        yield from sample_faults(nodes, tool, context)


def _is_left_to_provider(tool: Tool, context: Context) -> bool:
    """Whether provider-incompatible reports an undefined `required` name, with the error that the user will meet."""
    limits = (limit for provider in providers_for(tool, context) for limit in provider.limits)
    return any(limit.check == "required-defined" for limit in limits)


def _has_own_dialect(tool: Tool, context: Context) -> bool:
    """A file in no provider's layout that calls its root a `dict` has a loader that translates the type names."""
    return not (tool.profile.target or context.settings.targets) and tool.input_schema.get("type") == "dict"


def _as_note(fault: Fault) -> Fault:
    return fault._replace(severity="note") if fault.keys == ("type",) else fault
