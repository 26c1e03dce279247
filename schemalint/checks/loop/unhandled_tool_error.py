"""A tool's exception never reaches the model."""

from __future__ import annotations

from collections.abc import Iterator

from schemalint.model.finding import Finding
from schemalint.model.loop import Loop
from schemalint.model.settings import Settings
from schemalint.model.span import Label


def check_loop(loop: Loop, settings: Settings) -> Iterator[Finding]:
    runs = [run for run in loop.runs if run.answered and run.recovery != "sent" and run.failure != "contained"]
    if not runs:
        return
    run = max(runs, key=lambda each: each.failure == "likely")
    outcome = "ends the loop" if run.recovery == "none" else "is caught, but its call gets no result"
    others = (Label(other.span, "nor is this call protected") for other in runs if other is not run)
    # LangGraph pauses a run for approval by raising an exception through the tool.
    caveat = "; under LangGraph, raise `GraphBubbleUp` again" if run.callee.endswith("invoke") else ""
    yield Finding(
        f"an exception from `{run.callee}` {outcome}, so the model cannot correct itself",
        run.span,
        f"catch `Exception` around this one call, and send what went wrong back as the call's result{caveat}",
        "warning" if run.ends_sessions else "note",
        related=(*run.evidence, *others),
        variant=loop.name,
    )
