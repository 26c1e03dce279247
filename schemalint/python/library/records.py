"""What classes inherit from `type`, `Enum` and pydantic."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from schemalint.python.library.reflection import namespace
from schemalint.python.plain import dict_of
from schemalint.python.values import Call, Class, Native, Seq, Value, text_of

if TYPE_CHECKING:
    from schemalint.python.interpreter import Interpreter


def class_method(interpreter: Interpreter, cls: Class, name: str) -> Value | None:
    if name == "__subclasses__":
        return Native(lambda call: Seq(list, list(cls.subclasses)))
    if name == "__mro__":
        return Seq(tuple, list(cls.mro))
    if name == "__dict__":
        return namespace(interpreter, cls)
    if name == "__members__":
        return dict_of({text_of(member.attributes["name"]) or "": member for member in cls.members})
    return None


FUNCTIONS: dict[str, Callable[[Interpreter, Call], Value | None]] = {}
