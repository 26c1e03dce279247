"""LangChain and LangGraph."""

from __future__ import annotations

from itertools import takewhile

from schemalint.model.profile import Profile
from schemalint.model.tool import Loss
from schemalint.python.docstrings import Docstring, dedent, indent_of
from schemalint.python.fields import Field, record_kind
from schemalint.python.operators import iterate
from schemalint.python.schema.constraints import CONSTRAINTS
from schemalint.python.schema.dialect import Dialect
from schemalint.python.values import (
    NONE,
    UNKNOWN,
    Call,
    Class,
    Const,
    Dict,
    External,
    Native,
    Seq,
    Site,
    Value,
    text_of,
)
from schemalint.readers.python.classes import Subclassed, ToolBase
from schemalint.readers.python.definition import Definition, given, is_off, is_on
from schemalint.readers.python.functions import (
    FunctionTool,
    Style,
    as_container,
    decorator,
    header_of,
    raw,
    written_tool,
)
from schemalint.readers.python.group import Group
from schemalint.readers.python.outputs import notice_output
from schemalint.readers.python.registry import Registry

_PACKAGES = ("langchain", "langchain_core", "langgraph")
_INJECTED = ("InjectedToolArg", "InjectedToolCallId", "InjectedState", "InjectedStore", "RunnableConfig", "ToolRuntime")
_AGENT_FACTORIES = ("create_agent", "create_react_agent", "create_tool_calling_agent", "create_openai_tools_agent")
_KEPT_OPTIONS = CONSTRAINTS | {"description", "default", "default_factory"}


def _variadic(field: Field, is_keywords: bool) -> Field:
    return as_container(field, is_keywords)._replace(default=NONE)


_STYLE = Style(
    "langchain",
    Profile(
        validates="schema",
        exceptions="fatal",
        has_runner=False,
        error_classes=("langchain_core.tools.ToolException",),
        has_error_flag=True,
        parameter_text="annotated",
    ),
    Dialect(
        titles=False,
        inline=True,
        recursion=lambda name, docstring: {},
        annotated_text=True,
        precedence=("docstring", "text", "field"),
        annotated_options=_KEPT_OPTIONS,
        default_options=_KEPT_OPTIONS,
        rebuilds_model=True,
    ),
    lambda text: raw(text.strip()),
    inherits_docstring=True,
    injected=frozenset(("run_manager", "callbacks", *(f"{home}.{name}" for home in _PACKAGES for name in _INJECTED))),
    variadic=_variadic,
)


def install(registry: Registry) -> None:
    for package in ("langchain", "langchain_core", "langchain_classic", "langchain_community"):
        registry.teach(f"{package}.tool", _tool)
        registry.teach(f"{package}.StructuredTool.from_function", _from_function)
        registry.teach(f"{package}.StructuredTool", _from_function)
        registry.teach(f"{package}.Tool {package}.Tool.from_function", _single_input)
        registry.teach_class(f"{package}.BaseTool", lambda registry, call: ToolBase(registry, call, _subclass))
        registry.teach(" ".join(f"{package}.{name}" for name in _AGENT_FACTORIES), read_agent)
        registry.teach(f"{package}.initialize_agent {package}.AgentExecutor", _tool_node)
        registry.teach(f"{package}.convert_to_openai_tool {package}.convert_to_openai_function", _converted)
    registry.teach("langgraph.create_react_agent", read_agent)
    registry.teach("langgraph.ToolNode", _tool_node)
    registry.interpreter.fallbacks["bind_tools"] = lambda model, site: Native(lambda call: _bind(registry, model, call))
    registry.finishing.append(lambda: _follow_old_langgraph(registry))


def _follow_old_langgraph(registry: Registry) -> None:
    """Its `ToolNode` sent every exception to the model. Graphs are often built where their tools cannot be followed."""
    is_recent = registry.pin("langgraph").reaches(1) and registry.pin("langgraph-prebuilt").reaches(1, 0, 2)
    if "langgraph" in registry.libraries and not is_recent:
        for tool in registry.definitions:
            if tool.framework == _STYLE.framework:
                tool.profile = tool.profile._replace(exceptions="flagged")


