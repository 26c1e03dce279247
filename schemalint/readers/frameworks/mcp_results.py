"""The output schema that MCP frameworks derive from a return annotation."""

from __future__ import annotations

from collections.abc import Iterator

from schemalint.python.limits import MAX_SEARCH_DEPTH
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
_PLAIN_CLASSES = ("datetime.", "decimal.", "pathlib.", "uuid.")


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
    is_fieldless = hint.kind in ("enum", "named-tuple", "typing.Any", "object") or hint.kind.startswith(_PLAIN_CLASSES)
    if isinstance(hint.value, Class) and hint.kind == "class":
        is_fieldless = not hint.value.scope.annotations
    if is_fieldless or (is_bare and hint.kind in ("dict", *_SEQUENCES)):
        return None
    # Version 1 takes the protocol's content types for models like any other.
    if names & (_CONTENT if major_version > 1 else {"Image", "Audio"}):
        return None
    schema = _schema(tool, hint, may_stand_alone=_is_record(reader, hint, major_version))
    if major_version == 1 and hint.kind == "typed-dict":
        # Version 1 turns it into a model, in which each key that is not required defaults to None.
        for key, form in schema.get("properties", {}).items():
            if key not in schema.get("required", ()):
                form["default"] = None
    return schema


def _is_record(reader: PlainMapper, hint: Hint, major_version: int) -> bool:
    """The SDK wraps every mapping but `dict[str, T]`. For version 1, `typing.Dict[str, T]` is another one."""
    if not isinstance(hint.value, External) or hint.kind == "unknown":
        return True
    has_text_keys = len(hint.arguments) == 2 and reader.hint(hint.arguments[0]).kind == "str"
    return hint.kind == "dict" and has_text_keys and (major_version > 1 or hint.value.name.startswith("builtins."))


def fastmcp_result(tool: FunctionTool) -> Schema | None:
    if not (tool.signature and tool.signature.returns):
        return None
    reader = PlainMapper(tool.registry.interpreter)
    hint = reader.hint(tool.signature.returns)
    is_ordered = hint.kind in _SEQUENCES and not hint.kind.endswith("set")
    is_loose = is_ordered and all(reader.hint(it).kind in ("typing.Any", "...") for it in hint.arguments)
    if hint.kind in ("None", "typing.Any") or (is_loose and tool.registry.pin("fastmcp").reaches(4)):
        return None
    parts = list(_parts(reader, hint))
    is_opaque = any(part.kind in ("bytes", "class") or _library_classes(part) & _CONTENT for part in parts)
    return None if is_opaque else _schema(tool, hint)


def _parts(reader: PlainMapper, hint: Hint, depth: int = 0) -> Iterator[Hint]:
    yield hint
    if depth < MAX_SEARCH_DEPTH and hint.kind not in ("literal", "enum"):
        for argument in hint.arguments:
            yield from _parts(reader, reader.hint(argument), depth + 1)


def _library_classes(hint: Hint) -> set[str]:
    kinds: list[Value] = list(hint.value.mro) if isinstance(hint.value, Class) else [hint.value]
    names = (kind.name for kind in kinds if isinstance(kind, External))
    return {name.rpartition(".")[2] for name in names if name.startswith(("mcp.", "mcp_types.", "fastmcp."))}


def _schema(tool: FunctionTool, hint: Hint, may_stand_alone: bool = True) -> Schema:
    """Anything but an object is wrapped in one."""
    interpreter = tool.registry.interpreter
    builder = SchemaBuilder(interpreter, tool.style.dialect)
    with interpreter.tracking() as files:
        schema = builder.of_class(hint.value) if isinstance(hint.value, Class) else builder.of_annotation(hint.value)
    tool.dependencies |= files
    if may_stand_alone and (schema.get("type") == "object" or (tool.framework == "mcp" and hint.kind == "model")):
        return schema
    definitions = {"$defs": schema.pop("$defs")} if "$defs" in schema else {}
    return {**definitions, "type": "object", "properties": {"result": schema}, "required": ["result"]}
