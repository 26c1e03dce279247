"""An argument that becomes part of a database query."""

from collections.abc import Iterator

from schemalint.checks.authority.acts import effects_of
from schemalint.checks.context import Context
from schemalint.checks.sink.flows import SinkRule, findings
from schemalint.checks.verbs import WRITING_KINDS, tool_verb
from schemalint.model.finding import Finding
from schemalint.model.tool import Tool

RULE = SinkRule(
    "sql-injection",
    kind="sql",
    harm="rewrite a database query",
    remedy="pass values as bound parameters, and check table and column names against a fixed list",
    job="runs the query",
    confinement="connect with a read-only role that sees only what the tool needs, or put the tool behind approval",
    bypasses="a second statement, and a forbidden one inside `WITH` or a function",
)
# A read-only role would break a tool whose job is to change data.
_FOR_WRITERS = RULE._replace(
    confinement="connect with a role that can change only what the tool must, or put the tool behind approval"
)


def check_tool(tool: Tool, context: Context) -> Iterator[Finding]:
    if not (tool.handler and tool.handler.sinks):
        return iter(())
    return findings(_FOR_WRITERS if _changes_data(tool) else RULE, tool, context)


def _changes_data(tool: Tool) -> bool:
    if (verb := tool_verb(tool)) and verb.kind in WRITING_KINDS:
        return True
    return tool.annotations.get("destructiveHint") is True or any(each.certain for each in effects_of(tool, "delete"))
