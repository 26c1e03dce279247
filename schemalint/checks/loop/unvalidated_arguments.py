"""The model's arguments reach a tool, and neither the provider nor the loop has held them to the schema."""

from __future__ import annotations

from collections.abc import Iterator

from schemalint.model.finding import Finding
from schemalint.model.loop import Loop, Run
from schemalint.model.settings import Settings
from schemalint.model.span import Label

_HELP = "check them with `jsonschema.validate` or a pydantic model and send the complaint back as an error result"


def check_loop(loop: Loop, settings: Settings) -> Iterator[Finding]:
    runs = [run for run in loop.runs if run.lax_tools and not run.validated and run.passing != "nothing"]
    if not runs:
        return
    run = max(runs, key=lambda each: (bool(each.unlisted_parameters), _crashes(each)))
    lax = run.lax_tools[0]
    definition = f"the definition of `{lax.message}`" if lax.message else "the tool's definition"
    laxness = f", and {definition} is not strict" * run.has_strict_mode
    # `unhandled-tool-error` asks for the handler that also ends this.
    is_covered = any(each.ends_sessions for each in loop.runs)
    # Tools that guard their own work show that a crash matters here, and that this one was overlooked.
    is_overlooked = _crashes(run) and run.recovery == "none" and run.failure == "contained" and not run.is_one_shot
    related = [Label(lax.span, "not strict" if run.has_strict_mode else "defined here")]
    related += [Label(each.span, "not in the schema, but the model can set it") for each in run.unlisted_parameters]
    related += [Label(other.span, "also passed on unchecked") for other in runs if other is not run]
    yield Finding(
        f"`{run.callee}` gets the model's arguments unchecked{laxness}: {_consequence(run)}",
        run.span,
        _HELP + ", or make the definitions strict" * run.has_strict_mode,
        "warning" if run.unlisted_parameters or (is_overlooked and not is_covered) else "note",
        related=tuple(related),
        variant=loop.name,
    )


def _crashes(run: Run) -> bool:
    return run.passing == "spread" and run.recovery != "sent" and not run.takes_any_keyword


def _consequence(run: Run) -> str:
    if run.unlisted_parameters:
        return f"the model can set `{run.unlisted_parameters[0].message}`, which the schema does not offer"
    if _crashes(run):
        return "a missing or invented argument raises `TypeError`"
    return "a value of the wrong type, or outside its enum, can reach the tool"
