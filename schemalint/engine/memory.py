"""What a process that runs again and again, as the language server does, keeps from one run to the next."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache, partial
from typing import TYPE_CHECKING, NamedTuple

from schemalint.engine.cache import digest_of
from schemalint.model.handler import Handler
from schemalint.model.span import Span
from schemalint.model.tool import Tool
from schemalint.sources import Sources

if TYPE_CHECKING:
    from schemalint.engine.units import Unit
    from schemalint.python.modules import Trees

Analyse = Callable[[], Handler | None]


class _Remembered(NamedTuple):
    tool: Tool
    digests: dict[str, str]
    handler: Handler


class Memory:
    """Syntax trees, and the facts about each tool whose definition and dependencies have not changed."""

    def __init__(self) -> None:
        self.trees: Trees = {}
        self._handlers: dict[str, tuple[Unit, dict[tuple[Span, str], _Remembered]]] = {}

    def forget_handlers(self) -> None:
        """An edit can make a tool depend on a file that it did not touch before, as by adding a subclass there."""
        self._handlers.clear()

    def handlers_of(self, unit: Unit, sources: Sources) -> Callable[[Tool, Analyse], Handler | None]:
        """For one run: a function that gives a tool's remembered handler, or else analyses and remembers it."""
        earlier_unit, earlier = self._handlers.get(unit.path, (None, {}))
        usable = earlier if earlier_unit == unit else {}
        kept: dict[tuple[Span, str], _Remembered] = {}
        self._handlers[unit.path] = (unit, kept)
        digest = cache(partial(digest_of, sources=sources))

        def handler_of(tool: Tool, analyse: Analyse) -> Handler | None:
            found = usable.get((tool.span, tool.name))
            if not found or found.tool != tool or any(digest(path) != old for path, old in found.digests.items()):
                if (handler := analyse()) is None:
                    return None
                paths = {tool.span.path, *tool.dependencies, *handler.dependencies}
                found = _Remembered(tool, {path: digest(path) for path in paths}, handler)
            kept[tool.span, tool.name] = found
            return found.handler

        return handler_of
