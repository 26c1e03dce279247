"""From the paths of a request to the projects that they belong to."""

from __future__ import annotations

import os
from collections import defaultdict
from functools import cache

from schemalint.engine.configuration import Configuration, Configurations
from schemalint.engine.request import Request, UsageError
from schemalint.engine.walk import PROJECT_MARKERS, Walker, ancestors
from schemalint.model.records import NamedTuple
from schemalint.model.span import InputError, Problem
from schemalint.sources import PIN_FILES, Sources


class Project(NamedTuple):
    root: str
    configuration: Configuration
    selected: frozenset[str]
    """The files that were named, or lie in a named folder. A finding is reported if it depends on one."""
    python_files: tuple[str, ...]
    """All of the project's Python code, since it is the context of any selected part."""
    documents: tuple[str, ...]


def discover(request: Request) -> tuple[list[Project], list[Problem]]:
    configurations = Configurations(request)
    walker = Walker(configurations, request.overrides.get("exclude", ()))
    selected, folders = _select(request, walker)
    projects = []
    for root, files in sorted(selected.items()):
        python_files = {path for path in files if _is_python(path, request)}
        pins = files & {os.path.join(root, name) for name in PIN_FILES}
        documents = files - python_files - pins
        if (python_files or pins) and folders.isdisjoint(ancestors(root)):
            python_files |= _context(root, walker, request)
        configuration = configurations.of(root)
        projects.append(Project(root, configuration, frozenset(files), _distinct(python_files), _distinct(documents)))
    unlisted = {problem for problem in walker.problems if not folders.isdisjoint(ancestors(problem.path))}
    return projects, sorted(unlisted)


def _select(request: Request, walker: Walker) -> tuple[dict[str, set[str]], set[str]]:
    """The selected files by the root of their project, and the folders that were walked."""
    selected: dict[str, set[str]] = defaultdict(set)
    paths = {os.path.abspath(given): given for given in request.paths}
    folders = set(filter(os.path.isdir, paths))

    @cache
    def root_of(folder: str) -> str:
        named = [outer for outer in ancestors(folder) if outer in folders]
        return _marked_root(folder) or (named[-1] if named else _package_holder(folder))

    for path, given in paths.items():
        if path not in request.overlay and not os.path.lexists(path):
            raise UsageError(f"{given}: no such file or folder")
        root = root_of(path if path in folders else os.path.dirname(path))
        if request.force_exclude and walker.is_excluded(path, root):
            continue
        files = selected[root]
        if path in folders:
            for file, own_root in walker.walk(path, root, enter_projects=True):
                selected[own_root].add(file)
        else:
            files.add(path)
    return selected, folders


def _context(root: str, walker: Walker, request: Request) -> set[str]:
    # A loose file may lie in a home or download folder: keep to what it could import.
    found = walker.walk(root, root, enter_projects=False, only_importable=not _marked_root(root))
    return {path for path, _ in found if _is_python(path, request)}


def _marked_root(folder: str) -> str | None:
    for outer in ancestors(folder):
        if any(os.path.exists(os.path.join(outer, marker)) for marker in PROJECT_MARKERS):
            return outer
    return None


def _package_holder(folder: str) -> str:
    return next((outer for outer in ancestors(folder) if not os.path.isfile(f"{outer}/__init__.py")), folder)


def _is_python(path: str, request: Request) -> bool:
    try:
        return Sources(request.overlay).is_python(path)
    except InputError:
        return False  # Reading it as a document reports the cause.


def _distinct(paths: set[str]) -> tuple[str, ...]:
    """In order, without links to files that are listed themselves."""
    return tuple(sorted(path for path in paths if not (os.path.islink(path) and os.path.realpath(path) in paths)))
