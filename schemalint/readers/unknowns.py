"""Separates the known parts of a definition from those that `...` stands for."""

from __future__ import annotations

from typing import Any


def holds_unknown(value: Any) -> bool:
    pending = [value]
    for current in pending:
        if current is ... or (isinstance(current, dict) and ... in current):
            return True
        if isinstance(current, (dict, list)):
            pending.extend(current.values() if isinstance(current, dict) else current)
    return False


def without_unknowns(value: dict[Any, Any], name: str, unresolved: list[str]) -> dict[str, Any]:
    """A copy without the unknown parts, whose names go to `unresolved`. An unknown property stays, as `{}`."""
    known: dict[str, Any] = {}
    for key, inner in value.items():
        part = f"{name}/{key}"
        if key is ...:
            unresolved.append(name)
        elif isinstance(inner, dict):
            known[key] = without_unknowns(inner, part, unresolved)
        elif not holds_unknown(inner):
            known[key] = inner
        else:
            unresolved.append(part)
            if name.endswith(("/properties", "/$defs", "/definitions")):
                known[key] = {}
    return known
