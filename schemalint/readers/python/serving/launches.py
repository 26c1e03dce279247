"""The calls that start a server, and the transport that each picks."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator
from typing import NamedTuple

from schemalint.python.index import FunctionNode, calls_spanning
from schemalint.python.modules import Module
from schemalint.python.values import UNKNOWN, Const, Instance, options
from schemalint.readers.python.group import Group
from schemalint.readers.python.serving.programs import Program

_STDIO = ("stdio_server", "run_stdio_async")
_HTTP = (
    *("run_sse_async", "run_streamable_http_async", "run_http_async", "sse_app", "streamable_http_app", "http_app"),
    *("SseServerTransport", "StreamableHTTPSessionManager", "StreamableHTTPServerTransport"),
)
_EITHER = ("run", "run_async")
_STARTS = re.compile(
    rb"(?:%b|\.run_async|\.run(?<!subprocess\.run)(?<!asyncio\.run))\(" % "|".join((*_STDIO, *_HTTP)).encode()
)
_START_WORDS = (b".run", *(name.encode() for name in (*_STDIO, *_HTTP)))
OTHER_TRANSPORT = re.compile(r"""['"](?:sse|(?:streamable.)?http)['"]""")
_OF_SERVERS = re.compile(rb"(?i)mcp|server|transport")
_SERVER_NAME = re.compile(r"(?i)server|^_?(?:app|srv)$")


class Launch(NamedTuple):
    module: Module
    call: ast.Call
    statements: tuple[ast.AST, ...]
    """Those around it, from the module inwards."""
    is_stdio: bool
    """It may pick stdio."""
    is_http: bool

    @property
    def path(self) -> str:
        return self.module.path


def launches_of(group: Group, program: Program) -> list[Launch]:
    home = group.site.module.path
    # A server that has come from out of sight is started wherever its tools are imported.
    paths = (it for it in program.files_with(_STARTS, _START_WORDS) if _are_related(it, home, program))
    return [launch for path in paths if (module := program.module(path)) for launch in _in(module, group, program)]


def _are_related(path: str, home: str, program: Program) -> bool:
    if path != home and not program.holds(_OF_SERVERS, path):
        return False
    return path in program.reached_from(home) or home in program.reached_from(path)


def _in(module: Module, group: Group, program: Program) -> Iterator[Launch]:
    found: list[tuple[Launch, bool]] = []
    for call, around in calls_spanning(module.tree, program.lines_matching(_STARTS, module.path)):
        name = getattr(call.func, "attr", None) or getattr(call.func, "id", "")
        receiver = getattr(call.func, "value", None)
        fits = _is_server(receiver, around, module, group, program) if receiver else None
        if name in (*_STDIO, *_HTTP) and (fits is not False or not name.islower() or name == "stdio_server"):
            found.append((Launch(module, call, around, name in _STDIO, name in _HTTP), True))
        elif name in _EITHER and len(call.args) < 2 and (fits or (fits is None and _names_transport(call))):
            transport = _transport(call, module)
            is_http = transport != "stdio" and bool(transport or OTHER_TRANSPORT.search(module.text))
            found.append((Launch(module, call, around, transport in ("stdio", None), is_http), transport is not None))
    # Beside a call for stdio, one with a variable is there for the other transports.
    is_settled = any(launch.is_stdio and is_known for launch, is_known in found)
    texts = (program.contents.get(it, b"") for it in program.reached_from(module.path))
    is_open = not is_settled and not all(is_known for _, is_known in found)
    may_pick = is_open and any(b"stdio" in text.lower() for text in texts)
    return (launch if is_known or may_pick else launch._replace(is_stdio=False) for launch, is_known in found)


def _names_transport(call: ast.Call) -> bool:
    return any(it.arg == "transport" for it in call.keywords)


def _is_server(
    receiver: ast.expr, around: tuple[ast.AST, ...], module: Module, group: Group, program: Program
) -> bool | None:
    """None where neither its value nor its name tells."""
    if isinstance(receiver, ast.Name):
        function = next((node for node in reversed(around) if isinstance(node, FunctionNode)), None)
        scope = (function and program.interpreter.frames.get(function)) or module.scope
        holder = scope.holder(receiver.id)
        value = holder.names[receiver.id] if holder else UNKNOWN
        known = [it.base or it if isinstance(it, Instance) else it for it in options(value)]
        if servers := [it for it in known if isinstance(it, Group | Instance)]:
            return group in servers or (not group.is_made_here and any(isinstance(it, Group) for it in servers))
        assigned = (it for it in getattr(function, "body", ()) if isinstance(it, ast.Assign))
        makers = [it.value for it in assigned if getattr(it.targets[0], "id", "") == receiver.id]
        if makers and not _SERVER_NAME.search(receiver.id) and "mcp" not in receiver.id.lower():
            receiver = makers[0]
    spelled = receiver.func if isinstance(receiver, ast.Call) else receiver
    name = getattr(spelled, "attr", None) or getattr(spelled, "id", "")
    # A class of the project may wrap the server, and pick the transport in a `run` of its own.
    is_wrapped = any(
        b"def run(self" in program.contents.get(path, b"") for path in (module.path, group.site.module.path)
    )
    if name.lower().strip("_").endswith("mcp") or (not is_wrapped and re.search("(?i)mcp", name)):
        return True
    return True if _SERVER_NAME.search(name) and not is_wrapped and "uvicorn.Server" not in module.text else None


def _transport(call: ast.Call, module: Module) -> str | None:
    """None where a setting decides."""
    keywords = {it.arg: it.value for it in call.keywords}
    given = call.args[0] if call.args else keywords.get("transport")
    if isinstance(given, ast.Name):
        value = module.scope.names.get(given.id)
        if isinstance(value, Const) and value.site and given.id not in module.reassigned and given.id.isupper():
            return str(value.value)
    if isinstance(given, ast.Constant):
        return str(given.value or "stdio")
    if {"host", "port"} & keywords.keys():
        return "http"
    return None if given or None in keywords else "stdio"
