"""A registration whose tool could not be worked out, and so was not checked."""

from collections.abc import Iterator

from schemalint.checks.context import Context
from schemalint.model.finding import Finding
from schemalint.model.tool import Server


def check_server(server: Server, context: Context) -> Iterator[Finding]:
    for registration in server.unresolved:
        yield Finding(
            f"a tool registered here was not checked: {registration.message}",
            registration.span,
            help="check the running server instead: schemalint capture --output tools.json -- COMMAND",
            severity="note",
            variant=registration.message,
        )
