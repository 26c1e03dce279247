"""Where a value came from, and what is known to be harmless about it."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from schemalint.flow import marks
from schemalint.python.values import Site

Origin = tuple[str, ...]
"""A parameter or a label, then the way to a part of it: `("filters", VALUE, "status")`.

What is proved of an origin holds for its parts, and not the other way round.
"""
ELEMENT = "[]"
"""What iteration gives: a list's items, a mapping's keys."""
VALUE = "{}"
"""A mapping's values and an object's attributes; a known name follows it."""
SLICE = "[:]"
HOST = "<host>"
ADDRESS = "<address>"
FOLDER = "<folder>"
SPLIT = "<split>"
"""The separator follows it."""

Guards = Mapping[Origin, int]
"""The marks that have been proved of each origin on the way to a point. Never changed in place."""
NO_GUARDS: Guards = {}

MAX_ORIGIN_LENGTH = 12
_MAX_TAINTS = 24


class Step(NamedTuple):
    """One link of a trace, which runs backwards."""

    previous: Step | None
    site: Site
    message: str


class Taint(NamedTuple):
    """The share that one argument, or one labelled value, has in a value."""

    parameter: str
    """`name` or `outer/inner`; empty for a label, which `origin[0]` names."""
    origin: Origin
    marks: int = 0
    before: str = ""
    """The text in front of it, with holes."""
    trace: Step | None = None

    def part(self, *selectors: str) -> Taint:
        origin = (self.origin + selectors)[:MAX_ORIGIN_LENGTH]
        return Taint(self.parameter, origin, self.marks & marks.HEREDITARY, "", self.trace)

    def altered(self, selector: str) -> Taint:
        """Changed where it stands, so that a test of the result says nothing about the original."""
        origin = (*self.origin, selector)[:MAX_ORIGIN_LENGTH]
        kept = marks.HEREDITARY | marks.EMBEDDED | marks.JOINED | marks.TEXT
        return Taint(self.parameter, origin, self.marks & kept, self.before, self.trace)

    def marked(self, added: int) -> Taint:
        return Taint(self.parameter, self.origin, self.marks | added, self.before, self.trace)

    def stepped(self, site: Site, message: str) -> Taint:
        if not self.parameter:
            return self
        return Taint(self.parameter, self.origin, self.marks, self.before, Step(self.trace, site, message))

    def proved(self, guards: Guards) -> int:
        """Its own marks, and those that the guards give it or a whole that it is part of."""
        found = self.marks | guards.get(self.origin, 0)
        for length in range(1, len(self.origin)):
            found |= guards.get(self.origin[:length], 0) & marks.HEREDITARY
        return found


def distinct(taints: Iterable[Taint]) -> tuple[Taint, ...]:
    """Without repeats. Of very many, those that differ only in detail are dropped too."""
    found: dict[object, Taint] = {}
    for taint in taints:
        found.setdefault(taint[:4], taint)
    if len(found) <= _MAX_TAINTS:
        return tuple(found.values())
    coarse: dict[object, Taint] = {}
    for taint in found.values():
        source = taint.origin[:4] if taint.parameter else taint.origin[0]
        coarse.setdefault((source, taint.marks, not taint.before), taint)
    return tuple(coarse.values())


def proving(taints: Iterable[Taint], proved: int) -> Guards:
    """The guards that follow once `proved` is known of the value that holds these taints."""
    found: dict[Origin, int] = {}
    for taint in taints:
        if not taint.parameter:
            continue
        # How a string starts says nothing about how a later part of it does.
        own = proved & ~(marks.NO_DASH | marks.RELATIVE) if taint.before else proved
        for origin, gained in ((taint.origin, own), _for_whole(taint, own)):
            if gained:
                found[origin] = found.get(origin, 0) | gained
    return found


def _for_whole(taint: Taint, proved: int) -> tuple[Origin, int]:
    """Some parts speak for their whole: a URL's host, a resolved path's folder, all the pieces of a split."""
    origin = taint.origin
    if origin[-1] == HOST or ADDRESS in origin:
        return origin[: origin.index(HOST if HOST in origin else ADDRESS)], proved & marks.SAFE_FOR["url"]
    if FOLDER in origin[-2:] and origin[-1] in (FOLDER, ELEMENT) and taint.marks & marks.RESOLVED:
        return origin[: origin.index(FOLDER)], proved & marks.SAFE_FOR["path"]
    if len(origin) > 2 and origin[-1] == ELEMENT and origin[-2].startswith(SPLIT):
        return origin[:-2], proved & marks.kept_when_joined(origin[-2].removeprefix(SPLIT))
    return origin, 0


def both(first: Guards, second: Guards) -> Guards:
    """What holds where both sets of guards do."""
    if not first or not second or first is second:
        return first or second
    return {**first, **{origin: found | first.get(origin, 0) for origin, found in second.items()}}


def either(first: Guards, second: Guards) -> Guards:
    """What holds whichever set of guards does."""
    if first is second:
        return first
    if not first or not second:
        return NO_GUARDS
    common = ((origin, _held(first, origin) & _held(second, origin)) for origin in {**first, **second})
    return {origin: found for origin, found in common if found}


def _held(guards: Guards, origin: Origin) -> int:
    return Taint("", origin).proved(guards)
