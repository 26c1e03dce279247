"""Changes as a patch that `git apply` takes."""

from __future__ import annotations

import io
import os
import re
from collections.abc import Iterable, Iterator

from schemalint.fixes.applying import Change


def patch(changes: Iterable[Change]) -> bytes:
    """Bytes, because each file keeps its own encoding and line ends. Paths are relative to the working directory."""
    return b"".join(line for change in changes for line in _file_patch(change))


def _file_patch(change: Change) -> Iterator[bytes]:
    import difflib

    # Git patches no file through a symbolic link, and lines end only at a line feed for it.
    path = os.fsencode(os.path.relpath(os.path.realpath(change.path)).replace(os.sep, "/"))
    before, after = io.BytesIO(change.before).readlines(), io.BytesIO(change.after).readlines()
    for line in difflib.diff_bytes(difflib.unified_diff, before, after, _name(b"a/" + path), _name(b"b/" + path)):
        yield line if line.endswith(b"\n") else line + b"\n\\ No newline at end of file\n"


def _name(path: bytes) -> bytes:
    """A path as git writes it in a patch's header."""
    escaped = re.sub(rb'[\x00-\x1f\x7f"\\]', lambda found: b"\\%03o" % found[0][0], path)
    name = path if escaped == path else b'"' + escaped + b'"'
    return name + b"\t" if b" " in name else name
