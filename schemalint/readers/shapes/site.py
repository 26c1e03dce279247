"""A value together with its surroundings, which decide what an ambiguous object is."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from schemalint.model.span import Place, Pointer

Locate = Callable[[Pointer], Place]


class Site(NamedTuple):
    value: Any
    key: str | int
    """For the root, the name of the file or variable."""
    parent: Site | None = None
    pointer: Pointer = ()

    def get(self, key: str) -> Any:
        return self.value.get(key) if isinstance(self.value, dict) else None

    def child(self, key: str | int) -> Site:
        return Site(self.value[key], key, self, (*self.pointer, key))

    def find(self, *keys: str) -> Site | None:
        """What these keys lead to, one after the other; None where that is null or absent."""
        site = self
        for key in keys:
            if site.get(key) is None:
                return None
            site = site.child(key)
        return site

    def first_key(self, *keys: str) -> str | None:
        return next((key for key in keys if self.value.get(key) is not None), None)

    def containers(self) -> Iterator[Site]:
        """The objects and lists directly inside."""
        for key, value in self.value.items() if isinstance(self.value, dict) else enumerate(self.value):
            if value and isinstance(value, (dict, list)):
                yield Site(value, key, self, (*self.pointer, key))

    @property
    def collection(self) -> Site:
        """The nearest thing around this that has a name."""
        site = self.parent or self
        while site.parent and isinstance(site.key, int):
            site = site.parent
        return site

    @property
    def owner(self) -> Site:
        """The object that has the collection as a member: a request, a manifest, an agent."""
        return self.collection.parent or self.collection

    @property
    def is_top_level(self) -> bool:
        return all(isinstance(key, int) for key in self.pointer)

    def is_under(self, *endings: str) -> bool:
        return str(self.collection.key).lower().endswith(endings)

    @property
    def is_under_tools(self) -> bool:
        return self.is_under("tools", "functions")

    @property
    def name(self) -> Any:
        """The stated name, or else its key in a mapping of tools.

        It is `...` where unknown, empty where a definition lacks it, and None where this is nothing with a name.
        """
        name = self.value.get("name")
        if name is not None:
            return name if isinstance(name, str) or name is ... else str(name) if type(name) is int else None
        if isinstance(self.key, str) and self.parent and self.parent.key in ("tools", "functions"):
            return self.key
        is_listed = self.collection.key == "tools" and not self.value.keys().isdisjoint(("inputSchema", "input_schema"))
        if is_listed or self.key in ("function", "toolSpec"):
            return ... if ... in self.value else ""
        return None

    @property
    def is_described(self) -> bool:
        description = self.get("description")
        return isinstance(description, str) or description is ...
