"""Puts a change on disk without losing anything."""

from __future__ import annotations

import contextlib
import os
import stat

from schemalint.fixes.applying import Change
from schemalint.model.span import InputError


def write(change: Change) -> None:
    """Raises `InputError`, and leaves the file alone, if it is read-only or no longer what was analysed."""
    path = os.path.realpath(change.path)
    try:
        status = os.stat(path)
        # The mode is looked at too, since `access` allows the superuser everything.
        if not status.st_mode & 0o222 or not os.access(path, os.W_OK):
            raise InputError(change.path, 1, "was not fixed: it is read-only")
        if status.st_nlink > 1:
            _overwrite(path, change)
        else:
            _replace(path, change, status)
    except OSError as error:
        raise InputError(change.path, 1, f"was not fixed: {error.strerror}") from None


def _replace(path: str, change: Change, status: os.stat_result) -> None:
    import tempfile

    descriptor, temporary = tempfile.mkstemp(dir=os.path.dirname(path), prefix=".schemalint-")
    try:
        with open(descriptor, "wb") as file:
            file.write(change.after)
            file.flush()
            os.fsync(descriptor)
        if hasattr(os, "chown"):
            with contextlib.suppress(PermissionError):
                os.chown(temporary, status.st_uid, status.st_gid)
        os.chmod(temporary, stat.S_IMODE(status.st_mode))
        _require_unchanged(path, change)
        os.replace(temporary, path)
    except BaseException:
        os.unlink(temporary)
        raise


def _overwrite(path: str, change: Change) -> None:
    """A rename would part the file from its other hard links, so it is written in place."""
    _require_unchanged(path, change)
    with open(path, "r+b") as file:
        try:
            _store(file.fileno(), change.after)
        except BaseException:
            _store(file.fileno(), change.before)
            raise


def _store(descriptor: int, content: bytes) -> None:
    with open(descriptor, "wb", closefd=False) as file:
        file.seek(0)
        file.write(content)
        file.truncate()


def _require_unchanged(path: str, change: Change) -> None:
    with open(path, "rb") as file:
        if file.read() != change.before:
            raise InputError(change.path, 1, "was not fixed: it changed during the run; run again")
