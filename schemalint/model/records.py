"""`typing.NamedTuple` at a fraction of the start-up cost.

That one compiles the annotation of every field, and a constructor for every class. A module that uses this one needs
`from __future__ import annotations`.
"""

from collections import namedtuple
from functools import cache
from types import FunctionType
from typing import TYPE_CHECKING, Any

__all__ = ["NamedTuple"]

if TYPE_CHECKING:
    from typing import NamedTuple
else:

    class _Record(tuple):
        __slots__ = ()
        _make = classmethod(tuple.__new__)

        def _replace(self, /, **changes: Any) -> Any:
            changed = tuple.__new__(type(self), map(changes.pop, self._fields, self))
            if changes:
                raise TypeError(f"{type(self).__name__} has no field {', '.join(changes)}")
            return changed

        __replace__ = _replace

        def _asdict(self) -> dict[str, Any]:
            return dict(zip(self._fields, self, strict=True))

        def __repr__(self) -> str:
            return f"{type(self).__name__}({', '.join(f'{name}={value!r}' for name, value in self._asdict().items())})"

        def __getnewargs__(self) -> tuple[Any, ...]:
            return tuple(self)

    @cache
    def _template(size: int) -> Any:
        """Lends its constructor and its getters to every record with as many fields."""
        return namedtuple("Template", [f"field{number}" for number in range(size)])

    class _Maker(type):
        def __new__(cls, name: str, bases: tuple[type, ...], body: dict[str, Any]) -> type:
            fields = tuple(body["__annotations__"])
            defaults = {field: body[field] for field in fields if field in body}
            template = _template(len(fields))
            code = template.__new__.__code__.replace(co_varnames=("_cls", *fields))
            construct = FunctionType(code, template.__new__.__globals__, "__new__", tuple(defaults.values()))
            construct.__qualname__ = name
            body.update(zip(fields, (getattr(template, field) for field in template._fields), strict=True))
            body.update(
                __new__=construct, __slots__=(), __match_args__=fields, _fields=fields, _field_defaults=defaults
            )
            return type(name, (_Record,), body)

    NamedTuple = type.__new__(_Maker, "NamedTuple", (), {})
