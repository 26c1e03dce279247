"""LangChain and LangGraph."""

from __future__ import annotations

from schemalint.model.profile import Profile
from schemalint.python.docstrings import Docstring
from schemalint.python.operators import iterate
from schemalint.python.schema.dialect import Dialect
from schemalint.python.values import (
    UNKNOWN,
    Call,
    Class,
    Dict,
    External,
    Site,
    Value,
    text_of,
)
from schemalint.readers.python.classes import Subclassed, ToolBase
from schemalint.readers.python.definition import Definition, given, is_on
from schemalint.readers.python.functions import (
    FunctionTool,
    Style,
    as_docstring_parser,
    decorator,
    raw,
)
from schemalint.readers.python.group import Group
from schemalint.readers.python.outputs import notice_output
from schemalint.readers.python.registry import Registry

_PACKAGES = ("langchain", "langchain_core", "langgraph")
_INJECTED = ("InjectedToolArg", "InjectedToolCallId", "InjectedState", "InjectedStore", "RunnableConfig", "ToolRuntime")
_STYLE = Style(
    "langchain",
    Profile(
        validates="schema",
        exceptions="fatal",
        error_classes=("langchain_core.tools.ToolException",),
        has_error_flag=True,
        parameter_text="annotated",
    ),
    Dialect(titles=False, inline=True, annotated_text=True, docstring_wins=True),
    lambda text: raw(text.strip()),
    injected=frozenset(("run_manager", "callbacks", *(f"{home}.{name}" for home in _PACKAGES for name in _INJECTED))),
)


def install(registry: Registry) -> None:
    for package in ("langchain", "langchain_core"):
        registry.teach(f"{package}.tool", _tool)
        registry.teach(f"{package}.StructuredTool.from_function", _from_function)
        registry.teach(f"{package}.StructuredTool", _from_function)
        registry.teach(f"{package}.Tool {package}.Tool.from_function", _single_input)
        registry.teach_class(f"{package}.BaseTool", lambda registry, call: ToolBase(registry, call, _subclass))
    registry.teach("langchain.create_agent langgraph.create_react_agent", _agent)


def _google_paragraphs(text: str) -> Docstring:
    """With `parse_docstring`, the paragraphs before the sections are joined by spaces."""
    parsed = as_docstring_parser(text)
    texts = {name: " ".join(description.split("\n")) for name, description in parsed.parameters.items()}
    return parsed._replace(summary=" ".join(parsed.summary.split("\n\n")), parameters=texts)


def _define(registry: Registry, function: Value | None, call: Call, name: Value | None) -> FunctionTool:
    style = _STYLE
    if is_on(call.keywords.get("parse_docstring")):
        profile = style.profile._replace(parameter_text="docstring")
        style = style._replace(read_docstring=_google_paragraphs, profile=profile)
    tool = FunctionTool(registry, style, call.site, function)
    model = call.keywords.get("args_schema")
    if tool.description is None and isinstance(model, Class):
        tool.set_description(registry.interpreter.attribute(model, "__doc__"))
    tool.use_model(model)
    return tool.override(name, call.keywords.get("description"))


def _tool(registry: Registry, call: Call) -> Value:
    def apply(function: Value, call: Call) -> Value:
        return _define(registry, function, call, call.argument(0, "name_or_callable"))

    return decorator(call, apply)


def _function_in(call: Call, position: int) -> Value | None:
    return given(call.argument(position, "func")) or call.keywords.get("coroutine")


def _from_function(registry: Registry, call: Call) -> Value:
    return _define(registry, _function_in(call, 0), call, call.argument(2, "name"))


def _single_input(registry: Registry, call: Call) -> Value:
    """`Tool(name, func, description)` and `Tool.from_function(func, name, description)` pass one string."""
    name_first = text_of(call.argument(0)) is not None
    tool = _define(registry, _function_in(call, int(name_first)), call, call.argument(int(not name_first), "name"))
    tool.set_description(call.argument(2))
    if not given(call.keywords.get("args_schema")):
        tool.schema = {"type": "object", "properties": {"__arg1": {"type": "string"}}, "required": ["__arg1"]}
        tool.unannotated = ()
        tool.entry = tool.entry and tool.entry._replace(passing="positional")
    return tool


def _subclass(subclassed: Subclassed) -> Definition | None:
    tool = subclassed.tool(_STYLE, "_run", "_arun")
    if tool:
        tool.use_model(subclassed.setting("args_schema"))
    return tool


class Agent(Group):
    def convert(self, function: Value, site: Site) -> Definition:
        return _define(self.registry, function, Call([], {}, site), None)


def _agent(registry: Registry, call: Call) -> Value:
    agent = Agent(registry, call)
    agent.add_each(call.argument(1, "tools"), call.site)
    for middleware in iterate(call.keywords.get("middleware", UNKNOWN))[0]:
        interrupts = middleware.keywords.get("interrupt_on") if isinstance(middleware, External) else None
        for tool in agent.members if isinstance(interrupts, Dict) else ():
            tool.needs_approval |= isinstance(interrupts, Dict) and is_on(interrupts.get(tool.name))
    notice_output(registry, "langchain", call)
    return agent
