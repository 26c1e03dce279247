"""The files of one run, each read once, with unsaved buffers laid over the disk."""

from __future__ import annotations

import io
import json
import os
import re
import stat
import tokenize
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import TYPE_CHECKING

from schemalint.model.span import InputError, Span

if TYPE_CHECKING:
    from schemalint.notebooks import Notebook
    from schemalint.notebooks.positions import Positions

MAX_FILE_BYTES = 64 * 1024 * 1024
MAX_NOTEBOOK_BYTES = 256 * 1024 * 1024
"""Plots and other outputs make a notebook large, whatever its code."""
PYTHON_SUFFIXES = (".py", ".pyw", ".ipynb")
DOCUMENT_SUFFIXES = (".json", ".jsonc", ".jsonl", ".ndjson", ".yaml", ".yml")
OTHER_LANGUAGES = {
    **dict.fromkeys(("ts", "mts", "cts", "tsx"), "TypeScript"),
    **dict.fromkeys(("js", "mjs", "cjs", "jsx"), "JavaScript"),
    "go": "Go",
    "rs": "Rust",
    "java": "Java",
    "kt": "Kotlin",
    "kts": "Kotlin",
    "scala": "Scala",
    "cs": "C#",
    "fs": "F#",
    "rb": "Ruby",
    "php": "PHP",
    "swift": "Swift",
    "dart": "Dart",
    "ex": "Elixir",
    "c": "C",
    "cc": "C++",
    "cpp": "C++",
}
"""By suffix, those in which tools are noticed but not read."""
PIN_FILES = ("pyproject.toml", "requirements.txt", "setup.py", "setup.cfg")
"""Where a project states the versions of its frameworks, which decide what they validate."""
LOCK_FILES = ("uv.lock", "poetry.lock", "pdm.lock", "Pipfile.lock")
PYTHON_SHEBANG = re.compile(rb"#![^\n]*\b(?:python|uv run)")
_PYTHON_STATEMENT = re.compile(rb"(?m)^(?:import \w|from [\w.]+ import |(?:async )?def \w+\()")
_LINE_END = re.compile(r"\r\n|\r|\n")


