"""An argument that reaches a deserialiser which can run code."""

from collections.abc import Iterator

from schemalint.checks.context import Context
from schemalint.checks.sink.flows import SinkRule, findings
from schemalint.model.finding import Finding
from schemalint.model.tool import Tool

RULE = SinkRule(
    "unsafe-deserialization",
    kind="deserialize",
    harm="run code in a deserialiser",
    remedy="use a format that holds only data, such as JSON",
)


def check_tool(tool: Tool, context: Context) -> Iterator[Finding]:
    return findings(RULE, tool, context)