def _google_paragraphs(text: str) -> Docstring:
    """With `parse_docstring`, the paragraphs before the sections are joined by spaces."""
    paragraphs = dedent(text).split("\n\n")
    summary = takewhile(lambda paragraph: not paragraph.startswith(("Args:", "Returns:", "Example:")), paragraphs)
    arguments = next((paragraph for paragraph in paragraphs if paragraph.startswith("Args:")), "")
    lines = [line for line in arguments.split("\n")[1:] if line.strip()]
    margin = next((indent_of(line) for line in lines if ":" in line), 0)
    texts: dict[str, str] = {}
    name = None
    for line in lines:
        if ":" in line and indent_of(line) <= margin:
            heading, _, description = line.strip().partition(":")
            name = heading.partition(" (")[0].strip()
            texts[name] = description.strip()
        elif name:
            texts[name] += f" {line.strip()}"
    return Docstring(" ".join(summary).strip(), texts, {})


def _replace_reserved_names(tool: FunctionTool) -> None:
    """An ordinary parameter called `args` or `kwargs` is lost, and pydantic's stand-in for `*args` shows instead."""
    variadic = {field.name for field in tool.signature.variadic} if tool.signature else set()
    for index, field in enumerate(tool.visible):
        if field.name in ("args", "kwargs") and field.name not in variadic:
            stand_in = field._replace(name=f"v__{field.name}", annotation=External("typing.Any"))
            tool.visible[index] = _variadic(stand_in, field.name == "kwargs")
            tool.build_schema()
            span = field.site.module.span(field.site.node)
            cause = f"LangChain renames a parameter called `{field.name}` to `{stand_in.name}`, so every call fails"
            tool.losses += (Loss("parameters", span, cause, "give the parameter another name", (stand_in.name,)),)


def _lose_config(tool: FunctionTool) -> None:
    """`StructuredTool._run` has a `config` of its own, which takes the place of the model's."""
    for field in tool.visible:
        if field.name == "config" and field.annotation is not UNKNOWN:
            outcome = "so its default is always used" if field.default else "so every call fails"
            tool.lose_argument(field, f"keeps the model's value for itself, {outcome}")


def _define(registry: Registry, function: Value | None, call: Call, name: Value | None) -> FunctionTool:
    style = _STYLE
    if is_on(call.keywords.get("parse_docstring")):
        profile = style.profile._replace(parameter_text="docstring")
        style = style._replace(read_docstring=_google_paragraphs, profile=profile)
    tool = FunctionTool(registry, style, call.site, function)
    _replace_reserved_names(tool)
    _lose_config(tool)
    model = call.keywords.get("args_schema")
    if tool.description is None and isinstance(model, Class):
        tool.set_description(registry.interpreter.attribute(model, "__doc__"))
    elif tool.description is None and isinstance(model, Dict):
        tool.set_description(model.get("description"))
    tool.use_model(model)
    return tool.override(name, call.keywords.get("description"))


def _tool(registry: Registry, call: Call) -> Value:
    def apply(function: Value, call: Call) -> Value:
        tool = _define(registry, function, call, call.argument(0, "name_or_callable"))
        return _taking_one_string(tool, call) if is_off(call.keywords.get("infer_schema")) else tool

    if isinstance(model := call.argument(0), Class):
        # It is read through its constructor's signature, which shows only types and defaults.
        defaults = frozenset(("default", "default_factory"))
        return _from_class(registry, model, call, _STYLE.dialect._replace(default_options=defaults))
    if function := call.argument(1, "runnable"):
        return apply(function, call)
    return decorator(call, apply)


def _from_class(registry: Registry, cls: Class, call: Call, dialect: Dialect) -> Definition:
    """A model whose fields are the arguments. Other classes go through pydantic 1, which is not modelled."""
    name, description = (registry.interpreter.attribute(cls, part) for part in ("__name__", "__doc__"))
    tool = written_tool(registry, _STYLE, call, name, description)
    tool.span = cls.scope.module.name_span(cls.node)
    tool.headers.append(header_of(cls.scope.module.span(cls.node), cls.node))
    tool.profile = tool.profile._replace(reads_docstring=True)
    tool.description = tool.description and dedent(tool.description)
    tool.set_schema(cls if record_kind(cls) == "model" else UNKNOWN, dialect)
    tool.schema.pop("description", None)
    return tool


def _function_in(call: Call, position: int) -> Value | None:
    return given(call.argument(position, "func")) or call.keywords.get("coroutine")


