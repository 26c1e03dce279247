"""A traceback or a secret in what the model is sent."""

from collections.abc import Iterator

from schemalint.checks.context import Context
from schemalint.model.finding import Finding
from schemalint.model.tool import Tool


def check_tool(tool: Tool, context: Context) -> Iterator[Finding]:
    for exposure in tool.handler.exposures if tool.handler else ():
        if exposure.kind == "traceback":
            yield Finding(
                f"`{tool.name}` sends the model a traceback, which shows paths and source code and buries the cause",
                exposure.span,
                help="log the traceback, and send one sentence with what was wrong and what to do next",
                severity="warning",
                variant="traceback",
                group="Tracebacks are sent to the model",
            )
        elif exposure.kind == "secret":
            yield Finding(
                f"`{tool.name}` sends the model {exposure.what}, which then stands in the conversation and its logs",
                exposure.span,
                help="name the setting and leave out its value",
                severity="error" if exposure.certain else "warning",
                variant=exposure.what,
                group="Secrets are sent to the model",
            )
