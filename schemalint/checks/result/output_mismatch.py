"""A result that the tool's own output schema refuses."""

from collections.abc import Iterator

from schemalint.checks.context import Context
from schemalint.checks.faults import faults_of, severity
from schemalint.model.finding import Finding
from schemalint.model.runtime import FILLED_WITH_NULL
from schemalint.model.span import Label
from schemalint.model.tool import Tool


def check_tool(tool: Tool, context: Context) -> Iterator[Finding]:
    faults = sorted(faults_of(tool, "result-shape"), key=lambda fault: not fault.certain)
    if not faults:
        return
    first = faults[0]
    source = "the return annotation" if tool.profile.generates_schema else "the output schema"
    mismatch = f"returns {first.what} where its output schema asks for {first.detail}"
    places = dict.fromkeys(fault.span for fault in faults if fault.span != first.span)
    yield Finding(
        f"`{tool.name}` {mismatch}, so the model gets a validation error instead"
        if first.certain
        else f"`{tool.name}` has a helper that {mismatch}, so a call that gets there ends in a validation error",
        first.span,
        help="add `| None` to the type of each key that may be left out"
        if FILLED_WITH_NULL in first.what
        else f"return what {source} promises, or correct it; raise an error for a failure",
        severity=severity(first.certain),
        related=tuple(Label(span, "does not fit either") for span in places),
        variant=first.what.removesuffix(f", {FILLED_WITH_NULL},"),
        decision="optional keys are filled in" if FILLED_WITH_NULL in first.what else "",
        group="Results break their tool's output schema",
    )
