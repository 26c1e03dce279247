"""Text on standard output, where that carries the protocol."""

from collections.abc import Iterator

from schemalint.checks.context import Context
from schemalint.checks.faults import faults_of, fix_for, likely_shares_pipes, may_share_pipes, proviso, severity
from schemalint.model.finding import Finding
from schemalint.model.runtime import RuntimeFault
from schemalint.model.tool import Server, Tool

_HARM = "so the client reads a line that is not JSON"


def check_server(server: Server, context: Context) -> Iterator[Finding]:
    serving = server.serving
    for fault in serving.start_up:
        is_log = fault.kind == "log"
        # Only what is logged before the transport starts can then reach the pipe.
        is_certain = fault.certain and (likely_shares_pipes(serving) or not is_log)
        writes, sends = ("writes", "sends") if fault.certain and not fault.is_conditional else ("can write", "can send")
        act = f"{sends} the log to standard output" if is_log else f"{writes} to standard output at start-up"
        # A log may well be written as JSON.
        harm = "so the client reads a line that is no JSON-RPC message" if is_log else _HARM
        ending = proviso(serving if is_log else serving._replace(shares_streams=True))
        yield _finding(fault, f"`{fault.what}` {act}, {harm}{ending}", is_certain)


def check_tool(tool: Tool, context: Context) -> Iterator[Finding]:
    serving = context.server.serving
    if not may_share_pipes(serving):
        return
    for fault in faults_of(tool, "print", "child-output"):
        if all(fault.span != other.span for other in serving.start_up):
            writes = "writes to" if fault.certain and not (fault.is_rare or fault.is_conditional) else "can write to"
            act = writes if fault.kind == "print" else "lets a child process write to"
            message = f"`{fault.what}` {act} standard output while `{tool.name}` runs, {_HARM}{proviso(serving)}"
            yield _finding(fault, message, fault.certain and likely_shares_pipes(serving) and not serving.may_redirect)


def _finding(fault: RuntimeFault, message: str, is_certain: object) -> Finding:
    remedies = {
        "log": "log to `sys.stderr`",
        "child-output": "capture the child's output, or pass `stdout=sys.stderr`",
    }
    return Finding(
        message,
        fault.span,
        help=remedies.get(fault.kind, "write to standard error, as with `print(..., file=sys.stderr)` or `logging`"),
        severity=severity(is_certain),
        fix=fix_for(fault, "Print to standard error"),
        variant=fault.what,
        is_rare=fault.is_rare or fault.is_conditional,
        decision=fault.kind,
        group="Text is written to standard output, which carries the protocol",
    )
