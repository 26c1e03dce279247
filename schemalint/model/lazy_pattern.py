"""`re.compile` for a module's constants. Most runs use few of them, and each takes up to a millisecond to compile."""

import re
from typing import TYPE_CHECKING, Any

__all__ = ["lazy_pattern"]

if TYPE_CHECKING:
    lazy_pattern = re.compile
else:

    class _LazyPattern:
        """Has a pattern's methods. The functions of `re` do not take it."""

        def __init__(self, source: str | bytes, flags: int = 0) -> None:
            self._arguments = source, flags

        def __getattr__(self, name: str) -> Any:
            found = self.__dict__[name] = getattr(re.compile(*self._arguments), name)
            return found

    lazy_pattern = _LazyPattern
