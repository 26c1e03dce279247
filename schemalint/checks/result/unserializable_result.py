"""A value that `json.dumps` refuses."""

from collections.abc import Iterator

from schemalint.checks.context import Context
from schemalint.checks.faults import faults_of, fix_for, severity
from schemalint.model.finding import Finding
from schemalint.model.tool import Tool


def check_tool(tool: Tool, context: Context) -> Iterator[Finding]:
    for fault in faults_of(tool, "not-json"):
        means = "no `default`"
        harm = "so the call fails" if fault.certain else "so if it holds a date or decimal, the call fails"
        remedy = "pass `default=str`" if fault.repairs else "turn the value into a list or a dictionary first"
        if fault.detail:
            means, harm = f"`{fault.detail}`", "so a `Decimal`, as from `SUM`, fails the call"
            remedy = f"let `{fault.detail}` return `str(value)` for any other type"
        yield Finding(
            f"`{tool.name}` writes {fault.what} as JSON with {means}, {harm} with a `TypeError`",
            fault.span,
            help=remedy,
            severity=severity(fault.certain),
            fix=fix_for(fault, "Write such values as text", "safe"),
            variant=fault.what,
            group="Values that JSON cannot hold are written as JSON",
        )
