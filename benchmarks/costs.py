"""What a command costs."""

from __future__ import annotations

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

Command = Sequence[str | Path]
_BYTES_PER_UNIT = 1 if sys.platform == "darwin" else 1024


class Cost(NamedTuple):
    wall: float
    cpu: float | None = None
    """User and system seconds, worker processes included."""
    megabytes: float | None = None
    """The peak resident size of the largest process."""


def cost_of(command: Command, folder: Path, expect: str = "") -> Cost:
    """Of one run. A run that fails, or does not print `expect`, ends the benchmark."""
    with tempfile.TemporaryFile() as output:
        started = time.perf_counter()
        process = subprocess.Popen(command, cwd=folder, stdout=output, stderr=output)
        _, status, usage = os.wait4(process.pid, 0)
        wall = time.perf_counter() - started
        process.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        printed = output.read().decode(errors="replace")
    if process.returncode not in (0, 1) or expect not in printed:
        sys.exit(f"{command} in {folder} exited with {process.returncode}:\n{printed[-2000:]}")
    return Cost(wall, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * _BYTES_PER_UNIT / 1e6)


def median(costs: Iterable[Cost]) -> Cost:
    return Cost(*(None if None in column else statistics.median(column) for column in zip(*costs, strict=True)))


def in_turns(rounds: int, *runs: tuple[Command, Path, str]) -> list[Cost]:
    """The median of each run. Taking turns spreads a machine's changes of pace over all of them."""
    costs = [[cost_of(*run) for run in runs] for _ in range(rounds)]
    return list(map(median, zip(*costs, strict=True)))
