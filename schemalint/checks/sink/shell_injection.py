"""An argument that becomes part of a command that a shell runs."""

from collections.abc import Iterator

from schemalint.checks.context import Context
from schemalint.checks.sink.flows import SinkRule, findings
from schemalint.model.finding import Finding
from schemalint.model.tool import Tool

RULE = SinkRule(
    "shell-injection",
    kind="shell",
    harm="run shell commands",
    remedy="pass each value as an argument of its own; for a POSIX shell, `shlex.quote` outside any other quotes works",
    job="runs the shell command",
    confinement="run it in a container without secrets or network, or put the tool behind approval",
    bypasses="`;`, `|`, `$(...)`, line breaks, and options that start other programs",
)


def check_tool(tool: Tool, context: Context) -> Iterator[Finding]:
    return findings(RULE, tool, context)
