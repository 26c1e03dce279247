"""A child process whose standard input is the protocol's pipe."""

from collections.abc import Iterator

from schemalint.checks.context import Context
from schemalint.checks.faults import faults_of, fix_for, likely_shares_pipes, may_share_pipes, proviso, severity
from schemalint.model.finding import Finding
from schemalint.model.tool import Tool


def check_tool(tool: Tool, context: Context) -> Iterator[Finding]:
    serving = context.server.serving
    for fault in faults_of(tool, "child-input") if may_share_pipes(serving) else ():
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
            group="Child processes inherit the protocol's pipe as standard input",
        )
