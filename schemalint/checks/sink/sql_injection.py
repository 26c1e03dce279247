"""An argument that becomes part of a database query."""

from collections.abc import Iterator

from schemalint.checks.context import Context
from schemalint.checks.sink.flows import SinkRule, findings
from schemalint.model.finding import Finding
from schemalint.model.tool import Tool

RULE = SinkRule(
    "sql-injection",
    kind="sql",
    harm="rewrite a database query",
    remedy="pass values as bound parameters, and check table and column names against a fixed list",
    job="runs any query",
    confinement="connect with a read-only role that sees only what the tool needs, or put the tool behind approval",
)


def check_tool(tool: Tool, context: Context) -> Iterator[Finding]:
    return findings(RULE, tool, context)
