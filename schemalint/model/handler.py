"""Facts about the code behind a tool."""

from __future__ import annotations

from typing import Literal, NamedTuple

from schemalint.model.sinks import SinkFlow
from schemalint.model.span import Span

EffectKind = Literal["read", "write", "delete", "execute", "network", "send", "pay"]


class Effect(NamedTuple):
    """Something that the handler, or a helper, does to the world."""

    kind: EffectKind
    span: Span
    what: str
    """The call or statement, as a reader would name it: `os.remove`, `DELETE FROM orders`."""
    parameters: tuple[str, ...] = ()


class Choice(NamedTuple):
    """The constants that the code compares a string parameter with, or looks it up among."""

    parameter: str
    values: tuple[str, ...]
    span: Span
    closed: bool
    """Every other value is refused; otherwise a catch-all takes it."""
    folds_case: bool = False


class FieldWrite(NamedTuple):
    """A write whose target field, column or table is named by a parameter."""

    field_parameter: str
    value_parameter: str
    span: Span


class ArgumentRead(NamedTuple):
    """A key that the handler takes from an arguments mapping."""

    key: str
    span: Span
    required: bool
    """Its absence raises, as with `arguments[key]`."""


class Handler(NamedTuple):
    span: Span
    handled: bool = True
    """False where a dispatcher was read in full and has no branch for this tool."""
    sinks: tuple[SinkFlow, ...] = ()
    effects: tuple[Effect, ...] = ()
    choices: tuple[Choice, ...] = ()
    field_writes: tuple[FieldWrite, ...] = ()
    argument_reads: tuple[ArgumentRead, ...] = ()
    dependencies: frozenset[str] = frozenset()
    exhausted: str | None = None
    """The limit that cut the analysis short, if one did."""
