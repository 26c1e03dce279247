"""Code that evidently serves a tool whose definition could not be tied to any."""

from __future__ import annotations

import re
from collections.abc import Collection
from functools import cache, cached_property
from typing import NamedTuple

from schemalint.model.span import Span
from schemalint.model.tool import Gap, Tool
from schemalint.python.schema.walking import properties_of
from schemalint.python.values import Function
from schemalint.readers.python.classes import RUNNING_METHODS
from schemalint.readers.python.handlers import HANDLER_NAMES, forced_tools
from schemalint.readers.python.registry import Registry

_BLOCK = r"(?P<code>.*(?:\n(?:(?P=indent)[ \t)].*)?)*)"
_NAME = r"""["'](?P<name>[\w .-]+)["']"""
_SIGNS = {
    "a function has its name, but nothing shows that the calls go there": (
        rf"^(?P<indent>[ \t]*)(?:async )?def (?P<name>\w+)\({_BLOCK}"
    ),
    "it is run by a branch of a larger function": (
        rf"^(?P<indent>[ \t]*)(?:(?:el)?if .*(?:==| in [(\[{{])|case) *{_NAME}{_BLOCK}"
    ),
    "it is run by an entry in a table that is only built at run time": rf"{_NAME}\s*:\s*(?P<code>lambda\b.*)",
    "it is run by a function that a decorator registers": (
        rf"^(?P<indent>[ \t]*)@[\w.]+\((?:name=)?{_NAME}.*\n(?P=indent)(?:async )?def {_BLOCK}"
    ),
}
"""By the reason that each gives. The look-ahead that they are put in lets blocks nest."""
_REMEDY = "put its code in a function that has the tool's name, in the file of the definition or one that imports it"


class _Mention(NamedTuple):
    span: Span
    reason: str
    code: str


class UntiedCode:
    def __init__(self, registry: Registry, untied: Collection[str], tied: Collection[str]) -> None:
        self._registry = registry
        self._words = {word for name in untied for word in re.findall(r"\w+", name, re.ASCII)[:1]}
        self._tied = tied
        """The names of the tools whose code is known."""
        self._forced = cache(lambda path: forced_tools(registry.contents.get(path, b"").decode(errors="replace")))

    def find(self, tool: Tool) -> Gap | None:
        parameters = list(properties_of(tool.input_schema))
        if not parameters and tool.is_resolved("inputSchema", "properties"):
            return None
        if tool.name in self._forced(tool.span.path):
            return None
        reads = re.compile("|".join([r"\*\*\w", *(rf"\b{re.escape(name)}\b" for name in parameters)]))
        names = [tool.name, *(pattern % tool.name for pattern in ("_%s", *HANDLER_NAMES))]
        mentions = [each for name in names for each in self._mentions.get(name, ()) if reads.search(each.code)]
        # Code elsewhere is more likely that of a namesake.
        at_home = [each for each in mentions if each.span.path == tool.span.path]
        for mention in at_home or ([] if tool.name in self._tied else mentions):
            return Gap(mention.span, mention.reason, _REMEDY)
        return self._running_method(tool)

    def _running_method(self, tool: Tool) -> Gap | None:
        for cls in self._registry.interpreter.classes:
            module, node = cls.scope.module, cls.node
            if module.path == tool.span.path and any(
                part.lineno <= tool.span.line <= (part.end_lineno or 0) and not hasattr(part, "body")
                for part in node.body
            ):
                for name in RUNNING_METHODS:
                    if isinstance(cls.find(name), Function):
                        reason = f"nothing shows how `{name}` of its class is given the arguments"
                        return Gap(module.name_span(node), reason, _REMEDY)
        return None

    @cached_property
    def _mentions(self) -> dict[str, list[_Mention]]:
        found: dict[str, list[_Mention]] = {}
        graph = self._registry.interpreter.call_graph
        for path in sorted({path for word in self._words for path in graph.files_naming(word)}):
            text = graph.contents[path].decode(errors="replace")
            for reason, pattern in _SIGNS.items():
                line, counted = 1, 0
                for match in re.finditer(f"(?m)(?={pattern})", text):
                    start = match.start("name")
                    line, counted = line + text.count("\n", counted, start), start
                    column = start - text.rfind("\n", 0, start)
                    span = Span(path, line, column, line, column + len(match["name"]))
                    if "(" in match["code"]:
                        found.setdefault(match["name"], []).append(_Mention(span, reason, match["code"]))
        return found