def _from_function(registry: Registry, call: Call) -> Value:
    return _define(registry, _function_in(call, 0), call, call.argument(2, "name"))


def _single_input(registry: Registry, call: Call) -> Value:
    """`Tool(name, func, description)` and `Tool.from_function(func, name, description)` pass one string."""
    name_first = text_of(call.argument(0)) is not None
    tool = _define(registry, _function_in(call, int(name_first)), call, call.argument(int(not name_first), "name"))
    tool.set_description(call.argument(2))
    return _taking_one_string(tool, call)


def _taking_one_string(tool: Definition, call: Call) -> Definition:
    if not given(call.keywords.get("args_schema")):
        tool.schema = {"type": "object", "properties": {"__arg1": {"type": "string"}}, "required": ["__arg1"]}
        tool.unannotated = tool.variadic = tool.losses = ()
        tool.profile = tool.profile._replace(fixes_parameters=True)
        tool.entry = tool.entry and tool.entry._replace(passing="positional")
    return tool


def _subclass(subclassed: Subclassed) -> Definition | None:
    tool = subclassed.tool(_STYLE, "_run", "_arun")
    if tool:
        # Without a model, the schema that is inferred from `_run` is only published.
        tool.use_model(model := subclassed.setting("args_schema"))
        if not given(model):
            tool.validate_nothing()
    return tool


class Agent(Group):
    def convert(self, function: Value, site: Site) -> Definition:
        return _define(self.registry, function, Call([], {}, site), None)

    def add(self, definition: Definition) -> Definition:
        # A wrapper around each call is mostly there to catch its exceptions.
        if not any(given(self.options.get(name)) for name in ("middleware", "wrap_tool_call", "awrap_tool_call")):
            definition.profile = definition.profile._replace(has_runner=True)
        return super().add(definition)


class Binding(Group):
    """The tools of `bind_tools`, which also takes classes, and parses the docstrings of plain functions."""

    def convert(self, function: Value, site: Site) -> Definition | None:
        call = Call([], {"parse_docstring": Const(True)}, site)
        if isinstance(function, Class):
            return _from_class(self.registry, function, call, _STYLE.dialect._replace(rebuilds_model=False))
        # Only the definition is sent. The project's own code calls the function, unless a `ToolNode` has it too.
        tool = _define(self.registry, function, call, None)
        self.registry.finishing.append(lambda: self._unvalidated_unless_run(tool))
        return tool

    def _unvalidated_unless_run(self, tool: Definition) -> None:
        agents = (group for group in self.registry.groups if isinstance(group, Agent))
        if not any(member.span == tool.span for agent in agents for member in agent.members):
            tool.validate_nothing()
            tool.losses = tuple(loss for loss in tool.losses if loss.part != "argument")


def _bind(registry: Registry, model: Value, call: Call) -> Value:
    Binding(registry, call).add_each(call.argument(0, "tools"), call.site)
    return (
        model.derive(".bind_tools()", call.arguments, call.keywords, call.site)
        if isinstance(model, External)
        else model
    )


def _converted(registry: Registry, call: Call) -> Value:
    binding = Binding(registry, Call([], {}, call.site))
    binding.add_any(call.argument(0, "tool", "function") or UNKNOWN, call.site)
    return binding


def _tool_node(registry: Registry, call: Call) -> Value:
    node = Agent(registry, call)
    node.add_each(call.keywords.get("tools") or call.argument(0), call.site)
    if is_on(call.keywords.get("handle_tool_errors")):
        for tool in node.members:
            tool.profile = tool.profile._replace(exceptions="flagged")
    return node


def read_agent(registry: Registry, call: Call) -> Value:
    agent = Agent(registry, call)
    tools = call.argument(1, "tools")
    agent.add_each(Seq(list, [tools]) if isinstance(tools, Group) else tools, call.site)
    middleware = (item for item in iterate(call.keywords.get("middleware", UNKNOWN))[0] if isinstance(item, External))
    for keywords in (call.keywords, *(item.keywords for item in middleware)):
        if isinstance(interrupts := keywords.get("interrupt_on"), Dict):
            for tool in agent.members:
                tool.needs_approval |= is_on(interrupts.get(tool.name))
    notice_output(registry, "langchain", call)
    return agent
