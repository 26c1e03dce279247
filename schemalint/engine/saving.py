"""Saves a file that people commit, such as a baseline or a capture."""

from __future__ import annotations

import os
from contextlib import suppress


def replace_file(path: str, content: bytes) -> None:
    """An earlier file is replaced in one step and keeps its mode, or stays as it is. Raises `OSError`."""
    target = os.path.realpath(path)
    draft = f"{target}.{os.getpid()}.tmp"
    try:
        os.makedirs(os.path.dirname(target), exist_ok=True)
        with open(draft, "wb") as file:
            file.write(content)
        with suppress(OSError):
            os.chmod(draft, os.stat(target).st_mode)
        os.replace(draft, target)
    finally:
        with suppress(OSError):
            os.unlink(draft)
