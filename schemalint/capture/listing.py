"""The conversation with a server: a handshake, then `tools/list` until the last page. No tool is ever called."""

from __future__ import annotations

import asyncio
import logging
import signal
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from typing import Any, NamedTuple

import anyio
import httpx2
from mcp import ClientSession, types
from mcp.shared.exceptions import MCPError
from pydantic import ValidationError

from schemalint.capture import CaptureError
from schemalint.capture.connections import LOG_LINE_LENGTH, Command, Endpoint
from schemalint.version import __version__

# The SDK logs a traceback for each fault that is put into words here.
logging.getLogger("mcp").addHandler(logging.NullHandler())
logging.getLogger("client").addHandler(logging.NullHandler())

_ENDING_SIGNALS = [each for each in signal.Signals if each.name in ("SIGINT", "SIGTERM", "SIGHUP")]


class Capture(NamedTuple):
    document: dict[str, Any]
    """A `tools/list` result that holds all pages, with the server's name and instructions."""
    warnings: list[str]


def capture(connection: Command | Endpoint, timeout: float) -> Capture:
    conversation = _Conversation()
    try:
        document = anyio.run(conversation.hold, connection, timeout)
    except Exception as error:
        cause = _explain(error, conversation.step, timeout)
        raise CaptureError("\n".join([cause, *conversation.warnings, *connection.evidence])) from error
    return Capture(document, conversation.warnings)


class _Conversation:
    def __init__(self) -> None:
        self.step = "the handshake"
        self.warnings: list[str] = []
        self._tools: list[Any] = []

    async def hold(self, connection: Command | Endpoint, timeout: float) -> dict[str, Any]:
        document = None
        with anyio.move_on_after(timeout) as scope, _cancelled_by_signals(scope):
            async with connection.open() as (reader, writer), self._session(reader, writer) as session:
                await _shake_hands(session)
                await self._read_pages(session)
                document = {**_introduction(session), "tools": self._tools}
        # A server that is only slow to shut down has still given its list.
        if document is None:
            raise TimeoutError
        return document

    @asynccontextmanager
    async def _session(self, reader: Any, writer: Any) -> AsyncIterator[ClientSession]:
        sender, receiver = anyio.create_memory_object_stream[Any]()
        client = types.Implementation(name="schemalint", version=__version__)
        async with anyio.create_task_group() as relays:
            relays.start_soon(self._take_tools, reader, sender)
            async with ClientSession(receiver, writer, client_info=client, message_handler=self._note_stray) as session:
                yield session
            relays.cancel_scope.cancel()

    async def _read_pages(self, session: ClientSession) -> None:
        cursors: set[str] = set()
        following = None
        while True:
            self.step = f"page {len(cursors) + 1} of tools/list" if cursors else "tools/list"
            cursor = (await session.list_tools(params=following)).next_cursor
            if not cursor:
                return
            if cursor in cursors:
                raise CaptureError(f"the server's pages never end: it gave the cursor {cursor!r} twice")
            cursors.add(cursor)
            following = types.PaginatedRequestParams(cursor=cursor)

    async def _take_tools(self, server: Any, session: Any) -> None:
        """Take the tools as they were sent. The SDK would refuse or drop the faulty ones, which `check` must see."""
        with session, suppress(anyio.BrokenResourceError):
            async for item in server:
                match getattr(item, "message", None):
                    case types.JSONRPCResponse(result={"tools": list(tools)} as result):
                        self._tools.extend(tools)
                        result["tools"] = []
                await session.send(item)

    async def _note_stray(self, message: object) -> None:
        if isinstance(message, ValidationError) and not self.warnings:
            line = str(message.errors()[0]["input"]).strip()[:LOG_LINE_LENGTH]
            if line:
                self.warnings.append(f"The server wrote {line!r} where only MCP messages belong; log to stderr.")


@contextmanager
def _cancelled_by_signals(scope: anyio.CancelScope) -> Iterator[None]:
    """The server has a process group of its own, so Ctrl-C or a kill would miss it. Stop it first, then give up."""
    loop, received = asyncio.get_running_loop(), []

    def cancel(number: int, frame: object) -> None:
        received.append(number)
        loop.call_soon_threadsafe(scope.cancel)

    before = {number: signal.signal(number, cancel) for number in _ENDING_SIGNALS}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
        if received:
            raise KeyboardInterrupt


async def _shake_hands(session: ClientSession) -> None:
    """Try `initialize` first: older servers crash or fall silent on any other opening, while newer ones refuse it."""
    try:
        await session.initialize()
    except MCPError as refusal:
        if _is_hang_up(refusal):
            raise
        try:
            await session.discover()
        except MCPError:
            raise refusal from None


def _is_hang_up(error: MCPError) -> bool:
    """Servers use the same code for errors of their own."""
    return error.code == types.CONNECTION_CLOSED and error.message.startswith("Connection closed")


def _introduction(session: ClientSession) -> dict[str, Any]:
    known = {
        "serverInfo": session.server_info
        and {"name": session.server_info.name, "version": session.server_info.version},
        "instructions": session.instructions,
    }
    return {key: value for key, value in known.items() if value}


def _explain(error: BaseException, step: str, timeout: float) -> str:
    # Task groups wrap what is raised in them, and Python 3.10 has no name for the wrapper.
    while grouped := getattr(error, "exceptions", None):
        error = grouped[0]
    match error:
        case CaptureError():
            return str(error)
        case TimeoutError():
            return f"the server did not finish {step} within {timeout:g} s; if it is only slow, raise --timeout"
        case MCPError() if _is_hang_up(error):
            return f"the server closed the connection during {step}"
        case MCPError():
            first_line = error.message.partition("\n")[0]
            return f"{step} failed: {first_line} (code {error.code})"
        case ValidationError():
            fault = error.errors()[0]
            return f"the answer to {step} is not valid MCP: `{'.'.join(map(str, fault['loc']))}`: {fault['msg']}"
        case httpx2.ConnectError():
            return f"cannot connect to the server: {error}"
        case _:
            return f"{step} failed: {str(error) or type(error).__name__}"
