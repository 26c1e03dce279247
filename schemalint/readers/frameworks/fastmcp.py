"""The `fastmcp` package, versions 2 to 4."""

from __future__ import annotations

from schemalint.model.profile import Profile
from schemalint.python.docstrings import Docstring
from schemalint.python.operators import iterate
from schemalint.python.schema.dialect import Dialect
from schemalint.python.signatures import callable_in
from schemalint.python.values import (
    NONE,
    UNKNOWN,
    Call,
    External,
    Function,
    Partial,
    Site,
    Value,
    key_of,
    text_of,
)
from schemalint.readers.python.definition import Definition, given, is_on
from schemalint.readers.python.functions import (
    FunctionTool,
    Style,
    as_griffe,
    decorator,
    dedented,
)
from schemalint.readers.python.group import Group, prefix_from
from schemalint.readers.python.registry import Registry
from schemalint.readers.python.results import result_schema

_INJECTED = (
    *("Context", "Depends", "Progress", "TokenClaim", "CurrentContext", "CurrentFastMCP", "CurrentRequest"),
    *("CurrentHeaders", "CurrentAccessToken", "CurrentDocket", "CurrentWorker"),
)
_STYLE = Style(
    "fastmcp",
    Profile(
        target="mcp",
        validates="schema",
        error_classes=("fastmcp.exceptions.ToolError",),
        has_error_flag=True,
        has_output_schema=True,
        parameter_text="docstring",
        approval="annotations=ToolAnnotations(destructiveHint=True)",
    ),
    Dialect(titles=False, inline=True, closed=True, annotated_text=True),
    as_griffe,
    injected=frozenset(f"fastmcp.{name}" for name in _INJECTED),
)
_MARK = "__fastmcp__"


def install(registry: Registry) -> None:
    registry.teach("fastmcp.FastMCP", Server)
    registry.teach("fastmcp.LocalProvider", Server)
    registry.teach("fastmcp.Tool.from_function fastmcp.FunctionTool.from_function", _from_function)
    registry.teach("fastmcp.tool", lambda registry, call: decorator(call, lambda *given: _mark(registry, *given)))


def _style(registry: Registry) -> Style:
    pin = registry.pin("fastmcp")
    style = _STYLE
    if not pin.reaches(4, 1):
        style = style._replace(read_docstring=_parsed_if_it_has_arguments)
    if not pin.reaches(3, 2, 4):
        style = style._replace(read_docstring=dedented, profile=style.profile._replace(parameter_text="field"))
    if not pin.reaches(3):
        style = style._replace(dialect=style.dialect._replace(inline=False, closed=False))
    return style


def _parsed_if_it_has_arguments(text: str) -> Docstring:
    parsed = as_griffe(text)
    return parsed if parsed.parameters else dedented(text)


def _define(registry: Registry, function: Value, call: Call) -> FunctionTool:
    tool = FunctionTool(registry, _style(registry), call.site, function)
    tool.hide({text_of(name) for name in iterate(call.keywords.get("exclude_args", UNKNOWN))[0]})
    for schema in tool.schema.get("properties", {}).values():
        if schema.get("default", ...) is None and schema.get("type") not in (None, "null"):
            del schema["default"]
    tool.override(call.argument(0, "name", "name_or_fn"), call.keywords.get("description"))
    tool.set_annotations(call.keywords.get("annotations"))
    if "output_schema" in call.keywords:
        tool.set_output_schema(call.keywords["output_schema"])
    elif tool.signature and key_of(tool.signature.returns or NONE) is not None:
        tool.output_schema = result_schema(tool, bare_containers=True)
    return tool


def _from_function(registry: Registry, call: Call) -> Value:
    return _define(registry, call.argument(0, "fn") or UNKNOWN, call._replace(arguments=call.arguments[1:]))


def _mark(registry: Registry, function: Value, call: Call) -> Value:
    """The free-standing decorator leaves the function as it is, to be added or discovered later."""
    if isinstance(function, Function | Partial):
        function.attributes[_MARK] = _define(registry, function, call)
    return function


class Server(Group):
    def __init__(self, registry: Registry, call: Call) -> None:
        super().__init__(registry, call, call.argument(0))
        self.add_each(call.keywords.get("tools"), call.site)
        for provider in iterate(call.keywords.get("providers", UNKNOWN))[0]:
            self.mount(provider, "")

    def add(self, definition: Definition) -> Definition:
        if is_on(given(self.options.get("mask_error_details"))):
            definition.profile = definition.profile._replace(exceptions="withheld")
        return super().add(definition)

    def convert(self, function: Value, site: Site) -> Definition:
        marked = self.registry.interpreter.attribute(function, _MARK)
        if not isinstance(marked, Definition):
            return _define(self.registry, function, Call([], {}, site))
        marked.entry = marked.entry and marked.entry._replace(function=function)
        return marked

    def do_tool(self, call: Call) -> Value:
        return decorator(call, self._register, "name_or_fn")

    def _register(self, function: Value, call: Call) -> Value:
        tool = self.add(_define(self.registry, function, call))
        return function if self.registry.pin("fastmcp").reaches(3) else tool

    def do_add_tool(self, call: Call) -> Value:
        tool = call.argument(0, "tool", "fn") or UNKNOWN
        if call.keywords.keys() - {"tool", "fn"} or (isinstance(tool, External) and callable_in(tool)):
            return self._register(tool, call._replace(arguments=call.arguments[1:]))
        self.add_any(UNKNOWN if isinstance(tool, External) else tool, call.site)
        return tool

    def do_remove_tool(self, call: Call) -> None:
        self.remove(call.argument(0, "name"))

    def do_mount(self, call: Call) -> None:
        server, prefix = call.argument(0, "server", "provider"), call.argument(1, "namespace", "prefix")
        # Early versions took the prefix first.
        if text_of(server) is not None:
            server, prefix = call.argument(1, "server"), server
        self.mount(server, prefix_from(prefix))

    do_import_server = do_add_provider = do_mount
