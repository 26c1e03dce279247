"""The official MCP SDK's low-level server, where one handler lists the tools and another runs them all."""

from __future__ import annotations

import ast
import re

from schemalint.model.profile import Profile
from schemalint.model.tool import Gap
from schemalint.python.entry import Entry
from schemalint.python.operators import entries_of
from schemalint.python.signatures import callable_in, written_function
from schemalint.python.values import (
    UNKNOWN,
    Call,
    Class,
    Dict,
    External,
    Modelled,
    Native,
    Site,
    Value,
    options,
    text_of,
)
from schemalint.readers.frameworks.mcp_entry_points import REQUESTS, handle, handling
from schemalint.readers.python.definition import MCP_APPROVAL, given, is_off
from schemalint.readers.python.functions import (
    Registrar,
    Style,
    written_tool,
)
from schemalint.readers.python.group import Group
from schemalint.readers.python.registry import Registry

_STYLE = Style(
    "mcp",
    Profile(
        target="mcp",
        has_error_flag=True,
        has_output_schema=True,
        approval=MCP_APPROVAL,
    ),
)
_REQUEST_NAMES = (
    ("list_tools", "tools/list", "ListToolsRequest"),
    ("call_tool", "tools/call", "CallToolRequest"),
    ("read_resource", "resources/read", "ReadResourceRequest"),
    ("subscribe_resource", "resources/subscribe", "SubscribeRequest"),
    ("unsubscribe_resource", "resources/unsubscribe", "UnsubscribeRequest"),
    ("get_prompt", "prompts/get", "GetPromptRequest"),
    ("completion", "completion/complete", "CompleteRequest"),
)
_COMPARED_NAME = re.compile(r"""(?:\b(?:tool_?)?name *==|^\s*case) *["']([\w.-]+)["']""", re.MULTILINE)
_FORWARDING = re.compile(r"\bcall_tool\w*\(|tools/call")
_BY_METHOD = {method: request for request, method, _ in _REQUEST_NAMES}
_BY_CLASS = {cls: request for request, _, cls in _REQUEST_NAMES}


def install(registry: Registry) -> None:
    registry.teach("mcp.Server", Server)
    registry.teach("mcp.Tool mcp_types.Tool", _tool)
    registry.teach("mcp.Tool.model_validate mcp_types.Tool.model_validate", _tool_from_mapping)


def _tool(registry: Registry, call: Call) -> Value:
    tool = written_tool(registry, _STYLE, call, call.keywords.get("name"), call.keywords.get("description"))
    tool.set_schema(call.argument(None, "inputSchema", "input_schema"))
    tool.set_output_schema(call.argument(None, "outputSchema", "output_schema"))
    tool.set_title(call.keywords.get("title"))
    tool.set_annotations(call.keywords.get("annotations"))
    return tool


def _tool_from_mapping(registry: Registry, call: Call) -> Value:
    entries, complete = entries_of(call.argument(0) or UNKNOWN)
    return _tool(registry, Call([], {text_of(key) or "": value for key, value in entries}, call.site, complete))


class _HandlerTable(Modelled):
    """`request_handlers`, which version 1 keeps by the class of the request."""

    def __init__(self, server: Server) -> None:
        self.server = server

    def assign_item(self, key: Value, value: Value, site: Site) -> None:
        if isinstance(key, External) and (request := _BY_CLASS.get(key.name.rpartition(".")[2])):
            self.server.shares_streams = True
            self.server.set_handler(request, value, site)


