"""The places of a definition's parts, found when a rule asks for one."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

from schemalint.model.span import Place, Pointer
from schemalint.readers.shapes.site import Locate, Site


class Places(Mapping[Pointer, Place]):
    """`parts` are written as the tool has them, down to their last key. `converted` parts are spelled another way."""

    __slots__ = ("_converted", "_locate", "_parts")

    def __init__(self, parts: dict[Pointer, Site], converted: dict[Pointer, Pointer], locate: Locate) -> None:
        self._parts = parts
        self._converted = converted
        self._locate = locate

    def __getitem__(self, pointer: Pointer) -> Place:
        if pointer in self._converted:
            place = self._locate(self._converted[pointer])
            # A text can be edited in any format; a keyword that is added might mean nothing there.
            return place if pointer[-1] == "description" else Place("derived", place.span)
        # The innermost part wins: a hint may be written under another name than its neighbours.
        start = 2 if pointer[:2] in self._parts else 1
        part = self._parts[pointer[:start]]
        if not _leads_into(part.value, pointer[start:]):
            raise KeyError(pointer)
        return self._locate((*part.pointer, *pointer[start:]))

    def __iter__(self) -> Iterator[Pointer]:
        pending = [(pointer, part.value) for pointer, part in self._parts.items()]
        for pointer, value in pending:
            entries = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
            pending.extend(((*pointer, key), inner) for key, inner in entries)
        return iter({**dict(pending), **self._converted})

    def __len__(self) -> int:
        return sum(1 for _ in self)


def _leads_into(value: Any, pointer: Pointer) -> bool:
    for key in pointer:
        if not (key in value if isinstance(value, dict) else isinstance(value, list) and key in range(len(value))):
            return False
        value = value[key]
    return True
