"""A call that holds up the event loop."""

from collections.abc import Iterator

from schemalint.checks.context import Context
from schemalint.checks.faults import faults_of, fix_for, severity
from schemalint.model.finding import Finding
from schemalint.model.runtime import RuntimeFault
from schemalint.model.tool import Server, Tool

_VOICE_AGENTS = ("livekit", "pipecat")


def check_tool(tool: Tool, context: Context) -> Iterator[Finding]:
    server = context.server
    is_async = tool.handler is not None and tool.handler.is_async
    if not (is_async or server.serving.blocks_on_functions):
        return
    harm = "the server answers no other request, ping or cancellation" if server.is_mcp else "no other task runs"
    for fault in faults_of(tool, "sleep", "wait"):
        act = f"waits for {fault.detail}" if fault.detail else "waits"
        yield Finding(
            f"`{fault.what}` in `{tool.name}` {'' if fault.certain else 'probably '}{act} on the event loop, "
            f"and meanwhile {harm}",
            fault.span,
            help=_remedy(fault)
            if is_async or fault.helper
            else "this version calls a plain function on the loop: make the tool "
            "`async`, and run its work with `await asyncio.to_thread(...)`",
            severity=severity(fault.certain and _is_felt(fault, tool, server, is_async)),
            related=(fault.helper._replace(message="called on the event loop here"),) if fault.helper else (),
            fix=fix_for(fault, "Await `asyncio.sleep`") if is_async else None,
            variant=fault.what,
            is_rare=fault.length == "ordinary",
            decision=f"{fault.kind} {fault.detail}",
            group="Calls block the event loop",
        )


def _is_felt(fault: RuntimeFault, tool: Tool, server: Server, is_async: bool) -> bool:
    """Whether the wait is long, or something else needs the loop meanwhile."""
    serving, is_request = server.serving, fault.detail == "the network"
    if fault.length == "brief":
        return False
    if not server.is_mcp:
        # Other agents mostly await one tool at a time. A request that may never end stops the whole application.
        is_endless = is_request and fault.length in ("unbounded", "long") and not fault.helper
        return is_endless or tool.framework in _VOICE_AGENTS
    if serving.on_http and not serving.on_stdio:
        return True
    if not is_async:
        # On stdio, such a server is written to serve its one client a call at a time.
        return fault.length == "open-ended" or (fault.length == "long" and serving.on_http)
    return fault.length in ("long", "open-ended") or (serving.on_http and (is_request or fault.kind == "sleep"))


def _remedy(fault: RuntimeFault) -> str:
    if fault.helper:
        function = f"`{fault.helper.message}`" if fault.helper.message else "the function that waits"
        return f"run {function} with `await asyncio.to_thread(...)`, where the coroutine calls it"
    if fault.kind == "sleep":
        return "use `await asyncio.sleep(...)`"
    if fault.what.startswith(("smtplib.", "imaplib.")) or fault.what.endswith(".connect"):
        return "move the whole session, from connecting to closing, to a function for `await asyncio.to_thread(...)`"
    others = {"a child process": "`asyncio.create_subprocess_exec`", "a thread": "`asyncio.wrap_future`"}
    other = others.get(fault.detail, "an asynchronous client")
    return f"write `await asyncio.to_thread({fault.what}, ...)`, or use {other}"
