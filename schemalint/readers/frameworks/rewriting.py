"""Groups that show tools otherwise than they were declared."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from copy import copy

from schemalint.python.operators import entries_of
from schemalint.python.values import UNKNOWN, Call, Value, text_of
from schemalint.readers.python.definition import Definition
from schemalint.readers.python.group import Group
from schemalint.readers.python.registry import Registry

Rewrite = Callable[[Definition], Definition | None]
"""Changes a tool, or gives None to hide it."""


class Rewriting(Group):
    """Rewrites apply last, so also to tools that are added after them, and to copies, since tools may be shared."""

    def __init__(self, registry: Registry, call: Call, name: Value | None = None) -> None:
        super().__init__(registry, call, name)
        self.rewrites: list[Rewrite] = []
        self.last_rewrites: list[Rewrite] = []
        """These follow the others, whenever they were added."""

    def shown(self, prefix: str = "", outer: tuple[Group, ...] = ()) -> Iterator[tuple[Group, str]]:
        if not (self.rewrites or self.last_rewrites):
            yield from super().shown(prefix, outer)
            return
        for inner, own in super().shown("", outer):
            view = copy(inner)
            view.members = list(filter(None, (self._rewritten(member, own) for member in inner.members)))
            yield view, prefix

    def _rewritten(self, member: Definition, prefix: str) -> Definition | None:
        tool = prefixing(prefix)(member.twin())
        for rewrite in (*self.rewrites, *self.last_rewrites):
            tool = tool and rewrite(tool)
        if tool:
            tool.dependencies.add(self.site.module.path)
        return tool


def prefixing(prefix: str) -> Rewrite:
    def rewrite(tool: Definition) -> Definition:
        tool.name = tool.name and prefix + tool.name
        if "…" in prefix:
            tool.uncertain.add("name")
        return tool

    return rewrite


def renaming(names: Value | None, *, new_first: bool = False) -> Rewrite:
    """From a dictionary of old and new names."""
    entries, complete = entries_of(names or UNKNOWN)
    by_old_name = {text_of(pair[new_first]): pair[not new_first] for pair in entries}

    def rewrite(tool: Definition) -> Definition:
        if tool.name in by_old_name:
            tool.set_name(by_old_name[tool.name])
        elif not complete or None in by_old_name:
            tool.uncertain.add("name")
        return tool

    return rewrite


def in_doubt(tool: Definition) -> Definition:
    """The schema is left standing, so that the tool's code is still checked."""
    tool.uncertain |= {"name", "description"}
    return tool
