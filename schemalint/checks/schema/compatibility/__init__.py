"""The tests behind `provider-incompatible`. A limit in `rules/providers/` names one, and gives it its arguments."""

from __future__ import annotations

from collections.abc import Iterator

from schemalint.catalog.providers import Limit, Provider, load_provider, on_route
from schemalint.checks.context import Context
from schemalint.checks.schema.compatibility import fields, keywords, names, objects, patterns, sizes
from schemalint.checks.schema.compatibility.subject import Subject
from schemalint.checks.schema.faults import Fault, is_output, joint_repair, repaired, to_fix
from schemalint.checks.schema.subschemas import subschemas
from schemalint.model.finding import Fix
from schemalint.model.span import Pointer
from schemalint.model.tool import Tool

TESTS = {**names.TESTS, **objects.TESTS, **keywords.TESTS, **patterns.TESTS, **fields.TESTS, **sizes.TESTS}
_PARAMETERS_TRIED, _FEWEST_TRIALS = 10_000, 10


def providers_for(tool: Tool, context: Context) -> list[Provider]:
    """The selected targets or else the tool's own, each in the mode that this definition would be sent in."""
    own = tool.profile.target or ""
    found = {}
    for target in context.settings.targets or filter(None, [tool.profile.client or own]):
        is_own = own.startswith(target)
        provider = load_provider(own if is_own else target)
        is_strict = (tool.strict and (is_own or not own)) or (provider.outputs_are_strict and is_output(tool, context))
        if is_strict and provider.strict:
            provider = load_provider(provider.strict)
        found[provider.name] = on_route(provider.name, tool.profile.route)
    return list(found.values())


def breaches(tool: Tool, providers: list[Provider], *, as_output: bool) -> Iterator[tuple[Limit, Fault]]:
    has_schema = tool.profile.carries_schema and tool.is_resolved("inputSchema")
    subject = Subject(tool, subschemas(tool.input_schema) if has_schema else [])
    for limit in dict.fromkeys(limit for provider in providers for limit in provider.limits):
        if limit.check in TESTS and not (as_output and limit.tools_only):
            for fault in TESTS[limit.check](subject, limit):
                if not tool.unresolved or tool.is_resolved(*fault.pointer):
                    yield limit, fault


def guarded_fix(faults: list[Fault], tool: Tool, context: Context) -> Fix | None:
    """The fix for these faults, unless it would make one of the tool's targets refuse something new."""
    repair = joint_repair(faults)
    fix = to_fix(repair, tool) if repair else None
    if repair is None or fix is None or tool.profile.generates_schema:
        return fix
    providers, as_output = providers_for(tool, context), is_output(tool, context)
    if providers and next(context.derive_for(tool, _trials), None) is None:
        return None

    def refusals(version: Tool) -> set[tuple[Limit, Pointer]]:
        found = breaches(version, providers, as_output=as_output)
        # A note that is certain concerns one model or client, and not the target as such.
        return {(limit, fault.pointer) for limit, fault in found if limit.uncertain or limit.severity != "note"}

    after = refusals(repaired(tool, repair))
    return fix if not after or after <= refusals(tool) else None


def _trials(tool: Tool, context: Context) -> Iterator[int]:
    """Each trial tests the whole schema, so a huge one is offered only some of its fixes in one run."""
    return iter(range(_FEWEST_TRIALS + _PARAMETERS_TRIED // (1 + len(context.parameters(tool, nested=True)))))
