"""`typing.NamedTuple` at half the start-up cost: that one compiles the annotation of every field, only to store it.

A module that uses it needs `from __future__ import annotations`.
"""

from collections import namedtuple
from typing import TYPE_CHECKING, Any

__all__ = ["NamedTuple"]

if TYPE_CHECKING:
    from typing import NamedTuple
else:

    class _Maker(type):
        def __new__(cls, name: str, bases: tuple[type, ...], body: dict[str, Any]) -> type:
            fields = body["__annotations__"]
            record = namedtuple(name, fields, defaults=[body.pop(field) for field in fields if field in body])
            for key, value in body.items():
                setattr(record, key, value)
            return record

    NamedTuple = type.__new__(_Maker, "NamedTuple", (), {})
