"""Gradio's MCP server, which makes a tool of every public event of an application."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import partial
from itertools import count

from schemalint.model.tool import Kind
from schemalint.python.operators import iterate
from schemalint.python.signatures import callable_in, written_function
from schemalint.python.values import (
    NONE,
    UNKNOWN,
    Call,
    Const,
    External,
    Function,
    Modelled,
    Native,
    Seq,
    Site,
    Value,
    key_of,
    options,
    text_of,
)
from schemalint.readers.frameworks.gradio_inputs import (
    components_in,
)
from schemalint.readers.frameworks.gradio_tool import Event, EventTool
from schemalint.readers.python.definition import given, is_off, is_on
from schemalint.readers.python.group import Group
from schemalint.readers.python.registry import Registry

_EVENTS = re.compile(
    "change|input|(?:double_)?click|submit|stop|edit|clear|play|pause|end|(?:start|pause|stop)_recording|focus|blur"
    "|upload|release|(?:example_|option_)?select|stream|like|load|key_up|apply|delete|tick|undo|retry|expand|collapse"
    "|download|copy|then|success|failure"
)
_SWITCH = b"GRADIO_MCP_SERVER"


class Blocks(Modelled):
    """An application. It has no tools until it is launched as an MCP server."""

    def __init__(self, reader: _Reader) -> None:
        self.reader = reader
        self.parts: list[Event | Blocks] = []
        self._is_served = False

    def set_entered(self, is_entered: bool) -> None:
        if is_entered:
            self.reader.include(self)
            self.reader.open.append(self)
        else:
            self.reader.open.pop()

    def attribute(self, name: str) -> Value:
        methods = {"launch": self.launch, "render": self._render, "api": self._api, "load": self._load}
        methods |= dict.fromkeys(("queue", "route"), lambda call: self)
        return External("gradio.mcp") if name == "mcp" else Native(methods[name]) if name in methods else UNKNOWN

    def _render(self, call: Call) -> Value:
        return self.reader.include(self)

    def _load(self, call: Call) -> Value:
        return self.reader.interpreter.call(External("gradio.Blocks().load"), call)

    def _api(self, call: Call) -> Value:
        renamed = {"api_description" if name == "description" else name: each for name, each in call.keywords.items()}
        return _api(self.parts, call._replace(keywords=renamed))

    def events(self, seen: set[Blocks]) -> list[Event]:
        seen.add(self)
        found: list[Event] = []
        for part in self.parts:
            found += [part] if isinstance(part, Event) else [] if part in seen else part.events(seen)
        return found

    def launch(self, call: Call, shows_errors: bool = False) -> Value:
        switch = given(call.keywords.get("mcp_server"))
        if self._is_served or not (is_on(switch) if switch else self.reader.has_switch):
            return NONE
        self._is_served = True
        shown = call.keywords.get("show_error")
        shows_errors = is_on(shown) if shown else shows_errors
        server = Group(self.reader.registry, Call([], {}, call.site))
        server.introduce(None)
        server.has_stdio = False
        server.expects_tools = True
        taken: set[str] = set()
        for event in self.events(set()):
            if not callable_in(event.function):
                server.miss(event.call.site, "its function is only known at run time")
                continue
            tool = EventTool(self.reader.registry, event, shows_errors)
            base = re.sub(r"[^a-zA-Z0-9]", "_", tool.name or "")[:120]
            tool.name = next(name for at in count() if (name := f"{base}_{at}" if at else base) not in taken)
            taken.add(tool.name)
            tool.kind = self.reader.kinds.get(written_function(event.function), "tool")
            if tool.kind == "tool":
                server.add(tool)
            else:
                tool.is_grouped = True
        return NONE


def _is_public(call: Call) -> bool:
    """Gradio 5 hid an event with `api_name=False` or `show_api=False`."""
    keywords = call.keywords
    is_hidden = key_of(keywords.get("api_name", NONE)) is False or is_off(keywords.get("show_api"))
    return not is_hidden and text_of(keywords.get("api_visibility")) not in ("private", "undocumented")


def _add(parts: list[Event | Blocks], function: Value | None, inputs: Seq | None, call: Call) -> None:
    # A library's function, or one made by `gr.load`, is not the project's to mend.
    if function and (callable_in(function) or function is UNKNOWN) and _is_public(call):
        parts.append(Event(function, inputs, call))


def _api(parts: list[Event | Blocks], call: Call) -> Value:
    if function := call.argument(0, "fn"):
        _add(parts, function, None, call)
        return function
    return Native(lambda applied: _api(parts, call._replace(arguments=applied.arguments)))


class _Reader:
    def __init__(self, registry: Registry) -> None:
        self.registry, self.interpreter = registry, registry.interpreter
        self.open: list[Blocks] = []
        self.kinds: dict[Function | None, Kind] = {}
        self.has_switch = any(_SWITCH in content for content in registry.contents.values())

    @property
    def parts(self) -> list[Event | Blocks]:
        return self.open[-1].parts if self.open else []

    def include(self, blocks: Blocks) -> Blocks:
        self.parts.append(blocks)
        return blocks

    def interface(self, call: Call, inputs: list[Value | None]) -> Value:
        blocks = Blocks(self)
        _add(blocks.parts, call.argument(0, "fn"), components_in(*inputs), call)
        self.interpreter.note_tool(is_new=True)
        return self.include(blocks)

    def tabs(self, call: Call) -> Value:
        blocks = Blocks(self)
        listed = iterate(call.argument(0, "interface_list") or UNKNOWN)[0]
        blocks.parts += [each for item in listed for each in options(item) if isinstance(each, Blocks)]
        return self.include(blocks)

    def mount(self, call: Call) -> Value:
        for blocks in options(call.argument(1, "blocks") or UNKNOWN):
            if isinstance(blocks, Blocks):
                blocks.launch(call, shows_errors=True)
        return call.argument(0, "app") or UNKNOWN

    def mark(self, kind: Kind, call: Call) -> Value:
        def apply(applied: Call) -> Value:
            self.kinds[written_function(applied.argument(0) or UNKNOWN)] = kind
            return applied.argument(0) or UNKNOWN

        return Native(apply)

    def launch_unseen(self, application: Value, site: Site) -> Value | None:
        def launch(call: Call) -> Value:
            if is_on(given(call.keywords.get("mcp_server"))):
                self.registry.gaps.append(self.registry.gap(call.site, "its application is only known at run time"))
            return UNKNOWN

        return Native(launch) if application is UNKNOWN else None

    def notice_event(self, callee: External, call: Call) -> None:
        """A listener such as `button.click`, called with a function or used as its decorator."""
        name = callee.name.rpartition(".")[2]
        if not (self.open and callee.name.startswith("gradio")):
            return
        if name.endswith("()") and callee.site and len(call.arguments) == 1:
            name = name.removesuffix("()")
            call = Call(callee.arguments, {**callee.keywords, "fn": call.arguments[0]}, callee.site)
        if name == "on" or (_EVENTS.fullmatch(name) and "()" in callee.name):
            skipped = int(name == "on")
            _add(self.parts, call.argument(skipped, "fn"), components_in(call.argument(skipped + 1, "inputs")), call)
            self.interpreter.note_tool(is_new=True)


def install(registry: Registry) -> None:
    if not any(b"mcp_server" in content or _SWITCH in content for content in registry.contents.values()):
        return
    reader = _Reader(registry)
    chat = [Const("textbox"), Const("state")]
    meanings: dict[str, Callable[[Call], Value]] = {
        "Blocks": lambda call: Blocks(reader),
        "Server": lambda call: Blocks(reader),
        "Interface": lambda call: reader.interface(
            call, [call.argument(1, "inputs"), call.keywords.get("additional_inputs")]
        ),
        "ChatInterface": lambda call: reader.interface(call, [*chat, call.keywords.get("additional_inputs")]),
        "TabbedInterface": reader.tabs,
        "api": lambda call: _api(reader.parts, call),
        "mount_gradio_app": reader.mount,
        **{f"{at}{kind}": partial(reader.mark, kind) for kind in ("tool", "resource", "prompt") for at in ("", "mcp.")},
    }
    registry.interpreter.meanings.update({f"gradio.{name}": meaning for name, meaning in meanings.items()})
    registry.watchers.append(reader.notice_event)
    registry.interpreter.fallbacks["launch"] = reader.launch_unseen
