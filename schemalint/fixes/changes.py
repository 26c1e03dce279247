"""What LibCST is to do to a piece of Python. As plain data, a change can be planned without importing it."""

from __future__ import annotations

from typing import NamedTuple


class Wrap(NamedTuple):
    """Pass a value through `call`, in which `{}` stands for it, and write `quote` on both sides."""

    call: str
    quote: str = ""


class EditString(NamedTuple):
    """Replace characters and fields of a string, by their index in its value."""

    edits: tuple[tuple[int, str | Wrap], ...]


class Retype(NamedTuple):
    """Put `form` in place of a type, which may be written in quotes. `{}` in it stands for that type."""

    form: str


class WrapSignature(NamedTuple):
    """Write this `def` line, with a line for each parameter if it is long."""

    header: str
    margin: str
    inner: str


class RaiseInstead(NamedTuple):
    """Turn a `return` statement into a `raise` of the part of its value whose source is `words`."""

    error: str
    words: str
    cause: str | None
    margin: str
    """The statement's indentation."""
    words_margin: str | None
    """The indentation of the line on which the words start, if they are to get lines of their own."""


SyntaxChange = EditString | Retype | WrapSignature | RaiseInstead
