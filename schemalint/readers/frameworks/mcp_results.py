"""The output schema that MCP frameworks derive from a return annotation."""

from __future__ import annotations

from collections.abc import Iterator

from schemalint.python.schema.builder import SchemaBuilder
from schemalint.python.schema.plain import Hint, PlainMapper, Schema
from schemalint.python.values import Class, External, Value
from schemalint.readers.python.functions import FunctionTool

_CONTENT = frozenset(
    (
        *("Image", "Audio", "File", "TextContent", "ImageContent", "AudioContent", "ResourceLink"),
        *("EmbeddedResource", "ContentBlock", "ToolResult", "CallToolResult"),
    )
)
_SEQUENCES = ("list", "tuple", "set", "frozenset", "typing.Sequence", "collections.Sequence")
_MAX_NESTING = 6


def sdk_result(tool: FunctionTool, major_version: int) -> Schema | None:
    """As the official SDK decides. None where the result is unstructured."""
    if not (tool.signature and tool.signature.returns):
        return None
    reader = PlainMapper(tool.registry.interpreter)
    hint = reader.hint(tool.signature.returns)
    if _library_classes(hint) & {"CallToolResult"}:
        return _schema(tool, reader.hint(hint.metadata[0])) if hint.metadata else None
    names = {name for part in _parts(reader, hint) for name in _library_classes(part)}
    is_bare = isinstance(hint.value, External) and hint.value.name.startswith("builtins.") and not hint.arguments
    is_fieldless = hint.kind in ("enum", "typing.Any", "object") or hint.kind.startswith(("datetime.", "pathlib."))
    if isinstance(hint.value, Class) and hint.kind == "class":
        is_fieldless = not hint.value.scope.annotations
    if is_fieldless or (is_bare and hint.kind in ("dict", *_SEQUENCES)):
        return None
    # Version 1 takes the protocol's content types for models like any other.
    return None if names & (_CONTENT if major_version > 1 else {"Image", "Audio"}) else _schema(tool, hint)


def fastmcp_result(tool: FunctionTool) -> Schema | None:
    if not (tool.signature and tool.signature.returns):
        return None
    reader = PlainMapper(tool.registry.interpreter)
    hint = reader.hint(tool.signature.returns)
    is_loose = hint.kind in _SEQUENCES and all(reader.hint(it).kind in ("typing.Any", "...") for it in hint.arguments)
    if hint.kind in ("None", "typing.Any") or (is_loose and tool.registry.pin("fastmcp").reaches(4)):
        return None
    parts = list(_parts(reader, hint))
    is_opaque = any(part.kind in ("bytes", "class") or _library_classes(part) & _CONTENT for part in parts)
    return None if is_opaque else _schema(tool, hint)


def _parts(reader: PlainMapper, hint: Hint, depth: int = 0) -> Iterator[Hint]:
    yield hint
    if depth < _MAX_NESTING and hint.kind not in ("literal", "enum"):
        for argument in hint.arguments:
            yield from _parts(reader, reader.hint(argument), depth + 1)


def _library_classes(hint: Hint) -> set[str]:
    kinds: list[Value] = list(hint.value.mro) if isinstance(hint.value, Class) else [hint.value]
    names = (kind.name for kind in kinds if isinstance(kind, External))
    return {name.rpartition(".")[2] for name in names if name.startswith(("mcp.", "mcp_types.", "fastmcp."))}


def _schema(tool: FunctionTool, hint: Hint) -> Schema:
    """Anything but an object is wrapped in one."""
    interpreter = tool.registry.interpreter
    builder = SchemaBuilder(interpreter, tool.style.dialect)
    with interpreter.tracking() as files:
        schema = builder.of_class(hint.value) if isinstance(hint.value, Class) else builder.of_annotation(hint.value)
    tool.dependencies |= files
    if schema.get("type") == "object":
        return schema
    definitions = {"$defs": schema.pop("$defs")} if "$defs" in schema else {}
    return {**definitions, "type": "object", "properties": {"result": schema}, "required": ["result"]}
