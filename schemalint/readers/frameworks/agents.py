"""Agents whose `tools` is a public list, which the framework reads only when it runs."""

from __future__ import annotations

from schemalint.python.operators import iterate
from schemalint.python.values import Call, Seq, Value
from schemalint.readers.python.group import Group
from schemalint.readers.python.registry import Registry


class OpenAgent(Group):
    def __init__(self, registry: Registry, call: Call, tools: Value | None) -> None:
        super().__init__(registry, call)
        self._tools = Seq(list, [])
        self._added: set[Value] = set()
        if tools:
            self.add_each(tools, call.site)
            self._tools = Seq(list, list(iterate(tools)[0]))
            self._added.update(self._tools.items)
        registry.finishing.append(self._add_latecomers)

    def attribute(self, name: str) -> Value:
        return self._tools if name == "tools" else super().attribute(name)

    def assign(self, name: str, value: Value) -> None:
        if name == "tools" and value is not self._tools:
            self._tools.items += iterate(value)[0]
        super().assign(name, value)

    def _add_latecomers(self) -> None:
        for tool in dict.fromkeys(self._tools.items):
            if tool not in self._added:
                self.add_any(tool, self.site)
