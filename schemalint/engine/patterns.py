"""File patterns in `.gitignore` syntax, anchored at a folder."""

from __future__ import annotations

import os
from collections.abc import Iterable
from typing import Any


class Patterns:
    def __init__(self, folder: str, lines: Iterable[str]) -> None:
        from pathspec import GitIgnoreSpec

        self._prefix = os.path.join(folder, "")
        compiled: list[Any] = []
        for line in lines:
            try:
                compiled.extend(GitIgnoreSpec.from_lines([line]).patterns)
            except ValueError:
                continue  # As in git, a malformed pattern matches nothing.
        self._spec = GitIgnoreSpec(compiled)

    @classmethod
    def from_setting(cls, folder: str, patterns: Iterable[str]) -> Patterns:
        """Also takes what a shell completes: `./name`, and absolute paths."""
        anchored = (pattern.removeprefix(folder) if os.path.isabs(pattern) else pattern for pattern in patterns)
        return cls(folder, (pattern[1:] if pattern.startswith("./") else pattern for pattern in anchored))

    def verdict(self, path: str, is_folder: bool = False) -> bool | None:
        """True for a match, False for a match of a `!` pattern, None where no pattern applies."""
        if not path.startswith(self._prefix):
            return None
        return self._spec.check_file(path[len(self._prefix) :] + "/" * is_folder).include
