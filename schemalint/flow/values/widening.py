"""Forgets the details of a call's arguments, so that more calls share a summary."""

from __future__ import annotations

import re
from collections.abc import Mapping
from functools import reduce
from operator import and_, or_

from schemalint.flow.values import marks
from schemalint.flow.values.containers import sequence, source
from schemalint.flow.values.data import (
    FUNCTIONS_WITH_DATA,
    HOLE,
    TAINTED,
    UNKNOWN_VALUE,
    ExternalName,
    FlowValue,
    Object,
    Ref,
)
from schemalint.flow.values.merging import join_all, keyed_taints, map_taints
from schemalint.flow.values.taint import (
    ANY_ARGUMENT,
    ARGUMENTS,
    NO_GUARDS,
    QUOTED,
    SLICE,
    SOMEWHERE,
    Step,
    Taint,
    distinct,
    identity,
    vague,
)
from schemalint.python.values import UNKNOWN, Class, Const, Function, Instance

IMPORT_PATH = re.compile(r"[\w.]+[:.]\w+")
_SHORT_TEXT = 64
"""A shorter constant may be a mode, a method or a name that the callee tests. A longer one is a message."""


def as_type(data: FlowValue, keeps_constants: bool, libraries: tuple[str, ...]) -> FlowValue:
    """A value without a free argument: only its type, a short constant and its labels are kept."""
    if data is UNKNOWN_VALUE or (keeps_constants and (data.choices or _is_short_constant(data))):
        return data
    if holds_function(data):
        return data if data.depth < 3 else UNKNOWN_VALUE
    if data.level and ARGUMENTS in data.labels:
        # The fields of a mapping of arguments must stay apart.
        return data
    refs = telling_refs(data, libraries)
    if not data.level:
        return FlowValue(refs) if refs else UNKNOWN_VALUE
    taints = [_coarse(taint) for taint in data.all_taints() if not taint.parameter]
    taints += [taint for taint in data.taints if taint.parameter and len(taint.origin) == 1 and not data.texts]
    return FlowValue(refs or (UNKNOWN,), taints=_ordered(distinct(taints)))


def _is_short_constant(data: FlowValue) -> bool:
    if data.texts and data.constants and all(":" in text and IMPORT_PATH.fullmatch(text) for text in data.texts):
        return True
    return len(data.constants or ()) == 1 and all(len(text) < _SHORT_TEXT for text in data.texts)


def telling_refs(data: FlowValue, libraries: tuple[str, ...]) -> tuple[Ref, ...]:
    """What it may be, as far as that decides which code a call on it runs."""
    refs = (Object(ref.cls, exact=False) if type(ref) is Object else ref for ref in data.refs if _tells(ref, libraries))
    return tuple(dict.fromkeys(refs))


def _tells(ref: Ref, libraries: tuple[str, ...]) -> bool:
    if type(ref) is not ExternalName:
        return ref is not UNKNOWN and type(ref) is not Const
    # The name of a part of what a library returned says nothing of its type.
    return "[]" not in ref.name and (ref.name.count("()") < 2 or ref.name.startswith(libraries))


def without_text(data: FlowValue) -> FlowValue:
    """A value with a free argument, less its exact text and the exact way to each of its parts."""
    if data.depth > 2 and all(ref is UNKNOWN or type(ref) is Const for ref in data.refs):
        if data.fields and data.items is None:
            # Or each entry, and each key, would be blamed for the arguments in all the others.
            fields = {key: _flat(inner) for key, inner in data.fields.items()}
            taints, rest = _ordered(distinct(map(_without_place, data.taints))), tuple(map(_flat, data.rest))
            return FlowValue(data.refs, taints=taints, fields=fields, rest=rest, keys=data.keys and _flat(data.keys))
        return _flat(data) if data.items is None else sequence((), (_flat(data),))
    data = map_taints(data, _without_place)
    refs = (*data.refs, UNKNOWN) if data.texts and UNKNOWN not in data.refs else data.refs
    return data.but(refs=refs, texts=(), taints=_ordered(distinct(data.taints)), when_true=NO_GUARDS, is_default=False)


