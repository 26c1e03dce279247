"""The model's data as JSON and back, for the cache and for worker processes.

Decoding makes only plain containers and this package's own named tuples, and runs none of their code.
"""

from __future__ import annotations

import json
from collections.abc import Callable, Mapping
from functools import cache, partial
from importlib import import_module
from typing import Any

_TAG = "$"
_PACKAGE = "schemalint."
_TEXT = frozenset({str})
_SCALARS = frozenset({str, int, float, bool, type(None)})
_CONTAINERS: dict[str, Callable[[Any], Any]] = {"tuple": tuple, "frozenset": frozenset, "dict": dict}


def encode(value: object) -> str:
    return json.dumps(_flatten(value), separators=(",", ":"), check_circular=False)


def decode(text: str) -> Any:
    return json.loads(text, object_hook=_rebuild)


def _flatten(value: Any) -> Any:
    # Most values are scalars, and a call for each would double the time.
    if isinstance(value, (tuple, frozenset)):
        name = _name_of(value.__class__)
        return {_TAG: [name, *[item if type(item) in _SCALARS else _flatten(item) for item in value]]}
    if isinstance(value, (dict, Mapping)):
        if _TAG in value or not _TEXT.issuperset(map(type, value)):
            return {_TAG: ["dict", *([_flatten(key), _flatten(item)] for key, item in value.items())]}
        return {key: item if type(item) in _SCALARS else _flatten(item) for key, item in value.items()}
    if isinstance(value, list):
        return [item if type(item) in _SCALARS else _flatten(item) for item in value]
    if value is None or isinstance(value, (str, int, float)):
        return value
    raise TypeError(f"{type(value).__name__} is not plain data")


def _rebuild(entry: dict[str, Any]) -> Any:
    tagged = entry.get(_TAG)
    return _builder(tagged[0])(tagged[1:]) if tagged else entry


@cache
def _name_of(kind: Any) -> str:
    return f"{kind.__module__}.{kind.__name__}".removeprefix("builtins.").removeprefix(_PACKAGE)


@cache
def _builder(name: str) -> Callable[[Any], Any]:
    if name in _CONTAINERS:
        return _CONTAINERS[name]
    module, _, record = name.rpartition(".")
    return partial(tuple.__new__, getattr(import_module(_PACKAGE + module), record))
