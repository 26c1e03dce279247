"""An argument that is compiled as a template."""

from collections.abc import Iterator

from schemalint.checks.context import Context
from schemalint.checks.sink.flows import SinkRule, findings
from schemalint.model.finding import Finding
from schemalint.model.tool import Tool

RULE = SinkRule(
    "template-injection",
    kind="template",
    harm="run code in a template",
    remedy="keep the template fixed and pass the value to it as a variable",
    job="renders the template",
    confinement="use a sandboxed engine such as `jinja2.sandbox.SandboxedEnvironment`, or `string.Template`",
    bypasses="access to attributes such as `__class__`",
)


def check_tool(tool: Tool, context: Context) -> Iterator[Finding]:
    return findings(RULE, tool, context)
