"""An argument that is run as code."""

from collections.abc import Iterator

from schemalint.checks.context import Context
from schemalint.checks.sink.flows import SinkRule, findings
from schemalint.model.finding import Finding
from schemalint.model.tool import Tool

RULE = SinkRule(
    "code-injection",
    kind="eval",
    harm="run code",
    remedy="keep the code fixed and pass the value in as a variable",
    job="runs the code",
    confinement="parse the text and allow only what the tool needs, or run it in a separate, sandboxed process",
    bypasses="imports, and access to attributes such as `__class__`",
)


def check_tool(tool: Tool, context: Context) -> Iterator[Finding]:
    return findings(RULE, tool, context)
