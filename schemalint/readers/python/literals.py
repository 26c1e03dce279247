"""Tools written as dictionaries, in any of the shapes that JSON files have."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from typing import TYPE_CHECKING

from schemalint.model.span import Place, Pointer
from schemalint.model.tool import Server, Tool
from schemalint.python.data import Places, to_data
from schemalint.python.entry import Entry
from schemalint.python.modules import Module
from schemalint.python.signatures import callable_in, signature_of
from schemalint.python.values import Dict, Function, Partial, Seq, Value, options, text_of

if TYPE_CHECKING:
    from schemalint.readers.python.registry import Registry

_SCHEMA_KEYS = frozenset(("parameters", "input_schema", "inputSchema", "parameters_json_schema", "schema"))
_WRAPPER_KEYS = frozenset(("function", "toolSpec", "json_schema"))
_OUTPUT_KEYS = frozenset(("response_schema", "response_json_schema"))
_HANDLER_NAMES = ("do_%s", "handle_%s", "_handle_%s", "tool_%s", "_tool_%s", "%s_tool")
_MAX_DEPTH = 5


class Literals:
    def __init__(self, registry: Registry) -> None:
        self.registry = registry
        self.candidates: dict[Dict, frozenset[str]] = {}
        """Dictionaries that may be definitions, with the files that each was worked out from."""
        self.collections: list[tuple[Value, str]] = []

    def notice_dict(self, made: Dict) -> None:
        keys = made.entries.keys()
        is_wrapper = any(isinstance(made.get(key), Dict) for key in _WRAPPER_KEYS & keys)
        is_output = not _OUTPUT_KEYS.isdisjoint(keys)
        if (
            is_wrapper
            or is_output
            or (("name" in keys or "description" in keys or "type" in keys) and _SCHEMA_KEYS & keys)
        ):
            self.candidates[made] = frozenset(self.registry.interpreter.touched)
            self.registry.interpreter.budget.earn()

    def notice_collection(self, value: Value, name: str) -> None:
        self.collections += [(option, name) for option in options(value) if isinstance(option, Seq | Dict)]

    def servers(self, declared: set[str]) -> Iterator[tuple[Server, list[Entry | None]]]:
        """Leaves out what only feeds or mirrors a framework's tool of the same name."""
        if not self.candidates:
            return
        for value, name, held in self._collections():
            for server in self._read(value, name, held):
                tools = tuple(self._finished(tool, held) for tool in server.tools if tool.name not in declared)
                by_name = {text_of(item.get("name")): item for item in held}
                unresolved = server.unresolved if name else ()
                entries = [self._entry(tool, by_name.get(tool.name)) for tool in tools]
                yield server._replace(tools=tools, unresolved=unresolved), entries

    def _collections(self) -> Iterator[tuple[Value, str, list[Dict]]]:
        interpreter = self.registry.interpreter
        scopes = [module.scope for module in interpreter.modules.values()] + [cls.scope for cls in interpreter.classes]
        named = [(value, name) for scope in scopes for name, value in scope.names.items()]
        found = [(value, name, self._held(value)) for value, name in (*self.collections, *named)]
        covered: set[Dict] = set()
        for value, name, held in sorted(found, key=lambda entry: -len(entry[2])):
            if not covered.issuperset(held) and value not in self.candidates:
                covered.update(held)
                yield value, name, held
        inner = {item for candidate in self.candidates for item in self._held(candidate)[1:]}
        by_module: dict[Module, list[Value]] = {}
        for candidate in self.candidates:
            if candidate.site and candidate not in covered and candidate not in inner:
                by_module.setdefault(candidate.site.module, []).append(candidate)
        for items in by_module.values():
            yield Seq(list, items), "", self._held(Seq(list, items))

    def _held(self, value: Value) -> list[Dict]:
        """The candidates in a value, itself first."""
        level, seen = [value], {value}
        held: list[Dict] = []
        for _ in range(_MAX_DEPTH):
            held += [item for item in level if isinstance(item, Dict) and item in self.candidates]
            inner = (part for item in level for part in _parts(item) if isinstance(part, Seq | Dict))
            level = [part for part in dict.fromkeys(inner) if part not in seen]
            seen.update(level)
        return held

    def _read(self, value: Value, name: str, held: list[Dict]) -> list[Server]:
        from schemalint.readers.shapes import find_servers

        places: Places = {}
        data = to_data(value, places)
        site = next((item.site for item in held if item.site), None)
        if site is None:
            return []
        fallback = Place("derived", site.module.span(site.node))

        def locate(pointer: Pointer) -> Place:
            around = (places.get(pointer[:length]) for length in range(len(pointer) - 1, -1, -1))
            return places.get(pointer) or next(filter(None, around), fallback)._replace(kind="derived")

        return find_servers(data, locate, name)

    def _finished(self, tool: Tool, held: list[Dict]) -> Tool:
        written = next((item for item in held if text_of(item.get("name")) == tool.name), held[0])
        sites = [written.site] if written.site else []
        return tool._replace(
            headers=tuple(site.module.span(site.node) for site in sites),
            dependencies=self.candidates[written] | {tool.span.path, *(site.module.path for site in sites)},
        )

    def _entry(self, tool: Tool, written: Dict | None) -> Entry | None:
        """The function beside the definition, else a dispatcher that names the tool, else the likeliest handler."""
        beside = (callable_in(value) for _, value in written.entries.values()) if written else ()
        function = next(filter(None, beside), None)
        if function is None:
            function = self._namesake(tool, [tool.name])
            # A dispatcher may check, convert or rename the arguments on their way to the namesake.
            if dispatcher := self._dispatcher(tool, f"{tool.name}(" if function else ""):
                return Entry(dispatcher, "dispatch", tool.name)
        function = function or self._from_table(tool) or self._namesake(tool, [it % tool.name for it in _HANDLER_NAMES])
        if function is None:
            return None
        signature = signature_of(self.registry.interpreter, function)
        names = [field.name for field in signature.parameters] if signature else []
        if names[:1] in (["tool"], ["tool_use"]) and names[0] not in tool.input_schema.get("properties", ()):
            return Entry(function, "tool_use")
        takes_mapping = len(names) == 1 and names[0] not in tool.input_schema.get("properties", names)
        return Entry(function, "mapping" if takes_mapping else "keywords")

    def _from_table(self, tool: Tool) -> Value | None:
        modules = self.registry.interpreter.modules.values()
        tables = [value for module in modules for value in module.scope.names.values() if isinstance(value, Dict)]
        found = {callable_in(handler) for table in tables if (handler := table.get(tool.name))} - {None}
        return found.pop() if len(found) == 1 else None

    def _namesake(self, tool: Tool, names: list[str]) -> Value | None:
        functions = self.registry.interpreter.functions.values()
        found = [function for function in functions if getattr(function.node, "name", "") in names]
        nearby = [function for function in found if function.scope.module.path == tool.span.path]
        return self._callable((nearby or found)[0]) if len(nearby or found) == 1 else None

    def _dispatcher(self, tool: Tool, call: str) -> Value | None:
        for function in self.registry.interpreter.functions.values():
            node = function.node
            names = [parameter.arg for parameter in node.args.args if parameter.arg not in ("self", "cls")]
            if len(names) == 2 and names[0].endswith(("name", "tool")) and not isinstance(node, ast.Lambda):
                body = "\n".join(function.scope.module.lines[node.lineno : node.end_lineno])
                if (f'"{tool.name}"' in body or f"'{tool.name}'" in body) and call in body:
                    return self._callable(function)
        return None

    def _callable(self, function: Function) -> Value:
        if function.owner is None or function.binding == "static":
            return function
        return Partial(function, [self.registry.interpreter.instance_of(function.owner)], {}, is_method=True)


def _parts(value: Value) -> list[Value]:
    if isinstance(value, Dict):
        return [item for _, item in value.entries.values()]
    return value.items if isinstance(value, Seq) else []
