"""From the paths of a request to the projects that they belong to."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from typing import NamedTuple

from schemalint.engine.projects.configuration import Configuration, Configurations
from schemalint.engine.projects.monorepos import Monorepos
from schemalint.engine.projects.walk import Exclusion, FolderWalker, ancestors, is_marked, project_of, repository_of
from schemalint.engine.request import Request, UsageError
from schemalint.model.span import InputError, Problem
from schemalint.sources import LOCK_FILES, PIN_FILES, Sources, other_language

_OPENAPI_KEY = rb"""openapi["']?\s*:"""


class Surroundings(NamedTuple):
    """Where an import may lead beyond the files of a walk, and where it must not."""

    unwalked: tuple[str, ...] = ()
    outer_roots: tuple[str, ...] = ()
    exclusions: tuple[Exclusion, ...] = ()


class Project(NamedTuple):
    root: str
    configuration: Configuration
    selected: frozenset[str]
    """The files that were named, or lie in a named folder. A finding is reported if it depends on one."""
    python_files: tuple[str, ...]
    """All of the project's Python code, since it is the context of any selected part."""
    documents: tuple[str, ...]
    library_files: tuple[str, ...]
    """The Python code of the projects that it needs. Calls are followed into it, but its tools are their own."""
    is_library: bool
    """Another project needs this one."""
    surroundings: Surroundings
    other_sources: tuple[str, ...]
    """The selected files in languages that are not read."""
    is_walked: bool
    """All of it lies in a named folder."""


def discover(request: Request) -> tuple[list[Project], list[Problem]]:
    """The projects that hold the named paths, and then those that need their code."""
    configurations = Configurations(request)
    walker = FolderWalker(configurations, request.overrides.get("exclude", ()))
    selected, passed_over, folders = _select(request, walker)
    monorepos = Monorepos(walker, folders, Sources(request.overlay))
    with_code = [root for root, files in selected.items() if _python_among(files, request)]
    borrowed: dict[str, set[str]] = defaultdict(set)
    for root in {*with_code, *passed_over}:
        named = _python_among(selected.get(root, set()) | passed_over.get(root, set()), request)
        for importer in monorepos.importers_of(root, named):
            borrowed[importer] |= named
    users = {user for root in with_code for user in monorepos.users_of(root)} | borrowed.keys()

    def project_at(root: str) -> Project:
        files = selected.get(root, set())
        python_files = _python_among(files, request)
        pins = files & {os.path.join(root, name) for name in (*PIN_FILES, *LOCK_FILES)}
        other_sources = set(filter(other_language, files))
        documents = files - python_files - pins - other_sources
        is_walked = not folders.isdisjoint(ancestors(root))
        if not is_walked and (python_files or pins or root in users or _has_specification(documents, request)):
            python_files |= _context(root, walker, request)
        library_files = _python_among(monorepos.files_needed_by(root) if python_files else (), request)
        needed = map(library_files.intersection, selected.values() if library_files else ())
        top = repository_of(root)
        outer = [folder for folder in ancestors(root) if len(top) <= len(folder) < len(root)]
        unwalked = tuple(sorted(walker.unwalked[root]))
        return Project(
            root,
            configurations.of(root),
            frozenset(files.union(borrowed.get(root, ()), *needed)),
            _distinct(python_files),
            _distinct(documents),
            _distinct(library_files),
            is_library=bool(python_files and monorepos.users_of(root)),
            surroundings=Surroundings(unwalked, tuple(filter(is_marked, outer)), walker.exclusions(root)),
            other_sources=tuple(sorted(other_sources)),
            is_walked=is_walked,
        )

    projects = [project_at(root) for root in (*sorted(selected), *sorted(users - selected.keys()))]
    unlisted = {problem for problem in walker.problems if not folders.isdisjoint(ancestors(problem.path))}
    return projects, sorted(unlisted)


def _select(request: Request, walker: FolderWalker) -> tuple[dict[str, set[str]], dict[str, set[str]], set[str]]:
    """By the root of their project, the selected files and the named ones that are skipped; and the walked folders."""
    passed_over: dict[str, set[str]] = defaultdict(set)
    selected: dict[str, set[str]] = defaultdict(set)
    paths = {os.path.abspath(given): given for given in request.paths}
    folders = set(filter(os.path.isdir, paths))

    @cache
    def root_of(folder: str) -> str:
        named = [outer for outer in ancestors(folder) if outer in folders]
        return project_of(folder) or (named[-1] if named else _package_holder(folder))

    for path, given in paths.items():
        if path not in request.overlay and not os.path.lexists(path):
            raise UsageError(f"{given}: no such file or folder")
        root = root_of(path if path in folders else os.path.dirname(path))
        if request.force_exclude and walker.is_excluded(path, root):
            if path.endswith(".py"):
                passed_over[root].add(path)
            continue
        files = selected[root]
        if path in folders:
            for own_root, found in walker.files_by_project(path, root).items():
                selected[own_root] |= found
        else:
            files.add(path)
    return selected, passed_over, folders


def _context(root: str, walker: FolderWalker, request: Request) -> set[str]:
    # A loose file may lie in a home or download folder: keep to what it could import.
    found = walker.files_by_project(root, root, only_importable=not is_marked(root))
    return _python_among(found.get(root, ()), request)


def _has_specification(documents: Iterable[str], request: Request) -> bool:
    """The project's code may make tools of an OpenAPI document, so a change to it alone can add one."""
    sources = Sources(request.overlay)
    for path in documents:
        with suppress(InputError):  # Reading it as a document reports the cause.
            if re.search(_OPENAPI_KEY, sources.read(path)):
                return True
    return False


def _package_holder(folder: str) -> str:
    return next((outer for outer in ancestors(folder) if not os.path.isfile(f"{outer}/__init__.py")), folder)


def _python_among(paths: Iterable[str], request: Request) -> set[str]:
    sources = Sources(request.overlay)
    return {path for path in paths if _is_python(path, sources)}


def _is_python(path: str, sources: Sources) -> bool:
    try:
        return sources.is_python(path)
    except InputError:
        return False  # Reading it as a document reports the cause.


def _distinct(paths: set[str]) -> tuple[str, ...]:
    """In order, without links to files that are listed themselves."""
    return tuple(sorted(path for path in paths if not (os.path.islink(path) and os.path.realpath(path) in paths)))
