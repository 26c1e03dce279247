"""Facts about the code behind a tool."""

from __future__ import annotations

from typing import Literal, NamedTuple

from schemalint.model.sinks import SinkFlow
from schemalint.model.span import Span

EffectKind = Literal["read", "write", "delete", "execute", "network", "send", "pay"]
HOLE = "{}"
"""Stands for each computed stretch in the text of a `Failure`."""


class Effect(NamedTuple):
    """Something that the handler, or a helper, does to the world."""

    kind: EffectKind
    span: Span
    what: str
    """The call or statement, as a reader would name it: `os.remove`, `DELETE FROM orders`."""
    parameters: tuple[str, ...] = ()
    """The arguments that reach it."""
    certain: bool = True
    """False where only the name of an unknown method suggests it, as with `client.delete_user(...)`."""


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


class Failure(NamedTuple):
    """A way in which a failed call ends, as the model comes to see it."""

    delivery: Literal["raised", "returned", "flagged", "swallowed"]
    """`returned` is an ordinary result, `flagged` one marked as an error, `swallowed` an empty one."""
    span: Span
    text: str | None
    """The message, with `HOLE` for what is computed; None where it is not known."""
    exception: tuple[str, ...] = ()
    """For `raised`: the name of the class, then the dotted names of its bases from outside the project."""
    is_plain: bool = False
    """The span is a `return` of bare text, which could be raised as it stands."""


class Exposure(NamedTuple):
    """Something that reaches the model in a result or an error, and should not, or not whole."""

    kind: Literal["traceback", "secret", "table", "file", "response"]
    span: Span
    """Where it comes from."""
    what: str


class Condition(NamedTuple):
    """A test that can stop the call before it has done its work."""

    span: Span
    parameters: tuple[str, ...]
    """The arguments that the test depends on."""
    reads_state: bool
    """It also depends on something that the model does not supply, such as a stored record or a setting."""
    is_about_caller: bool = False
    """It ties a record to the current user: an ownership check."""


class Handler(NamedTuple):
    span: Span
    handled: bool = True
    """False where a dispatcher was read in full and has no branch for this tool."""
    sinks: tuple[SinkFlow, ...] = ()
    effects: tuple[Effect, ...] = ()
    choices: tuple[Choice, ...] = ()
    field_writes: tuple[FieldWrite, ...] = ()
    argument_reads: tuple[ArgumentRead, ...] = ()
    failures: tuple[Failure, ...] = ()
    exposures: tuple[Exposure, ...] = ()
    conditions: tuple[Condition, ...] = ()
    asks_user: bool = False
    """It waits for a person's consent, as with `ctx.elicit` or `interrupt`."""
    returns_outside_text: bool = False
    """Text from the network, a file, a database or a process reaches the result, and so the conversation."""
    returns_structure: bool = False
    """A successful result is an object with named fields, as a dictionary or as JSON text."""
    dependencies: frozenset[str] = frozenset()
    exhausted: str | None = None
    """The limit that cut the analysis short, if one did."""
