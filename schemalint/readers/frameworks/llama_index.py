"""LlamaIndex."""

from __future__ import annotations

import ast
import re

from schemalint.model.profile import Profile
from schemalint.python.calls import parameters_of
from schemalint.python.docstrings import Docstring
from schemalint.python.operators import iterate
from schemalint.python.schema.dialect import Dialect
from schemalint.python.values import (
    UNKNOWN,
    Call,
    Instance,
    Seq,
    Site,
    Value,
    text_of,
)
from schemalint.readers.python.definition import Definition, given
from schemalint.readers.python.functions import (
    FunctionTool,
    Style,
    as_docstring_parser,
)
from schemalint.readers.python.group import Group
from schemalint.readers.python.registry import Registry


def _typed_arguments(text: str) -> Docstring:
    """The whole text stays, and only `x (int): ...` and `:param x:` are copied to the parameters."""
    parsed = as_docstring_parser(text)
    copied = {
        name: each for name, each in parsed.parameters.items() if name in parsed.types or f":param {name}:" in text
    }
    return Docstring(text.strip(), {name: each.partition("\n")[0] for name, each in copied.items()}, {})


_STYLE = Style(
    "llama-index",
    Profile(has_error_flag=True, parameter_text="annotated"),
    Dialect(annotated_text=True),
    _typed_arguments,
    injected=frozenset(("llama_index.Context", "workflows.Context")),
)


def install(registry: Registry) -> None:
    registry.teach("llama_index.FunctionTool.from_defaults", _from_defaults)
    registry.teach("llama_index.FunctionAgent llama_index.ReActAgent", _agent)
    registry.teach_class("llama_index.BaseToolSpec", ToolSpec)


def _from_defaults(registry: Registry, call: Call) -> Value:
    return _define(registry, given(call.argument(0, "fn")) or call.keywords.get("async_fn"), call)


def _define(registry: Registry, function: Value | None, call: Call) -> FunctionTool:
    tool = FunctionTool(registry, _STYLE, call.site, function)
    tool.hide({text_of(name) for name in iterate(call.keywords.get("partial_params", UNKNOWN))[0]})
    tool.set_name(call.argument(1, "name"))
    tool.description = f"{tool.name}{_signature_text(tool)}\n{tool.description or ''}".strip()
    tool.use_model(call.keywords.get("fn_schema"))
    return tool.override(description=call.argument(2, "description"))


def _signature_text(tool: FunctionTool) -> str:
    """As written. Python prints other than built-in types with their modules, which cannot always be known."""
    if tool.signature is None:
        return ""
    node = tool.signature.function.node
    defaults = {parameter.arg: default for parameter, default in parameters_of(tool.signature.function)}
    parts = []
    for field in tool.visible:
        annotation, default = getattr(field.site.node, "annotation", None), defaults.get(field.name)
        typed = f"{field.name}: {ast.unparse(annotation)}" if annotation else field.name
        parts.append(f"{typed}{' = ' if annotation else '='}{ast.unparse(default)}" if default else typed)
    returns = getattr(node, "returns", None)
    text = f"({', '.join(parts)})" + (f" -> {ast.unparse(returns)}" if returns else "")
    names = set(re.findall(r"\b[A-Z]\w*", re.sub(r"'[^']*'", "", text)))
    if not names <= {"Literal", "Optional", "Union", "List", "Dict", "Any", "None", "True", "False"}:
        tool.uncertain.add("description")
    return text


class Agent(Group):
    def convert(self, function: Value, site: Site) -> Definition:
        return _define(self.registry, function, Call([], {}, site))


def _agent(registry: Registry, call: Call) -> Value:
    agent = Agent(registry, call)
    agent.add_each(call.keywords.get("tools"), call.site)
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
