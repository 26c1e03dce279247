"""The command line: the start and the end of its process."""

import atexit
import gc
import os
import sys
from contextlib import suppress


def main() -> None:
    gc.disable()  # The engine collects between projects, and the last one's trees go with the process.
    from schemalint.cli.group import schemalint  # Only now, or the collector would search all that it imports.

    try:
        schemalint(sys.argv[1:], prog_name="schemalint")
    except SystemExit as leaving:
        if isinstance(leaving.code, int):
            atexit.register(_leave_at_once, leaving.code)
        raise


def _leave_at_once(status: int) -> None:
    """Spares the interpreter's shutdown, which would take every module and syntax tree apart."""
    for stream in filter(None, (sys.stdout, sys.stderr)):
        with suppress(OSError, ValueError):
            stream.flush()
    os._exit(status)
