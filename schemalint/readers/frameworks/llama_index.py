"""LlamaIndex."""

from __future__ import annotations

import re

from schemalint.model.profile import Profile
from schemalint.python.docstrings import Docstring
from schemalint.python.fields import is_field_call
from schemalint.python.operators import iterate
from schemalint.python.plain import from_plain
from schemalint.python.schema.dialect import Dialect
from schemalint.python.values import (
    UNKNOWN,
    Call,
    External,
    Instance,
    Seq,
    Site,
    Value,
    text_of,
)
from schemalint.readers.frameworks.signature_text import GAP, signature_text
from schemalint.readers.python.definition import Definition, given
from schemalint.readers.python.functions import (
    FunctionTool,
    Style,
)
from schemalint.readers.python.group import Group
from schemalint.readers.python.registry import Registry

_ONE_INPUT = {"type": "object", "properties": {"input": {"type": "string"}}, "required": ["input"]}
_ARGUMENT_FORMS = (r":param (\w+): (.+)", r"^ *(\w+) *\(.*?\):\s*(.+)", r"@param (\w+)\s+(.+)")


def _typed_arguments(text: str) -> Docstring:
    """The whole text stays, and only `x (int): ...` and `:param x:` are copied to the parameters."""
    found = [match for form in _ARGUMENT_FORMS for match in re.finditer(form, text, re.MULTILINE)]
    return Docstring(text, {match[1]: match[2].strip() for match in reversed(found)}, {})


_STYLE = Style(
    "llama-index",
    Profile(has_error_flag=True, parameter_text="annotated"),
    Dialect(annotated_text=True, annotated_options=frozenset(("description", "json_schema_extra"))),
    _typed_arguments,
    injected=frozenset(("llama_index.Context", "workflows.Context")),
)


def install(registry: Registry) -> None:
    registry.teach("llama_index.FunctionTool.from_defaults", _from_defaults)
    registry.teach("llama_index.FunctionTool", _from_defaults)
    registry.teach("llama_index.FunctionAgent llama_index.ReActAgent llama_index.ReActAgent.from_tools", _agent)
    registry.teach("llama_index.AgentWorkflow.from_tools_or_functions", _agent)
    registry.teach_class("llama_index.BaseToolSpec", ToolSpec)


def _from_defaults(registry: Registry, call: Call) -> Value:
    return _define(registry, given(call.argument(0, "fn")) or call.keywords.get("async_fn"), call)


def _define(registry: Registry, function: Value | None, call: Call) -> FunctionTool:
    tool = FunctionTool(registry, _STYLE, call.site, function)
    tool.hide({text_of(name) for name in iterate(call.keywords.get("partial_params", UNKNOWN))[0]})
    metadata = given(call.argument(None, "tool_metadata", "metadata"))
    if metadata:
        return _with_metadata(tool, metadata, call.site)
    tool.set_name(call.argument(1, "name"))
    tool.description = f"{tool.name}{_signature_text(tool)}\n{tool.description or ''}".strip()
    return _as_sent(tool, call.keywords.get("fn_schema"), call.argument(2, "description"))


def _with_metadata(tool: FunctionTool, metadata: Value, site: Site) -> FunctionTool:
    if not isinstance(metadata, External):
        return _as_sent(tool.override(UNKNOWN), UNKNOWN, UNKNOWN)
    written = Call(metadata.arguments, metadata.keywords, site)
    schema = given(written.argument(2, "fn_schema")) or from_plain(_ONE_INPUT)
    return _as_sent(tool.override(written.argument(1, "name")), schema, written.argument(0, "description"))


def _as_sent(tool: FunctionTool, schema: Value | None, description: Value | None) -> FunctionTool:
    tool.use_model(schema)
    tool.schema.pop("additionalProperties", None)
    tool.name = tool.name and re.sub(r"[^a-zA-Z0-9_…-]", "_", tool.name)
    return tool.override(description=description)


def _signature_text(tool: FunctionTool) -> str:
    if tool.signature is None:
        return ""
    shown = [field._replace(default=None) if is_field_call(field.default) else field for field in tool.visible]
    text = signature_text(tool.signature, shown)
    if GAP in text:
        tool.uncertain.add("description")
    return text


class Agent(Group):
    def convert(self, function: Value, site: Site) -> Definition:
        return _define(self.registry, function, Call([], {}, site))


def _agent(registry: Registry, call: Call) -> Value:
    agent = Agent(registry, call)
    agent.add_each(call.argument(0, "tools", "tools_or_functions"), call.site)
    return agent


class ToolSpec(Agent):
    """A class that lists its tool methods in `spec_functions`."""

    def adopt(self, instance: Instance) -> None:
        interpreter = self.registry.interpreter
        for name in iterate(interpreter.attribute(instance, "spec_functions"))[0]:
            method = text_of(name.items[0] if isinstance(name, Seq) and name.items else name)
            self.add_any(interpreter.attribute(instance, method or ""), self.site)

    def do_to_tool_list(self, call: Call) -> Value:
        return Seq(list, [self])
