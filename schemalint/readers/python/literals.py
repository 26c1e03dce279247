"""Tools written as dictionaries, in any of the shapes that JSON files have."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import TYPE_CHECKING

from schemalint.model.span import Place, Pointer
from schemalint.model.tool import Server, Tool
from schemalint.python.data import Places, to_data
from schemalint.python.entry import Entry
from schemalint.python.index import FunctionNode
from schemalint.python.limits import MAX_SEARCH_DEPTH
from schemalint.python.modules import Module
from schemalint.python.operators import uncertain_keys
from schemalint.python.schema.walking import properties_of
from schemalint.python.signatures import callable_in
from schemalint.python.values import Const, Dict, Seq, Value, options, text_of

if TYPE_CHECKING:
    from schemalint.readers.python.registry import Registry

_SCHEMA_KEYS = frozenset(("parameters", "input_schema", "inputSchema", "parameters_json_schema", "schema"))
_WRAPPER_KEYS = frozenset(("function", "toolSpec", "json_schema"))
_BARE = {"name", "description", "parameters"}
_OUTPUT_KEYS = frozenset(("response_schema", "response_json_schema"))
COLLECTION_KEYS = frozenset(("tools", "functions", "toolConfig", "function_declarations", "output_config"))
"""Keywords under which a request takes its definitions."""
_GEMINI_KEYS = frozenset(("function_declarations", "functionDeclarations"))
_SENDS = re.compile(r"""\b(?:tools|functions)(?:=|["']\s*[:\]])|\bbind_tools\(""")
_GOOGLE_GENAI = re.compile(rb"google\.genai\b|from google import .*\bgenai\b")


class _Leftovers(Seq):
    """The definitions of a file that no list holds, which may never be shown together."""

    __slots__ = ()


class Literals:
    def __init__(self, registry: Registry) -> None:
        self.registry = registry
        self.candidates: dict[Dict, frozenset[str]] = {}
        """Dictionaries that may be definitions, with the files that each was worked out from."""
        self.evaluated: set[ast.AST] = set()
        """Where they are written."""
        self._rewarded: set[object] = set()
        self._unlimited: set[Dict] = set()
        self._rendered: set[Dict] = set()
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
            self.candidates[made] = self.registry.interpreter.files_touched()
            self.evaluated.update([made.site.node] if made.site else ())
            # An agent builds its list anew for each request, which is no reason to follow it further.
            body = next((inner for key in _WRAPPER_KEYS & keys if isinstance(inner := made.get(key), Dict)), made)
            if (identity := (made.site, text_of(body.get("name")))) not in self._rewarded:
                self._rewarded.add(identity)
                self.registry.interpreter.note_tool(is_new=True)
        # Without the key that they stand under, Gemini's declarations would pass for OpenAI's.
        for key in _GEMINI_KEYS & keys:
            self.notice_collection(made.entries[key][1], key)

    def notice_collection(self, value: Value, name: str) -> None:
        self.collections += [(option, name) for option in options(value) if isinstance(option, Seq | Dict)]

    def notice_unlimited(self, tools: Value) -> None:
        """They have OpenAI's shape, and go to a provider without its limits."""
        self._unlimited.update(held for option in options(tools) for held in self._held(option))

    def notice_text(self, value: Value, module: Module) -> None:
        """It is turned into text, as for a prompt. The body of a request holds its definitions further down."""
        items = value.items if isinstance(value, Seq) else [value]
        if (written := [item for item in items if item in self.candidates]) and not _SENDS.search(module.text):
            self._rendered.update(held for item in written for held in self._held(item))

    def servers(self, declared: Iterable[Tool]) -> Iterator[tuple[Server, list[Entry | None], list[bool]]]:
        """Each with its tools' code, and which are surely on the list. Mirrors of `declared` tools are left out."""
        if not self.candidates:
            return
        namesakes: dict[str, list[Tool]] = {}
        for tool in declared:
            namesakes.setdefault(tool.name, []).append(tool)
        sent = {value for value, name in self.collections if name}
        if self._rendered:
            self._unlimited |= self._rendered.difference(*map(self._held, sent))
        # The search for a tool's code may read further modules.
        for value, name, held in list(self._collections()):
            by_name = {text_of(item.get("name")): item for item in reversed(held)}
            optional = _optional_names(value, held)
            for server in self._read(value, name, held):
                tools = tuple(
                    self._finished(tool, by_name.get(tool.name, held[0]))
                    for tool in server.tools
                    if not any(self._mirrors(tool, other, value in sent) for other in namesakes.get(tool.name, ()))
                )
                unresolved = server.unresolved if name else ()
                entries = [self._entry(tool, by_name.get(tool.name)) for tool in tools]
                are_listed = [not isinstance(value, _Leftovers) and tool.name not in optional for tool in tools]
                outputs = tuple(map(self._routed, server.outputs))
                yield server._replace(tools=tools, outputs=outputs, unresolved=unresolved), entries, are_listed

    def _routed(self, output: Tool) -> Tool:
        if output.profile.target == "gemini" and self._uses_google_genai:
            return output._replace(profile=output.profile._replace(route="google-genai"))
        return output

    @cached_property
    def _uses_google_genai(self) -> bool:
        return any(map(_GOOGLE_GENAI.search, self.registry.contents.values()))

    def _mirrors(self, tool: Tool, namesake: Tool, is_sent: bool) -> bool:
        """Another program in the same repository may well have a tool of that name."""
        name, other_name = tool.places.get(("name",)), namesake.places.get(("name",))
        if name is None or name.kind != "literal" or name == other_name:
            return True
        path = tool.span.path
        is_related = path in namesake.dependencies or self.registry.handlers.share_package(path, namesake.span.path)
        return not is_sent and (is_related or tool.framework == "mcp")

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
            # Many programs borrow OpenAI's old layout, and no request holds these.
            self._unlimited.update(item for item in items if isinstance(item, Dict) and item.entries.keys() == _BARE)
            yield _Leftovers(list, items), "", self._held(Seq(list, items))

    def _held(self, value: Value) -> list[Dict]:
        """The candidates in a value, itself first."""
        level, seen = [value], {value}
        held: list[Dict] = []
        for _ in range(MAX_SEARCH_DEPTH):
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

    def _finished(self, tool: Tool, written: Dict) -> Tool:
        sites = [written.site] if written.site else []
        name = written.get("name")
        is_of_function = isinstance(name, Const) and name.site is not None and isinstance(name.site.node, FunctionNode)
        target = None if written in self._unlimited else tool.profile.target
        return tool._replace(
            profile=tool.profile._replace(reads_docstring=is_of_function, target=target),
            headers=tuple(site.module.span(site.node) for site in sites),
            dependencies=self.candidates[written] | {tool.span.path, *(site.module.path for site in sites)},
        )

    def _entry(self, tool: Tool, written: Dict | None) -> Entry | None:
        beside = (callable_in(value) for _, value in written.entries.values()) if written else ()
        handlers, parameters = self.registry.handlers, properties_of(tool.input_schema)
        if function := next(filter(None, beside), None):
            return handlers.entry(function, parameters)
        return handlers.find(tool.name, tool.span, parameters)


def _optional_names(listed: Value, held: list[Dict]) -> set[str | None]:
    """Those of the definitions that the list only holds under some condition."""
    uncertain = uncertain_keys(listed) if isinstance(listed, Seq) else set()
    bodies = (body for item in held if item in uncertain for body in (item, *map(item.get, _WRAPPER_KEYS)))
    return {text_of(body.get("name")) for body in bodies if isinstance(body, Dict)}


def _parts(value: Value) -> list[Value]:
    if isinstance(value, Dict):
        return [item for _, item in value.entries.values()]
    return value.items if isinstance(value, Seq) else []