class Server(Group):
    def __init__(self, registry: Registry, call: Call) -> None:
        super().__init__(registry, call, call.argument(0))
        self.introduce(call.argument(2, "instructions"))
        self.profile = _STYLE.profile._replace(exceptions="withheld")
        self.dispatcher: Entry | None = None
        self._has_lister = False
        if handler := callable_in(call.keywords.get("on_call_tool")):
            self.dispatcher = Entry(handler, "request")
        if lister := given(call.keywords.get("on_list_tools")):
            self._list_later(lister, call.site)
        registry.finishing.append(self._note_unlisted_code)
        for request in REQUESTS:
            if function := given(call.keywords.get(f"on_{request}")):
                self.set_handler(request, function, call.site)

    def attribute(self, name: str) -> Value:
        if name in REQUESTS:
            return Registrar(lambda call: handling(self, name, call))
        return _HandlerTable(self) if name == "request_handlers" else super().attribute(name)

    def set_handler(self, request: str, function: Value, site: Site) -> None:
        """One that is given the whole request, by the name of its decorator."""
        if request in REQUESTS:
            handle(self.registry, self, REQUESTS[request], function, site, "params")
        elif request == "list_tools" and callable_in(function):
            self._list_later(function, site)
        elif request == "call_tool" and (handler := callable_in(function)) and not self.dispatcher:
            self.dispatcher = Entry(handler, "request")

    def do_add_request_handler(self, call: Call) -> None:
        method, function = text_of(call.argument(0, "method")), call.argument(2, "handler") or UNKNOWN
        model = call.argument(1, "params_type")
        if method in _BY_METHOD:
            self.set_handler(_BY_METHOD[method], function, call.site)
        elif isinstance(model, Class):
            handler = handle(self.registry, self, ("request handler", ""), function, call.site, "params")
            handler.profile = handler.profile._replace(validates="schema")
            handler.use_model(model)

    def do_run(self, call: Call) -> Value:
        start = call.argument(2, "initialization_options")
        self.introduce(start.keywords.get("instructions") if isinstance(start, External) else None)
        return UNKNOWN

    def do_list_tools(self, call: Call) -> Value:
        return Native(lambda applied: self._list_later(applied.argument(0) or UNKNOWN, call.site))

    def do_call_tool(self, call: Call) -> Value:
        return Native(lambda applied: self._dispatch_with(applied.argument(0) or UNKNOWN, call))

    def _dispatch_with(self, function: Value, call: Call) -> Value:
        """Version 1.10 began to validate arguments, and to send output schemas."""
        pin, self.shares_streams = self.registry.pin("mcp"), True
        may_validate = pin.reaches(1, 10) and not is_off(call.keywords.get("validate_input"))
        self.profile = _STYLE.profile._replace(
            validates="schema" if may_validate and not pin.admits_older(1, 10) else "nothing",
            validates_from="mcp 1.10" if may_validate and pin.admits_older(1, 10) else "",
            has_output_schema=pin.reaches(1, 10),
        )
        if handler := callable_in(function):
            self.dispatcher = Entry(handler, "dispatch")
        return function

    def _list_later(self, lister: Value, site: Site) -> Value:
        self._has_lister = True
        self.registry.pending.append(lambda: self._list(lister, site))
        return lister

    def _list(self, lister: Value, site: Site) -> None:
        for result in options(self.registry.call_handler(lister, site)):
            start = len(self.members)
            if isinstance(result, External) and result.name.endswith("ServerResult()"):
                result = next(iter([*result.arguments, *result.keywords.values()]), UNKNOWN)
            is_wrapped = isinstance(result, External) and "tools" in result.keywords
            tools = result.keywords["tools"] if is_wrapped and isinstance(result, External) else result
            self.add_each(UNKNOWN if isinstance(tools, External) else tools, site)
            # Each list that the handler may return is an alternative to the others.
            for member in self.members[start:]:
                member.arm = member.arm or result
        self.registry.finishing.append(self._connect)

    def add_any(self, tool: Value, site: Site) -> None:
        as_object = (
            _tool_from_mapping(self.registry, Call([tool], {}, tool.site or site)) if isinstance(tool, Dict) else tool
        )
        super().add_any(as_object, site)

    def _note_unlisted_code(self) -> None:
        """The dispatcher is the project's own code, unless it hands each call on to another server."""
        function = self.dispatcher and written_function(self.dispatcher.function)
        if not function or (not self.unresolved and (self.members or self._has_lister)):
            return
        module, node = function.scope.module, function.node
        body = "\n".join(module.lines[node.lineno : node.end_lineno])
        known = {tool.name for tool in self.registry.definitions}
        unlisted = [name for name in _COMPARED_NAME.findall(body) if name not in known]
        has_none = not any(tool.name and tool.framework == "mcp" for tool in self.registry.definitions)
        if unlisted or (has_none and not _FORWARDING.search(body)):
            reason = "the server's list of tools could not be worked out, so no call of this dispatcher was followed"
            if unlisted:
                reason = f"`{unlisted[0]}` is dispatched here, but its definition could not be worked out"
            span = module.name_span(node) if not isinstance(node, ast.Lambda) else module.span(node)
            self.registry.gaps.append(Gap(span, reason, "write each `Tool(name=..., inputSchema=...)` in the code"))

    def _connect(self) -> None:
        """Where the list could not be followed in full, the project's other `Tool` objects are likely the rest."""
        if self.unresolved:
            names = {tool.name for tool in self.members}
            others = (tool for tool in self.registry.definitions if tool.framework == "mcp" and not tool.entry)
            for tool in sorted(others, key=lambda tool: len(tool.uncertain)):
                if not tool.is_grouped and tool.name and tool.name not in names:
                    names.add(tool.name)
                    self.add(tool)
        for tool in self.members:
            kept = tool.profile
            tool.profile = self.profile._replace(
                generates_schema=kept.generates_schema, parameter_text=kept.parameter_text
            )
            if self.dispatcher and tool.name:
                tool.entry = self.dispatcher._replace(called_as=tool.name, lifespan=given(self.options.get("lifespan")))
