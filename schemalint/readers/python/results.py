"""The output schema that MCP frameworks derive from a return annotation."""

from __future__ import annotations

from typing import Any

from schemalint.python.fields import record_kind
from schemalint.python.hints import classes, unwrap
from schemalint.python.schema.builder import SchemaBuilder
from schemalint.python.values import Class, External
from schemalint.readers.python.functions import FunctionTool


def result_schema(tool: FunctionTool, *, bare_containers: bool) -> dict[Any, Any] | None:
    """None where the result is unstructured. With `bare_containers`, a plain `dict` or `list` counts as structure."""
    interpreter = tool.registry.interpreter
    returns = tool.signature and tool.signature.returns
    if not returns:
        return None
    kind = unwrap(interpreter, returns)[0]
    names = {each.name.partition(".")[0] for each in classes(interpreter, kind) if isinstance(each, External)}
    unstructured = ("typing.Any",) if bare_containers else ("typing.Any", "builtins.dict", "builtins.list")
    if names & {"mcp", "mcp_types", "fastmcp"} or (isinstance(kind, External) and kind.name in unstructured):
        return None
    builder = SchemaBuilder(interpreter, tool.style.dialect._replace(closed=False))
    with interpreter.tracking() as files:
        schema = (
            builder.of_class(kind) if isinstance(kind, Class) and record_kind(kind) else builder.of_annotation(kind)
        )
    tool.dependencies |= files
    if schema.get("type") == "object":
        return schema
    definitions = {"$defs": schema.pop("$defs")} if "$defs" in schema else {}
    return {**definitions, "type": "object", "properties": {"result": schema}, "required": ["result"]}
