"""Examples, retired code and copied skills beside a project's own tools, where a warning is seldom worth a change."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from functools import cache

from schemalint.catalog.rules import rule_families
from schemalint.model.finding import Finding
from schemalint.model.report import RatedTool

_FOLDERS = frozenset(
    {"example", "examples", "samples", "demo", "demos", "docs", "tutorials"}
    | {"archive", "archived", "deprecated", "obsolete", "old"}
    | {".claude", ".agents", ".cursor"}
)
_ALWAYS_SHOWN = ("sink", "meta")
"""A folder's name is too little to hide that an argument is run, or that code was not checked."""


class SideCode:
    def __init__(self, root: str, named: Iterable[str], tools: Sequence[RatedTool]) -> None:
        self._tops = {root, *map(os.path.abspath, named)}
        self._is_side_folder = cache(self._lies_aside)
        self._left_over = {rated.server_id for rated in tools if rated.is_left_over}
        in_use = (rated for rated in tools if not rated.is_left_over)
        self._own_servers = {it.server_id for it in in_use if not self._is_aside((it.server_span or it.tool.span).path)}

    def lowered(self, finding: Finding) -> Finding:
        # A project that has nothing but examples is about them.
        if finding.severity != "warning" or not self._own_servers or finding.server in self._own_servers:
            return finding
        is_aside = finding.server in self._left_over or self._is_aside(finding.span.path)
        is_minor = is_aside and rule_families()[finding.rule] not in _ALWAYS_SHOWN
        return finding._replace(severity="note") if is_minor else finding

    def _is_aside(self, path: str) -> bool:
        return self._is_side_folder(os.path.dirname(path))

    def _lies_aside(self, folder: str) -> bool:
        parent, name = os.path.split(folder)
        if folder in self._tops or not name:
            return False
        # Inside a package, `docs` or `archive` is what the tools work on.
        is_set_apart = name.lower() in _FOLDERS and not os.path.exists(os.path.join(parent, "__init__.py"))
        return is_set_apart or self._is_side_folder(parent)
