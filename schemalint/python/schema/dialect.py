"""The ways in which frameworks differ when they turn types into a schema."""

from __future__ import annotations

from typing import Literal, NamedTuple


class Dialect(NamedTuple):
    """The defaults are pydantic's."""

    titles: bool = True
    inline: bool = False
    """Nested types are written in place, and only recursive ones go to `$defs`."""
    closed: bool = False
    """The arguments object has `additionalProperties: false`."""
    annotated_text: bool = False
    """`Annotated[T, "text"]` describes a parameter."""
    docstring_wins: bool = False
    """Otherwise `Field(description=)` does."""
    reads_field: bool = True
    """`Field(...)` on a parameter has its pydantic meaning."""
    null: bool = True
    """`T | None` keeps its null branch."""
    defaults: bool = True
    literal: Literal["enum", "string", "object"] = "enum"
    untyped: str | None = None
    """The JSON type of a parameter without an annotation."""
    undescribed: str | None = None
    """The description of a parameter that has none, with `{}` for its name."""
