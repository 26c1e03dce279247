"""Two tools of one server with the same name."""

from __future__ import annotations

from collections.abc import Iterator

from schemalint.checks.context import Context
from schemalint.model.finding import Finding
from schemalint.model.span import Label
from schemalint.model.tool import Server, Tool


def check_server(server: Server, context: Context) -> Iterator[Finding]:
    namesakes: dict[str, list[Tool]] = {}
    for tool in server.tools:
        if tool.is_resolved("name"):
            namesakes.setdefault(tool.name, []).append(tool)
    for name, tools in namesakes.items():
        if len(tools) == 1:
            continue
        first, second, *others = tools
        is_repeat = all(
            (tool.description, tool.input_schema) == (first.description, first.input_schema) for tool in tools
        )
        help = "remove the repeated definition" if is_repeat else "rename each after what sets it apart, or remove one"
        yield Finding(
            f"{len(tools)} tools are named `{name}`: a call reaches only one, and providers may refuse the whole list",
            second.span,
            help if name else "give each a name in ASCII letters, since frameworks may drop other characters",
            "warning" if is_repeat else "error",
            related=(Label(first.span, "first defined here"), *(Label(tool.span, "and again") for tool in others[:5])),
            tools=(name,),
        )
