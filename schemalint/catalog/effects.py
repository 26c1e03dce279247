"""What calls of libraries do to the world: `rules/effects/calls.toml`."""

from __future__ import annotations

from fnmatch import fnmatchcase
from functools import cache, lru_cache

from schemalint.catalog import read_toml


@lru_cache(maxsize=4096)
def call_group(name: str) -> str | None:
    """The first list that holds this dotted name."""
    for group, start, end, pattern in _patterns_for(name.partition(".")[0]):
        # Testing both ends first spares compiling a hundred patterns at start-up.
        if name.startswith(start) and name.endswith(end) and (pattern.count("*") == 1 or fnmatchcase(name, pattern)):
            return group
    return None


@cache
def _patterns_for(package: str) -> list[tuple[str, str, str, str]]:
    return [entry for entry in _patterns() if package.startswith(entry[1].partition(".")[0])]


@cache
def _patterns() -> list[tuple[str, str, str, str]]:
    groups = read_toml("effects", "calls.toml")
    return [
        (group, pattern.partition("*")[0], pattern.rpartition("*")[2], pattern)
        for group, patterns in groups.items()
        for pattern in patterns
    ]
