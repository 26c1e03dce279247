"""Pydantic AI."""

from __future__ import annotations

from schemalint.model.profile import Profile
from schemalint.python.docstrings import Docstring
from schemalint.python.fields import record_kind
from schemalint.python.hints import unwrap
from schemalint.python.schema.dialect import Dialect
from schemalint.python.values import (
    UNKNOWN,
    Call,
    Class,
    Site,
    Value,
)
from schemalint.readers.python.definition import Definition, given, is_on
from schemalint.readers.python.functions import (
    FunctionTool,
    Style,
    as_griffe,
    attach,
    decorator,
    written_tool,
)
from schemalint.readers.python.group import Group, prefix_from
from schemalint.readers.python.outputs import notice_output
from schemalint.readers.python.registry import Registry


def _with_returns(text: str) -> Docstring:
    parsed = as_griffe(text)
    if parsed.returns is None:
        return parsed
    summary = f"<summary>{parsed.summary}</summary>\n" if parsed.summary else ""
    kind = f"<type>{parsed.return_type}</type>\n" if parsed.return_type else ""
    return parsed._replace(summary=f"{summary}<returns>\n{kind}<description>{parsed.returns}</description>\n</returns>")


_STYLE = Style(
    "pydantic-ai",
    Profile(
        validates="schema",
        exceptions="fatal",
        error_classes=("pydantic_ai.ModelRetry", "pydantic_ai.ToolFailed", "pydantic_ai.ApprovalRequired"),
        has_error_flag=True,
        parameter_text="docstring",
        approval="requires_approval=True",
    ),
    Dialect(titles=False, closed=True),
    _with_returns,
    injected=frozenset(("pydantic_ai.RunContext",)),
)


def install(registry: Registry) -> None:
    registry.teach("pydantic_ai.Agent", _agent)
    registry.teach("pydantic_ai.FunctionToolset", lambda registry, call: Toolset(registry, call, call.argument(0)))
    registry.teach("pydantic_ai.CombinedToolset", lambda registry, call: Toolset(registry, call, call.argument(0)))
    registry.teach("pydantic_ai.Tool", lambda registry, call: _define(registry, call.argument(0, "function"), call))
    registry.teach("pydantic_ai.Tool.from_schema", _from_schema)


def _define(registry: Registry, function: Value | None, call: Call, takes_context: bool = False) -> FunctionTool:
    tool = FunctionTool(registry, _STYLE, call.site, function)
    if tool.signature and (takes_context or is_on(given(call.keywords.get("takes_ctx")))):
        tool.hide({field.name for field in tool.signature.parameters[:1] if field in tool.visible})
    _flatten_sole_model(tool)
    tool.needs_approval = is_on(call.keywords.get("requires_approval"))
    tool.strict = is_on(given(call.keywords.get("strict")))
    tool.set_annotations(call.keywords.get("annotations"))
    return tool.override(call.keywords.get("name"), call.keywords.get("description"))


def _flatten_sole_model(tool: FunctionTool) -> None:
    if len(tool.visible) != 1 or not tool.entry:
        return
    model = unwrap(tool.registry.interpreter, tool.visible[0].annotation or UNKNOWN)[0]
    if isinstance(model, Class) and record_kind(model) in ("model", "dataclass", "typed-dict"):
        tool.set_schema(model, _STYLE.dialect)
        tool.entry = tool.entry._replace(passing="model")
        if tool.description is None:
            tool.description = tool.schema.pop("description", None)


def _from_schema(registry: Registry, call: Call) -> Value:
    style = _STYLE._replace(profile=_STYLE.profile._replace(validates="nothing"))
    tool = written_tool(registry, style, call, call.argument(1, "name"), call.argument(2, "description"))
    tool.set_schema(call.argument(3, "json_schema"))
    attach(tool, call.argument(0, "function"), "keywords")
    return tool


def _agent(registry: Registry, call: Call) -> Value:
    agent = Toolset(registry, call)
    agent.add_each(call.keywords.get("toolsets"), call.site)
    notice_output(registry, "pydantic_ai", call)
    return agent


class Toolset(Group):
    """An agent or a tool set: they register tools alike."""

    def __init__(self, registry: Registry, call: Call, tools: Value | None = None) -> None:
        super().__init__(registry, call)
        self.add_each(tools or call.keywords.get("tools"), call.site)

    def add(self, definition: Definition) -> Definition:
        definition.needs_approval |= is_on(self.options.get("requires_approval"))
        return super().add(definition)

    def convert(self, function: Value, site: Site) -> Definition:
        return _define(self.registry, function, Call([], {}, site))

    def _register(self, function: Value, call: Call, takes_context: bool = False) -> Value:
        self.add(_define(self.registry, function, call, takes_context))
        return function

    def do_tool(self, call: Call) -> Value:
        return decorator(call, lambda function, call: self._register(function, call, takes_context=True))

    def do_tool_plain(self, call: Call) -> Value:
        return decorator(call, self._register)

    def do_add_function(self, call: Call) -> None:
        self._register(call.argument(0, "func") or UNKNOWN, call)

    def do_add_tool(self, call: Call) -> None:
        self.add_any(call.argument(0, "tool") or UNKNOWN, call.site)

    def do_prefixed(self, call: Call) -> Value:
        outer = Toolset(self.registry, Call([], {}, call.site))
        outer.mount(self, prefix_from(call.argument(0, "prefix")))
        return outer

    def do_approval_required(self, call: Call) -> Value:
        for inner, _ in self.shown():
            for tool in inner.members:
                tool.needs_approval = True
        return self

    def do_filtered(self, call: Call) -> Value:
        return self

    do_prepared = do_filtered