def widened(data: FlowValue, libraries: tuple[str, ...], is_receiver: bool = False) -> FlowValue:
    """Only whether it holds an argument, and what is proved of all that it holds. Types come from annotations."""
    if is_receiver:
        # An agent that has been told anything would otherwise have it in every attribute.
        return FlowValue(tuple(ref for ref in telling_refs(data, libraries) if type(ref) not in FUNCTIONS_WITH_DATA))
    free = [taint for taint in keyed_taints(data) if taint.is_free]
    if not free:
        return UNKNOWN_VALUE
    if data.items and data.items[0].text and not any(item.depth for item in data.items):
        # The fixed words of a command say what becomes of the others. Without repeats, a recursion cannot add more.
        words = dict.fromkeys(item if item.text is not None else widened(item, libraries) for item in data.items)
        return sequence(words, (widened(join_all(data.rest), libraries),) if data.rest else ())
    proved = reduce(and_, (it.marks for it in free), marks.HARMLESS | marks.RESOLVED | marks.LITERAL | marks.DOUBTFUL)
    if all(it.marks & marks.UNDER_KEYS for it in free):
        proved |= reduce(or_, (it.marks for it in free)) & marks.UNDER_KEYS
    hazards = reduce(or_, (it.marks for it in free)) & (marks.EMBEDDED | marks.READ_AS)
    before = min((_without_place(it).before for it in free), key=len)
    return source((Taint(ANY_ARGUMENT, (ANY_ARGUMENT,), proved | hazards, before, _entrance(free[0])),))


def _entrance(taint: Taint) -> Step | None:
    """A step of its own, by which a trace tells the variable that an argument came in by."""
    return taint.trace and Step(None, taint.trace.site, "")


def _flat(data: FlowValue) -> FlowValue:
    if not data.level:
        return UNKNOWN_VALUE
    taints = _ordered(distinct(map(_without_place, keyed_taints(data))))
    return FlowValue((UNKNOWN,), taints=tuple(taint for taint in taints if taint.is_free or not taint.parameter))


def _without_place(taint: Taint) -> Taint:
    if not taint.parameter:
        return _coarse(taint)
    # Each quote of `shlex.quote` is for one shell.
    before = QUOTED.join(text and HOLE for text in taint.before.split(QUOTED))
    # A leading slash ends the host that the callee puts in front of it.
    return vague(taint)._replace(before="/" * taint.before.startswith("/") + before)


def covers(given: Mapping[str, FlowValue], later: Mapping[str, FlowValue]) -> bool:
    """Whether a walk with the first values goes everywhere, and finds everything, that one with the later would."""
    return all(name in given and _covers(given[name], data) for name, data in later.items())


def _covers(given: FlowValue, later: FlowValue) -> bool:
    if given is later:
        return True
    if given.constants or holds_function(later):
        return given == later
    if any(type(ref) in (Object, Instance, Class, Function) and ref not in given.refs for ref in later.refs):
        return False
    if later.level != TAINTED:
        return True
    # Only a value of unknown shape has an argument in each of its parts.
    known = [taint for taint in given.taints if taint.is_free]
    return given == later or all(
        any(it.parameter == taint.parameter and not it.marks & marks.HEREDITARY & ~taint.marks for it in known)
        for taint in later.all_taints()
        if taint.is_free
    )


def holds_function(data: FlowValue) -> bool:
    return not FUNCTIONS_WITH_DATA.isdisjoint(map(type, data.refs))


def _coarse(label: Taint) -> Taint:
    return Taint("", (label.origin[0], *([SLICE] if SLICE in label.origin else ()), SOMEWHERE), trace=label.trace)


def _ordered(taints: tuple[Taint, ...]) -> tuple[Taint, ...]:
    return tuple(sorted(taints, key=identity))
