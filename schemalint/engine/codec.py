"""The model's data as JSON and back, for the cache and for worker processes. Decoding runs no foreign code."""

from __future__ import annotations

import json
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, get_args

from schemalint.engine.faults import Fault
from schemalint.engine.units import Analysis, Outcome, Unit
from schemalint.model.finding import Edit, Finding, Fix
from schemalint.model.intents import Intent
from schemalint.model.profile import Profile
from schemalint.model.report import Factor, RatedTool
from schemalint.model.settings import Settings
from schemalint.model.span import Label, Place, Problem, Span
from schemalint.model.tool import Tool

_TAG = "$"
_RECORDS: tuple[Any, ...] = (
    *(Unit, Analysis, Outcome, Fault, Settings, Problem, Span, Label, Place),
    *(Tool, Profile, RatedTool, Factor, Finding, Fix, Edit, *get_args(Intent)),
)
_BUILDERS: dict[str, Callable[[Any], Any]] = {
    "tuple": tuple,
    "frozenset": frozenset,
    "dict": dict,
    **{record.__name__: partial(tuple.__new__, record) for record in _RECORDS},
}


def encode(value: object) -> str:
    return json.dumps(_flatten(value), separators=(",", ":"), check_circular=False)


def decode(text: str) -> Any:
    return json.loads(text, object_hook=_rebuild)


def _flatten(value: Any) -> Any:
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, list):
        return [_flatten(item) for item in value]
    if isinstance(value, Mapping):
        if _TAG not in value and all(isinstance(key, str) for key in value):
            return {key: _flatten(item) for key, item in value.items()}
        return {_TAG: ["dict", [[_flatten(key), _flatten(item)] for key, item in value.items()]]}
    kind = type(value).__name__
    if kind not in _BUILDERS:
        raise TypeError(f"{kind} is not plain data")
    return {_TAG: [kind, [_flatten(item) for item in value]]}


def _rebuild(entry: dict[str, Any]) -> Any:
    if _TAG not in entry:
        return entry
    kind, items = entry[_TAG]
    return _BUILDERS[kind](items)