class Sources:
    """Every method takes an absolute path, and raises `InputError` for a file that cannot be read.

    An analysis asks the disk only through this class, so that the cache knows all that a result rests on.
    """

    def __init__(self, overlay: Mapping[str, bytes] | None = None) -> None:
        self.overlay = dict(overlay or {})
        self.requested: set[str] = set()
        """Every path that was asked for, readable or not."""
        self.listings: dict[str, frozenset[str]] = {}
        self.resolved: dict[str, str] = {}
        self._contents: dict[str, bytes] = {}
        self._lines: dict[str, list[str]] = {}
        self._notebooks: dict[str, Notebook] = {}
        self._positions: dict[str, Positions] = {}

    def read(self, path: str) -> bytes:
        if path not in self._contents:
            self.requested.add(path)
            self._contents[path] = self.overlay[path] if path in self.overlay else _read_file(path)
        return self._contents[path]

    def code(self, path: str) -> bytes:
        """What to search for signs in a Python file. A notebook's outputs and prose are left out."""
        content = self.read(path)
        if not is_notebook(path):
            return content
        from schemalint.notebooks import guessed_code

        with suppress(InputError):
            return self.text(path).encode()
        return guessed_code(content)

    def notebook(self, path: str) -> Notebook:
        if path not in self._notebooks:
            from schemalint.notebooks import Notebook

            self._notebooks[path] = Notebook(path, self.file_text(path))
        return self._notebooks[path]

    def positions(self, path: str) -> Positions:
        if path not in self._positions:
            from schemalint.notebooks.positions import Positions

            self._positions[path] = Positions(self.file_text(self.notebook(path).path))
        return self._positions[path]

    def in_file(self, span: Span) -> Span:
        """A span in a cell as one in the notebook's JSON, for a reader that knows no cells. It never raises."""
        try:
            return self.positions(span.path).in_file(span) if span.cell else span
        except InputError:
            return Span(span.path, 1, 1, 1, 1)

    def listing(self, folder: str) -> frozenset[str]:
        """The names that an import could mean there: Python files, and folders with a closing `/`."""
        if folder not in self.listings:
            unsaved = (name for at, name in map(os.path.split, self.overlay) if at == folder and name.endswith(".py"))
            self.listings[folder] = frozenset((*unsaved, *_importable_names(folder)))
        return self.listings[folder]

    def resolve(self, path: str) -> str:
        """The path without links; empty where nothing is there."""
        if path not in self.resolved:
            self.resolved[path] = os.path.realpath(path) if path in self.overlay or os.path.exists(path) else ""
        return self.resolved[path]

    def is_python(self, path: str) -> bool:
        """By its suffix, or where that says nothing, by its content."""
        if path.lower().endswith(PYTHON_SUFFIXES + DOCUMENT_SUFFIXES) or other_language(path):
            return path.lower().endswith(PYTHON_SUFFIXES)
        content = self.read(path)
        return bool(PYTHON_SHEBANG.match(content) or _PYTHON_STATEMENT.search(content))

    def encoding(self, path: str) -> str:
        content = self.read(path)
        if is_notebook(path) or not self.is_python(path):
            return json.detect_encoding(content)
        try:
            return tokenize.detect_encoding(io.BytesIO(content).readline)[0]
        except SyntaxError as error:
            raise InputError(path, 1, f"cannot be decoded: {error.msg}") from None
        except LookupError as error:  # Since Python 3.14.
            raise InputError(path, 1, f"cannot be decoded: {error}") from None

    def text(self, path: str) -> str:
        """As `file_text`, except that of a notebook it is the code."""
        return self.notebook(path).text if is_notebook(path) else self.file_text(path)

    def file_text(self, path: str) -> str:
        """The content without a byte-order mark, and with its own line ends."""
        content, encoding = self.read(path), self.encoding(path)
        try:
            return content.decode(encoding)
        except UnicodeDecodeError as error:
            line = content.count(b"\n", 0, error.start) + 1
            raise InputError(path, line, f"is not valid {encoding}: {error.reason}; save it as UTF-8") from None
        except (LookupError, UnicodeError):
            raise InputError(path, 1, f"cannot be decoded as {encoding}") from None

    def lines(self, path: str) -> list[str]:
        """Split as parsers and editors do; `str.splitlines` would also break at form feeds and U+2028."""
        if path not in self._lines:
            self._lines[path] = _LINE_END.split(self.text(path))
        return self._lines[path]

    def written_lines(self, path: str, cell: int = 0) -> list[str]:
        """The lines in which a reported span counts."""
        if not is_notebook(path):
            return self.lines(path)
        if not cell:
            return _LINE_END.split(self.file_text(path))
        found = self.notebook(path).numbered(cell)
        return found.lines if found else []


def is_notebook(path: str) -> bool:
    return path[-6:].lower() == ".ipynb"


def other_language(path: str) -> str | None:
    _, dot, suffix = path.rpartition(".")
    return OTHER_LANGUAGES.get(suffix.lower()) if dot else None


def _importable_names(folder: str) -> Iterator[str]:
    with suppress(OSError, ValueError), os.scandir(folder) as entries:
        for entry in entries:
            # Other tools make and remove such folders all the time, and each change would cost the cache's entry.
            if entry.name.startswith(".") or entry.name == "__pycache__":
                continue
            # `is_dir` raises for a link loop.
            if os.path.isdir(entry) if entry.is_symlink() else entry.is_dir():
                yield f"{entry.name}/"
            elif entry.name.endswith(".py") and os.path.isfile(entry):
                yield entry.name


def _read_file(path: str) -> bytes:
    try:
        status = os.stat(path)
        # Opening a named pipe would block.
        if not stat.S_ISREG(status.st_mode):
            raise InputError(path, 1, "is not a regular file")
        limit = MAX_NOTEBOOK_BYTES if is_notebook(path) else MAX_FILE_BYTES
        if status.st_size > limit:
            raise InputError(path, 1, f"is larger than the file size limit of {limit >> 20} MiB")
        with open(path, "rb") as file:
            return file.read()
    except OSError as error:
        raise InputError(path, 1, f"cannot be read: {error.strerror}") from None
