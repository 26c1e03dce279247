"""Which file of the project an import names."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache

_VENDOR_FOLDERS = frozenset(("vendor", "_vendor", "vendored", "_vendored", "third_party", "_third_party"))


class Finder:
    """Stands in for `sys.path`, which is not known: the likely entries are tried, nearest first."""

    def __init__(self, root: str, files: Iterable[str], library_files: Iterable[str]) -> None:
        self.root = root
        self.files = frozenset(files)
        self._library_files = frozenset(library_files)
        """Those among them that belong to other projects of the repository."""
        self.libraries: set[str] = set(sys.stdlib_module_names)
        """Installed packages, which only a module at the importer's own root can shadow."""
        self._children: dict[str, set[str]] = {}
        self._homes: dict[str, list[str]] = {}
        self._found: dict[tuple[str, str], str | None] = {}
        self._installs = cache(_is_install_target)
        for file in sorted(self.files):
            self._index(file.removesuffix(".py"))

    def _index(self, path: str) -> None:
        while True:
            folder, name = os.path.split(path)
            known = folder in self._children
            self._children.setdefault(folder, set()).add(name)
            self._homes.setdefault(name, []).append(folder)
            if known or folder == path:
                return
            path = folder

    def is_package(self, folder: str) -> bool:
        return os.path.join(folder, "__init__.py") in self.files

    def is_vendored(self, folder: str, name: str) -> bool:
        """Whether this is a copy of a library that is known by its calls, and need not be read."""
        return name in self.libraries and (os.path.basename(folder) in _VENDOR_FOLDERS or self._installs(folder))

    def own_files(self) -> list[str]:
        folders = self._children.items()
        copies = tuple(
            os.path.join(at, name, "") for at, names in folders for name in names if self.is_vendored(at, name)
        )
        return sorted(file for file in self.files - self._library_files if not file.startswith(copies))

    def children(self, folder: str) -> list[str]:
        """The names of a folder's modules and subpackages."""
        return sorted(self._children.get(folder, set()) - {"__init__"})

    def child(self, folder: str, name: str) -> str | None:
        """The file of a module in this folder, or the folder of a namespace package."""
        if name not in self._children.get(folder, ()):
            return None
        path = os.path.join(folder, name)
        return next((file for file in (os.path.join(path, "__init__.py"), f"{path}.py") if file in self.files), path)

    def package(self, folder: str) -> str:
        return os.path.join(folder, "__init__.py") if self.is_package(folder) else folder

    def import_root(self, folder: str) -> str:
        """The folder that holds the top-level package of this one."""
        while self.is_package(folder) and folder != os.path.dirname(folder):
            folder = os.path.dirname(folder)
        return folder

    def dotted_name(self, path: str) -> str:
        relative = os.path.relpath(path.removesuffix(".py"), self.import_root(os.path.dirname(path)))
        return relative.replace(os.sep, ".").removesuffix(".__init__")

    def top_level(self, dotted: str, importer: str) -> str | None:
        """Where the first part of an absolute import lives, if in the project."""
        key = (dotted, importer)
        if key not in self._found:
            self._found[key] = self._search(dotted.split("."), importer)
        return self._found[key]

    def _search(self, parts: list[str], importer: str) -> str | None:
        if parts[0] not in self._homes:
            return None
        folder = os.path.dirname(importer)
        if parts[0] in self.libraries:
            found = self.child(self.import_root(folder), parts[0])
            shadows = found in self.files and found != importer and self._holds(self.import_root(folder), parts)
            is_own = shadows and not self.is_vendored(self.import_root(folder), parts[0])
            return found if is_own and parts[0] not in sys.stdlib_module_names else None
        for home in self._likely_roots(folder, parts[0]):
            found = self.child(home, parts[0]) if self._holds(home, parts) else None
            # A package may import from itself, but a plain module that imports its own name means a library.
            if found and (found != importer or found == self.package(folder)):
                return found
        return None

    def _holds(self, home: str, parts: list[str]) -> bool:
        return parts[-1] in self._children.get(os.path.join(home, *parts[:-1]), ())

    def _likely_roots(self, folder: str, name: str) -> Iterator[str]:
        ancestors = [folder]
        while len(ancestors[-1]) >= len(self.root) and ancestors[-1] != os.path.dirname(ancestors[-1]):
            ancestors.append(os.path.dirname(ancestors[-1]))
        for ancestor in ancestors:
            if not self.is_package(ancestor):
                yield ancestor
                yield os.path.join(ancestor, "src")
        # A module inside a package may also be started as a script.
        yield from (ancestor for ancestor in ancestors if self.is_package(ancestor))
        # Another package of the repository may be installed beside this one.
        homes = [home for home in self._homes[name] if self._may_be_installed(home, name)]
        installable = [home for home in homes if not self.is_package(home)]
        if len(installable) == 1:
            yield installable[0]

    def _may_be_installed(self, home: str, name: str) -> bool:
        """A package; or in a project that this one needs, also a single module or a namespace package."""
        path = os.path.join(home, name)
        if self.is_package(path) or not self._library_files:
            return self.is_package(path)
        project = os.path.dirname(home) if os.path.basename(home) == "src" else home
        return project != self.root and os.path.isfile(os.path.join(project, "pyproject.toml"))


def _is_install_target(folder: str) -> bool:
    """As `site-packages` is, or the folder of `pip install --target`. One unpacked wheel is a project of its own."""
    with suppress(OSError):
        return sum(name.endswith(".dist-info") for name in os.listdir(folder)) > 1
    return False
