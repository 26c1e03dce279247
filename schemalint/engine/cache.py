"""Keeps each unit's analysis in the user's cache folder, where no commit can plant one.

An entry is a checksum line and JSON. Whatever is missing, stale, torn or unwritable counts as a miss.
"""

from __future__ import annotations

import hashlib
import os
import sys
import time
from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from typing import Any

import schemalint
from schemalint.catalog import RULES_FOLDER
from schemalint.engine.codec import decode, encode
from schemalint.engine.units import Analysis, Handlers, Unit
from schemalint.model.span import InputError
from schemalint.sources import Sources

_ANALYSIS, _HANDLERS, _DRAFT = ".analysis", ".handlers", ".draft"
_KEEP_SECONDS = 30 * 24 * 3600


class Cache:
    def __init__(self, overlay: Mapping[str, bytes]) -> None:
        self._overlay = overlay
        self._folder = cache_folder()

    def load(self, unit: Unit) -> Analysis | None:
        analysis: Analysis | None = self._read(unit, _ANALYSIS)
        sources = Sources(self._overlay)
        is_current = analysis and all(digest_of(path, sources) == old for path, old in analysis.digests.items())
        return analysis if is_current else None

    def store(self, unit: Unit, analysis: Analysis) -> None:
        if not analysis.crashed:
            self._write(unit, _ANALYSIS, analysis)

    def recall_handlers(self, unit: Unit) -> Handlers | None:
        handlers: Handlers | None = self._read(unit, _HANDLERS)
        return handlers

    def keep_handlers(self, unit: Unit, handlers: Handlers) -> None:
        self._write(unit, _HANDLERS, handlers)

    def prune(self) -> None:
        oldest = time.time() - _KEEP_SECONDS
        with suppress(OSError):
            for entry in list(os.scandir(self._folder)):
                if entry.name.endswith((_ANALYSIS, _HANDLERS, _DRAFT)) and entry.stat().st_mtime < oldest:
                    os.remove(entry)

    def _read(self, unit: Unit, suffix: str) -> Any:
        try:
            with open(self._entry(unit, suffix), "rb") as file:
                checksum, body = file.readline().strip(), file.read()
        except OSError:
            return None
        return decode(body.decode()) if checksum == _checksum(unit, body) else None

    def _write(self, unit: Unit, suffix: str, value: Analysis | Handlers) -> None:
        entry = self._entry(unit, suffix)
        draft = f"{entry}.{os.getpid()}{_DRAFT}"
        with suppress(OSError, RecursionError):
            body = encode(value).encode()
            os.makedirs(self._folder, mode=0o700, exist_ok=True)
            with open(draft, "wb") as file:
                file.writelines([_checksum(unit, body), b"\n", body])
            os.replace(draft, entry)

    def _entry(self, unit: Unit, suffix: str) -> str:
        return os.path.join(self._folder, digest(encode([unit.path, unit.settings]).encode()) + suffix)


def cache_folder() -> str:
    if chosen := os.environ.get("SCHEMALINT_CACHE_DIR"):
        return chosen
    usual = "~/Library/Caches" if sys.platform == "darwin" else os.environ.get("LOCALAPPDATA", "~/.cache")
    return os.path.join(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser(usual), "schemalint")


def digest_of(path: str, sources: Sources) -> str:
    """Of a file's content, or else the reason why it has none."""
    try:
        return digest(sources.read(path))
    except InputError as error:
        return error.problem.message


def _checksum(unit: Unit, body: bytes) -> bytes:
    """Also covers the list of files and the product, so that an entry is decoded only by the code that wrote it."""
    return digest(b"\n".join([_product().encode(), encode(unit).encode(), body])).encode()


@cache
def _product() -> str:
    """Changes with the version, the interpreter, and any edit to the installed code or rule data."""
    stamps = [schemalint.__version__, sys.version]
    pending = [os.path.dirname(schemalint.__file__), str(RULES_FOLDER)]
    while pending:
        for entry in os.scandir(pending.pop()):
            if not entry.is_dir():
                status = entry.stat()
                stamps.append(f"{entry.name} {status.st_size} {status.st_mtime_ns}")
            elif entry.name != "__pycache__":
                pending.append(entry.path)
    return digest(ascii(sorted(stamps)).encode())


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:32]
