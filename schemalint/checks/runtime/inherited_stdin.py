"""A tool, or its child process, whose standard input is the protocol's pipe."""

from collections.abc import Iterator

from schemalint.checks.context import Context
from schemalint.checks.faults import faults_of, fix_for, likely_shares_pipes, may_share_pipes, proviso, severity
from schemalint.model.finding import Finding
from schemalint.model.tool import Tool


def check_tool(tool: Tool, context: Context) -> Iterator[Finding]:
    serving = context.server.serving
    if not may_share_pipes(serving):
        return
    for fault in faults_of(tool, "input"):
        yield Finding(
            f"`{fault.what}` in `{tool.name}` reads the protocol's pipe, "
            f"so it hangs or takes the client's next message{proviso(serving)}",
            fault.span,
            help="take the answer as a parameter, or ask the user with the context's `elicit`",
            severity=severity(fault.certain and likely_shares_pipes(serving)),
            variant=fault.what,
            group="Tools read standard input, which carries the protocol",
        )
    for fault in faults_of(tool, "child-input"):
        harm = f"{fault.detail} can" if fault.detail else "a child that reads it will"
        is_harmful = fault.certain and (serving.on_windows or not fault.only_on_windows)
        takes_keyword = not fault.what.startswith(("os.", "subprocess.get"))
        yield Finding(
            f"`{fault.what}` in `{tool.name}` hands on the protocol's pipe as standard input, "
            f"so {harm} hang or take the client's messages{proviso(serving)}",
            fault.span,
            help=f"{'pass' if takes_keyword else 'use `subprocess.run` with'} `stdin=subprocess.DEVNULL`",
            severity=severity(is_harmful and likely_shares_pipes(serving)),
            fix=fix_for(fault, "Give the child no standard input"),
            variant=fault.what,
            decision=fault.detail and f"{fault.span.path} {fault.detail}",
            group="Child processes inherit the protocol's pipe as standard input",
        )
