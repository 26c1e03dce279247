"""The versions of a framework that a project allows."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from typing import NamedTuple

from schemalint.model.span import InputError
from schemalint.sources import LOCK_FILES, PIN_FILES, Sources

Version = tuple[int, ...]
_CLAUSE = r"(==|~=|>=|<=|<|>|\^|~)\s*(\d+(?:\.\d+)*)(\.\*)?"


class Pin(NamedTuple):
    lowest: Version | None = None
    """None where the project does not name the package."""
    below: Version = (10**6,)

    def reaches(self, *version: int) -> bool:
        """Whether the newest allowed version is at least this one."""
        return _trimmed(version) < self.below

    def admits_older(self, *version: int) -> bool:
        return self.lowest is not None and self.lowest < _trimmed(version)


def read_pin(package: str, root: str, sources: Sources) -> tuple[Pin, set[str]]:
    """The pin, and the files that state it. A locked version is the only one that counts."""
    name = re.escape(package).replace(r"\-", "[-_]")
    pin, files = _required(name, root, sources)
    for path, version in _locked(name, root, sources):
        # A lock that the requirement has left behind is about to be rewritten.
        if (pin.lowest or ()) <= _trimmed(version) < pin.below:
            return Pin(_trimmed(version), _just_above(version)), {*files, path}
    return pin, files


def _locked(name: str, root: str, sources: Sources) -> Iterator[tuple[str, Version]]:
    in_toml = rf'''name = "{name}"\r?\nversion = "'''
    in_json = rf'''"{name}": {{[^{{}}]*?"version": "=='''
    entries = {file: in_json if file == "Pipfile.lock" else in_toml for file in LOCK_FILES}
    for file, entry in {**entries, "requirements.txt": rf"(?m)^{name}(?:\[[\w, -]*\])? *== *"}.items():
        path = os.path.join(root, file)
        # A lock for several versions of Python can hold a package more than once.
        if found := re.findall(rf"{entry}(\d+(?:\.\d+)*)(?![\d.])", _text(path, sources)):
            yield path, max(map(_version, found))


def _text(path: str, sources: Sources) -> str:
    try:
        # Only ASCII matters here, and requirement files come in UTF-16 too.
        return sources.read(path).replace(b"\0", b"").decode("ascii", "ignore")
    except InputError:
        return ""


def _required(name: str, root: str, sources: Sources) -> tuple[Pin, set[str]]:
    requirement = re.compile(
        rf"""(?:^|["']|Dist: ){name}(?:\[[\w, -]*\])?(?:\s*=\s*(?:\{{.*?version\s*=\s*)?["'])?"""
        rf"""\s*\(?((?:\s*(?:{_CLAUSE}|!=\s*[\d.*]+)\w*\s*,?)+|(?=["';\r]|$))""",
        re.MULTILINE,
    )
    paths = _candidates(root, sources)
    found = [(path, match[1]) for path in paths for match in requirement.finditer(_text(path, sources))]
    # A bare name may be a mere keyword, so a clause anywhere counts for more.
    path, clauses = max(found, key=lambda entry: bool(entry[1]), default=("", None))
    return (Pin(), set()) if clauses is None else (_pin(clauses), {path})


def _candidates(root: str, sources: Sources) -> list[str]:
    unpacked_wheels = [os.path.join(name[:-1], "METADATA") for name in sources.listing(root) if ".dist-info/" in name]
    return [os.path.join(root, name) for name in (*PIN_FILES, *unpacked_wheels[:1] * (len(unpacked_wheels) == 1))]


def _pin(clauses: str) -> Pin:
    lowest: Version = ()
    below = Pin().below
    for operator, written, wildcard in re.findall(_CLAUSE, clauses):
        version = _version(written)
        if operator not in ("<", "<="):
            lowest = max(lowest, _trimmed(version))
        kept = {"~=": max(len(version) - 1, 1), "^": 1 if version[0] else 2, "~": 2}.get(operator, len(version))
        if operator == "<":
            below = min(below, _trimmed(version))
        elif operator in ("==", "<=") and not wildcard:
            below = min(below, _just_above(version))
        elif operator not in (">", ">="):
            *start, last = version[:kept]
            below = min(below, (*start, last + 1))
    return Pin(lowest, below)


def _version(written: str) -> Version:
    return tuple(map(int, written.split(".")))


def _just_above(version: Version) -> Version:
    return (*version, 0, 0, 1)


def _trimmed(version: Version) -> Version:
    while version and version[-1] == 0:
        version = version[:-1]
    return version
