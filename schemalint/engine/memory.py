"""What a process that runs again and again, as the language server does, keeps from one run to the next."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from schemalint.engine.units import Handlers, Unit
    from schemalint.python.modules import Trees


class Memory:
    """Syntax trees, and the handlers that a single run would keep in the cache."""

    def __init__(self) -> None:
        self.trees: Trees = {}
        self._handlers: dict[str, tuple[Unit, Handlers]] = {}

    def recall_handlers(self, unit: Unit) -> Handlers | None:
        earlier_unit, handlers = self._handlers.get(unit.path, (None, None))
        return handlers if earlier_unit == unit else None

    def keep_handlers(self, unit: Unit, handlers: Handlers) -> None:
        self._handlers[unit.path] = (unit, handlers)

    def forget_handlers(self) -> None:
        self._handlers.clear()
