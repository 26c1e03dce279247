"""A result with named fields that no output schema describes."""

from collections.abc import Iterator

from schemalint.catalog.words import has_phrase
from schemalint.checks.context import Context
from schemalint.model.finding import Finding
from schemalint.model.tool import Tool


def check_tool(tool: Tool, context: Context) -> Iterator[Finding]:
    if not tool.profile.has_output_schema or tool.output_schema is not None or not tool.is_resolved("outputSchema"):
        return
    if (tool.handler and tool.handler.returns_structure) or has_phrase(
        "results.stated_structures", tool.description or ""
    ):
        yield Finding(
            f"`{tool.name}` returns structured data with no output schema, so callers must guess its fields",
            tool.span,
            help="return a `TypedDict`, dataclass or pydantic model, and name it as the return type"
            if tool.profile.generates_schema
            else "add an `outputSchema`, and return the data as `structuredContent`",
            severity="note",
            group="Structured results have no output schema",
        )
