"""A record id that is used without the ownership check that sibling tools make on it."""

from __future__ import annotations

from collections.abc import Iterator

from schemalint.catalog.words import split_words, words
from schemalint.checks.authority.acts import followed_in_full
from schemalint.checks.context import Context
from schemalint.model.finding import Finding
from schemalint.model.handler import Condition
from schemalint.model.span import Label
from schemalint.model.tool import Server, Tool


def check_tool(tool: Tool, context: Context) -> Iterator[Finding]:
    if (handler := followed_in_full(tool)) is None or tool.needs_approval:
        return
    checked = context.derive(_checked_ids)
    # A tool that tests who is calling, such as one for staff, has its own rule.
    if not checked or any(condition.is_about_caller for condition in handler.conditions):
        return
    for parameter in context.parameters(tool):
        if parameter.name in checked:
            sibling, condition = checked[parameter.name]
            yield Finding(
                f"`{sibling}` checks who owns `{parameter.name}`, and no such check was recognised in `{tool.name}`"
                if handler.mentions_owner
                else f"`{tool.name}` uses `{parameter.name}` without the ownership check that `{sibling}` makes, "
                "so the model may reach other users' records",
                tool.span_of(*parameter.pointer),
                help=f"make the same check as `{sibling}`, best in one helper that loads the record for both",
                severity="note" if handler.mentions_owner else "warning",
                parameters=(parameter.name,),
                related=(Label(condition.span, f"`{sibling}` checks the owner here"),),
            )


def _checked_ids(server: Server) -> dict[str, tuple[str, Condition]]:
    """For each id parameter whose owner some tool checks: the first such tool, and its check."""
    checked: dict[str, tuple[str, Condition]] = {}
    for tool in server.tools:
        for condition in tool.handler.conditions if tool.handler else ():
            for name in condition.parameters if condition.is_about_caller else ():
                if name not in condition.trusts and _names_record(name):
                    checked.setdefault(name, (tool.name, condition))
    return checked


def _names_record(parameter: str) -> bool:
    """A bare `id` means another kind of record in each tool."""
    name = split_words(parameter)
    return bool(name) and (name[-1].endswith("nummer") or (len(name) > 1 and name[-1] in words("authority.ids")))
