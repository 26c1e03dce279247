"""Analyses units in worker processes."""

from __future__ import annotations

import gc
import multiprocessing
import signal
import sys
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool

from schemalint.engine.codec import decode, encode
from schemalint.engine.faults import Fault
from schemalint.engine.headroom import with_deep_stack
from schemalint.engine.request import Request
from schemalint.engine.scheduling import analyse_unit
from schemalint.engine.units import Analysis, Unit
from schemalint.model.span import Problem


def analyse_in_workers(
    units: Sequence[Unit], shares: dict[int, float], request: Request, jobs: int
) -> Iterator[tuple[int, Analysis]]:
    """The units that have a share, the largest first, each with its index as it finishes."""
    can_fork = sys.platform == "linux" and threading.active_count() == 1
    context = multiprocessing.get_context("fork" if can_fork else "spawn")
    overlay, finished = dict(request.overlay), 0.0
    others = set(multiprocessing.active_children())
    with ProcessPoolExecutor(jobs, context, initializer=_prepare_worker) as pool:
        try:
            order = sorted(shares, key=shares.__getitem__, reverse=True)
            pending = {pool.submit(_work, encode(units[index]), overlay, request.cache): index for index in order}
            while pending:
                for future in wait(pending, timeout=0.1, return_when=FIRST_COMPLETED).done:
                    index = pending.pop(future)
                    finished += shares[index]
                    yield index, _result(future, units[index])
                request.progress(finished)
        except BaseException:
            for worker in set(multiprocessing.active_children()) - others:
                worker.terminate()
            raise


def _prepare_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent takes Ctrl-C, and ends the workers.
    gc.disable()
    gc.freeze()


def _work(unit: str, overlay: dict[str, bytes], cache: bool) -> str:
    analysis = analyse_unit(decode(unit), Request(overlay=overlay, cache=cache), lambda share: None)
    return with_deep_stack(lambda: encode(analysis))


def _result(future: Future[str], unit: Unit) -> Analysis:
    try:
        analysis: Analysis = decode(future.result())
    except BrokenProcessPool:
        message = "was not analysed: a worker process died, perhaps for lack of memory; try --jobs 1"
        return Analysis((), (Fault(Problem(unit.path, 1, message)),), {}, crashed=True)
    return analysis
