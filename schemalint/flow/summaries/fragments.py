"""A summary knows the fragments of a text only by number, so that a parser's many ways to cut it share one."""

from __future__ import annotations

from functools import lru_cache

from schemalint.flow.values import marks
from schemalint.flow.values.data import TAINTED, FlowValue
from schemalint.flow.values.merging import map_contents, map_taints
from schemalint.flow.values.taint import (
    PATTERN,
    SLICE,
    SPLIT,
    TRIMMED,
    Guards,
    Origin,
    Taint,
    both,
    extended,
    is_altered,
    proving,
)
from schemalint.python.values import Site

_CUTS = (SLICE, SPLIT, PATTERN, TRIMMED, "<trimmed>", "<unquoted>", "<...>")
_TELLING_CUTS = (SPLIT + "/", SPLIT + ".")
"""The parts of a path or a host, which guards know by their origins."""


def is_fragment(data: FlowValue) -> bool:
    """Whether it is a plain text that was cut out of an argument in several steps."""
    if data.level != TAINTED or data.depth or data.when_true or data.when_false is None:
        return False
    return any(_first_cut(taint.origin) and taint.is_free for taint in data.taints)


class Fragments:
    """Those that one call is given."""

    def __init__(self, function: Site) -> None:
        # The caller may have numbered fragments of its own.
        self._prefix = f"{function.module.path}:{getattr(function.node, 'lineno', 0)}#"
        self._cuts: dict[str, Origin] = {}

    def numbered(self, data: FlowValue) -> FlowValue:
        taints = tuple(map(self._numbered, data.taints))
        return data.but(taints=taints, when_false=proving(taints, marks.HARMLESS))

    def _numbered(self, taint: Taint) -> Taint:
        if not (taint.is_free and (start := _first_cut(taint.origin))):
            return taint
        cuts = taint.origin[start:]
        name = next((name for name, it in self._cuts.items() if it == cuts), f"{self._prefix}{len(self._cuts)}")
        self._cuts[name] = cuts
        return taint._replace(origin=(*taint.origin[:start], SLICE, name))

    def restored(self, data: FlowValue) -> FlowValue:
        """A value that comes out of the summary, in the caller's terms."""

        def with_verdict(inner: FlowValue) -> FlowValue:
            when_true, when_false = (it and self.proofs(it) for it in (inner.when_true, inner.when_false))
            return inner.judged(when_true, when_false, inner.is_default)

        data = map_taints(data, lambda taint: taint._replace(origin=self._origin(taint.origin)))
        return with_verdict(map_contents(data, with_verdict, data.taints) if data.depth else data)

    def proofs(self, guards: Guards) -> Guards:
        """What the summary has proved, in the caller's terms. A piece may speak for the text that was split."""
        found: Guards = {}
        for origin, proved in guards.items():
            own = self._origin(origin)
            found = both(found, proving([Taint(own[0], own)], proved) if origin[-1] in self._cuts else {own: proved})
        return found

    def _origin(self, origin: Origin) -> Origin:
        for index, selector in enumerate(origin):
            if selector in self._cuts:
                return extended(origin[: index - 1], self._cuts[selector] + origin[index + 1 :], True)
        return origin


@lru_cache(maxsize=4096)
def _first_cut(origin: Origin) -> int:
    """Where a run of several cuts at the end of an origin starts; 0 if it has none."""
    cuts = []
    for index, selector in enumerate(origin):
        if selector.startswith(_CUTS) and not selector.startswith(_TELLING_CUTS):
            cuts.append(index)
        elif is_altered((selector,)):
            cuts.clear()
    return cuts[0] if len(cuts) > 1 else 0
