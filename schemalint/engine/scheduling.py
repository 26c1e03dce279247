"""Gets the analysis of each unit: from the cache, from worker processes, or from this one."""

from __future__ import annotations

import gc
import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial

from schemalint.engine.cache import Cache
from schemalint.engine.headroom import collector_paused, with_deep_stack
from schemalint.engine.request import Progress, Request
from schemalint.engine.units import Analysis, Unit

_BYTES_WORTH_A_WORKER = 400_000


def analyse_units(units: Sequence[Unit], request: Request) -> list[Analysis]:
    """In the order of `units`, however the work was shared out."""
    with collector_paused():
        cache = Cache(request.overlay) if request.cache else None
        done = {index: found for index, unit in enumerate(units) if cache and (found := cache.load(unit))}
        sizes = {index: _size(unit) for index, unit in enumerate(units) if index not in done}
        total = sum(sizes.values())
        # The largest unit sets the finishing time, so workers only pay for the rest.
        jobs = min(request.jobs, len(sizes), 1 + (total - max(sizes.values(), default=0)) // _BYTES_WORTH_A_WORKER)
        shares = {index: size / total for index, size in sizes.items()}
        if jobs > 1:
            from schemalint.engine.workers import analyse_in_workers

            fresh = analyse_in_workers(units, shares, request, jobs)
        else:
            fresh = _analyse_here(units, shares, request)
        for index, analysis in fresh:
            done[index] = analysis
            if cache:
                cache.store(units[index], analysis)
        if cache and sizes:
            cache.prune()
    return [done[index] for index in range(len(units))]


def analyse_unit(unit: Unit, request: Request, progress: Progress) -> Analysis:
    from schemalint.engine.analysis import analyse

    # Releases the trees of the unit before. With the collector paused they are all in the youngest generation.
    gc.collect(0)
    shares = [0.0]
    work = partial(analyse, unit, request._replace(progress=shares.append))
    return with_deep_stack(work, lambda: progress(shares[-1]))


def _analyse_here(units: Sequence[Unit], shares: dict[int, float], request: Request) -> Iterator[tuple[int, Analysis]]:
    finished = 0.0

    def report(share: float, part: float) -> None:
        request.progress(finished + share * part)

    for index, share in shares.items():
        yield index, analyse_unit(units[index], request, partial(report, share))
        finished += share


def _size(unit: Unit) -> int:
    size = 1
    for path in unit.files:
        with suppress(OSError):
            size += os.path.getsize(path)
    return size
