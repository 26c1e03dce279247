"""A failure that is returned as an ordinary result, where the framework could flag it."""

from collections.abc import Iterator

from schemalint.checks.context import Context
from schemalint.checks.result.signals import error_advice, error_class
from schemalint.checks.text import excerpt
from schemalint.model.finding import Finding, Fix
from schemalint.model.handler import Failure
from schemalint.model.intents import FlagError, RaiseError
from schemalint.model.span import Label
from schemalint.model.tool import Tool


def check_tool(tool: Tool, context: Context) -> Iterator[Finding]:
    if tool.handler is None or not tool.profile.has_error_flag:
        return
    returned = [failure for failure in tool.handler.failures if failure.delivery == "returned"]
    if not returned:
        return
    first, *others = sorted(returned, key=lambda failure: (not failure.certain, not failure.is_direct))
    what = f'"{excerpt(first.text)}"' if first.text else "a failure"
    yield Finding(
        f"`{tool.name}` returns {what} as an ordinary result, so the client and the model are told that it worked",
        first.span,
        help=error_advice(tool.profile),
        severity="warning" if first.certain else "note",
        related=tuple(Label(failure.span, "also returned as a success") for failure in others),
        fix=_fix(tool, returned),
        group="Failures are returned as ordinary results, without the error flag",
    )


def _fix(tool: Tool, failures: list[Failure]) -> Fix | None:
    returns = tuple(dict.fromkeys(failure.span for failure in failures if failure.is_direct and failure.certain))
    if not returns:
        return None
    if name := error_class(tool.profile):
        return Fix(f"Raise `{name.rpartition('.')[2]}` with the same words", "unsafe", (RaiseError(returns, name),))
    return Fix("Mark the result as an error", "unsafe", (FlagError(returns, "is_error"),))
