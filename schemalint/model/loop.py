"""Facts about hand-written code that calls a model and runs its tool calls."""

from __future__ import annotations

from typing import NamedTuple

from schemalint.model.span import Span


class Loop(NamedTuple):
    provider: str
    span: Span
    dependencies: frozenset[str] = frozenset()
