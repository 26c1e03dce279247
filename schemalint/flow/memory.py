"""Remembers runs, and blurs the arguments of a function that would otherwise be walked too often."""

from __future__ import annotations

import ast
from collections import Counter
from collections.abc import Hashable

from schemalint.flow.containers import sequence
from schemalint.flow.data import HOLE, TAINTED, UNKNOWN_DATA, Bound, Closure, Data, Foreign, Object
from schemalint.flow.events import Run
from schemalint.flow.merging import flattened, map_taints
from schemalint.flow.taint import NO_GUARDS, SLICE, SOMEWHERE, Taint, distinct, vague
from schemalint.python.values import UNKNOWN

_MAX_VARIANTS = 8
_MAX_CONSTANT_VARIANTS = 64
_COSTLY_RUN = 20
_COSTLY_FUNCTION = 80
_SHORT_TEXT = 64


class Memory:
    def __init__(self) -> None:
        self._shared: dict[Hashable, Run] = {}
        self._own: dict[Hashable, Run] = {}
        self._variants: Counter[ast.AST] = Counter()
        self._costs: Counter[ast.AST] = Counter()
        self._near_sinks: set[ast.AST] = set()

    def forget_tool(self) -> None:
        self._own, self._variants = {}, Counter()

    def find(self, key: Hashable) -> Run | None:
        return self._shared.get(key) or self._own.get(key)

    def keep(self, key: Hashable, run: Run, steps: int) -> None:
        node = run.site.node
        # The traces that end in a run are one tool's, and each tool has a budget of its own.
        (self._own if run.reaches_sink or run.exhausted or run.globals else self._shared)[key] = run
        self._variants[node] += 1
        self._costs[node] += steps if steps >= _COSTLY_RUN else 0
        if run.reaches_sink or run.guards or run.result.when_true or run.result.when_false:
            self._near_sinks.add(node)

    def simplified(self, node: ast.AST, variables: dict[str, Data], is_recursive: bool) -> dict[str, Data]:
        variants = self._variants[node]
        is_crowded = is_recursive or variants > _MAX_VARIANTS
        if not is_crowded and self._costs[node] < _COSTLY_FUNCTION:
            return variables
        keeps_constants = variants <= _MAX_CONSTANT_VARIANTS and not is_recursive
        if not is_crowded and node in self._near_sinks and any(data.level == TAINTED for data in variables.values()):
            return variables
        return {
            name: _blurred(data, is_crowded) if data.level == TAINTED else _plain(data, keeps_constants)
            for name, data in variables.items()
        }


def _plain(data: Data, keeps_constants: bool) -> Data:
    """A value without a free argument: only its type, a short constant and its labels are kept."""
    if data.texts and not data.refs and keeps_constants and max(map(len, data.texts)) < _SHORT_TEXT:
        return data
    if any(type(ref) in (Closure, Bound) for ref in data.refs) or (data.refs and not data.level and not data.depth):
        return data if data.depth < 3 else UNKNOWN_DATA
    if data.parameters and data.depth:
        # The fields of a mapping of arguments must stay apart.
        return data
    refs = tuple(_type_of(ref) if type(ref) is Object else ref for ref in data.refs if not _is_derived(ref))
    taints = sorted(distinct(map(_label_only, data.all_taints())), key=lambda taint: taint[:4])
    return Data(refs if refs and not data.texts else (UNKNOWN,), taints=tuple(taints))


def _type_of(ref: Object) -> Object:
    return Object(ref.cls, exact=False)


def _is_derived(ref: object) -> bool:
    """Whether it is a part of what a library returned, whose name tells nothing of its type."""
    return type(ref) is Foreign and "[]" in ref.name


def _label_only(taint: Taint) -> Taint:
    if taint.parameter or len(taint.origin) == 1:
        return taint
    return taint._replace(origin=(taint.origin[0], *([SLICE] if SLICE in taint.origin else ()), SOMEWHERE))


def _blurred(data: Data, is_crowded: bool) -> Data:
    if data.depth > 2 and not data.refs:
        data = flattened(data) if data.items is None else sequence((), (flattened(data),))

    def blurred(taint: Taint) -> Taint:
        is_kept = not taint.before or (not is_crowded and len(taint.before) < _SHORT_TEXT)
        return vague(taint) if is_kept else vague(taint)._replace(before=HOLE)

    data = map_taints(data, blurred)
    refs = (*data.refs, UNKNOWN) if data.texts and UNKNOWN not in data.refs else data.refs
    taints = tuple(sorted(distinct(data.taints), key=lambda taint: taint[:4]))
    return data.but(refs=refs, texts=(), taints=taints, when_true=NO_GUARDS, soft=False)
