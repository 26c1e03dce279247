"""A tool's result is given the authority of the system prompt."""

from __future__ import annotations

from collections.abc import Iterator

from schemalint.model.finding import Finding
from schemalint.model.loop import Loop
from schemalint.model.settings import Settings
from schemalint.model.span import Label


def check_loop(loop: Loop, settings: Settings) -> Iterator[Finding]:
    for promotion in loop.promotions:
        goes = "goes" if promotion.is_direct else "may go"
        yield Finding(
            f"a tool's result {goes} into the system prompt, where orders in its text carry your authority",
            promotion.span,
            "keep the system prompt to your own text, and send the result as the answer to its call",
            # In a side call, such as for a summary, an order can do no more than it could in the user's message.
            "warning" if promotion.is_direct and promotion.offers_tools else "note",
            trace=(Label(promotion.run, "a tool returns this"), Label(promotion.span, "put into the system prompt")),
            variant=loop.name,
        )
