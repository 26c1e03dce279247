"""DSPy."""

from __future__ import annotations

from schemalint.model.profile import Profile
from schemalint.python.operators import entries_of
from schemalint.python.plain import dict_of
from schemalint.python.schema.dialect import Dialect
from schemalint.python.schema.walking import properties_of
from schemalint.python.values import UNKNOWN, Call, Const, Value, text_of
from schemalint.readers.frameworks.agents import FunctionAgent
from schemalint.readers.python.definition import best_text, given
from schemalint.readers.python.functions import FunctionTool, Style, as_written, function_of
from schemalint.readers.python.parsing import without_metadata
from schemalint.readers.python.registry import Registry

_STYLE = Style(
    "dspy",
    Profile(validates="schema", has_error_flag=True, parameter_text="docstring"),
    Dialect(titles=False, inline=True, annotated_options=frozenset(), default_options=frozenset()),
    variadic=as_written,
    enforced=without_metadata,
)
# The code that the model writes calls these functions itself.
_CALLED_BY_CODE = _STYLE._replace(profile=_STYLE.profile._replace(validates="nothing"))


def install(registry: Registry) -> None:
    registry.teach("dspy.Tool", _tool)
    registry.teach("dspy.Tool.from_langchain", lambda registry, call: call.argument(0, "tool") or UNKNOWN)
    registry.teach("dspy.ReAct dspy.ReActV2", lambda registry, call: _agent(registry, call, _STYLE))
    registry.teach("dspy.CodeAct dspy.RLM dspy.Flex", lambda registry, call: _agent(registry, call, _CALLED_BY_CODE))


def _tool(registry: Registry, call: Call) -> Value:
    tool = FunctionTool(registry, _STYLE, call.site, function_of(call.argument(0, "func") or UNKNOWN))
    if arguments := given(call.argument(3, "args")):
        tool.set_schema(dict_of({"type": Const("object"), "properties": arguments}))
        tool.schema["required"] = [name for name, each in properties_of(tool.schema).items() if "default" not in each]
    elif texts := given(call.argument(5, "arg_desc")):
        entries, complete = entries_of(texts)
        by_name = {text_of(name): best_text(text) for name, text in entries}
        for name, schema in properties_of(tool.schema).items():
            if name in by_name or not complete:
                text, is_certain = by_name.get(name, (None, False))
                schema["description"] = text if is_certain else ...
    if given(call.argument(4, "arg_types")):
        tool.validate_nothing()
    return tool.override(call.argument(1, "name"), call.argument(2, "desc"))


def _agent(registry: Registry, call: Call, style: Style) -> Value:
    agent = FunctionAgent(registry, call, style)
    agent.add_each(call.keywords.get("tools") or call.argument(1), call.site)
    for tool in agent.members if style is _CALLED_BY_CODE else ():
        tool.validate_nothing()
    return agent
