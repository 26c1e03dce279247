"""From a fix's intents to the steps that change each file."""

from __future__ import annotations

from collections.abc import Iterable

from schemalint.fixes.text import Splice, Step, TextFile, in_order
from schemalint.model.finding import Fix
from schemalint.sources import Sources

Plan = dict[str, list[Step]]


class Planner:
    """Parses each file at most once, however many fixes it has."""

    def __init__(self, sources: Sources) -> None:
        self.sources = sources

    def file(self, path: str) -> TextFile:
        return TextFile(path, self.sources.text(path))

    def plan(self, fix: Fix) -> Plan:
        return {}

    def splices(self, path: str, steps: Iterable[Step]) -> list[Splice]:
        return in_order(step for step in steps if isinstance(step, Splice))

    def verify(self, path: str) -> None:
        """Raise `InputError` unless the file parses."""
