"""An argument that picks a file, with nothing to keep it inside a folder."""

from collections.abc import Iterator

from schemalint.checks.context import Context
from schemalint.checks.sink.flows import SinkRule, findings
from schemalint.model.finding import Finding
from schemalint.model.tool import Tool

RULE = SinkRule(
    "path-traversal",
    kind="path",
    harm="reach files outside the intended folder",
    remedy="take `path = (ROOT / name).resolve()` and refuse it unless `path.is_relative_to(ROOT)`",
    job="uses the path",
    confinement="resolve the path and refuse it unless `path.is_relative_to(ROOT)`",
    bypasses="`..`, absolute paths and links that lead outside",
)


def check_tool(tool: Tool, context: Context) -> Iterator[Finding]:
    return findings(RULE, tool, context)
