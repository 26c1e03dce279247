"""An argument that a started program can take for one of its options."""

from collections.abc import Iterator

from schemalint.checks.context import Context
from schemalint.checks.sink.flows import SinkRule, findings
from schemalint.model.finding import Finding
from schemalint.model.tool import Tool

RULE = SinkRule(
    "argument-injection",
    kind="argv",
    harm="pass options to a program",
    remedy='refuse a value that starts with `-`, or put `"--"` before it if the program ends its options there',
    job="starts a program with the arguments",
    confinement="allow a fixed list of programs and options, or put the tool behind approval",
    bypasses="the options that run commands or write files",
)


def check_tool(tool: Tool, context: Context) -> Iterator[Finding]:
    return findings(RULE, tool, context)
