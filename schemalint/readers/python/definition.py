"""One tool while it is being read, which is also the object that the framework hands back to the code."""

from __future__ import annotations

import ast
from collections.abc import Iterator, Mapping
from copy import copy
from typing import TYPE_CHECKING, Any

from schemalint.model.profile import Profile
from schemalint.model.span import Label, Place, Span
from schemalint.model.tool import NOTHING, Gap, Kind, Loss, Tool
from schemalint.python.data import GeneratedSchema, Places, place_of, to_certain_data, to_data
from schemalint.python.entry import Entry
from schemalint.python.fields import record_kind
from schemalint.python.operators import entries_of, truth
from schemalint.python.plain import from_plain
from schemalint.python.schema.builder import SchemaBuilder
from schemalint.python.schema.dialect import Dialect
from schemalint.python.schema.walking import copied, properties_of
from schemalint.python.signatures import Signature
from schemalint.python.values import (
    NONE,
    UNKNOWN,
    Call,
    Class,
    Const,
    Dict,
    External,
    Modelled,
    Native,
    Site,
    Text,
    Value,
    key_of,
    one_of,
    options,
    text_of,
)
from schemalint.readers.unknowns import without_unknowns

if TYPE_CHECKING:
    from schemalint.readers.python.registry import Registry

MCP_APPROVAL = "annotations=ToolAnnotations(destructiveHint=True)"
_HINTS = {"read_only": "readOnlyHint", "destructive": "destructiveHint", "idempotent": "idempotentHint"}
_HINTS |= {"open_world": "openWorldHint"}
_SCHEMA_ATTRIBUTES = ("inputSchema", "input_schema", "parameters", "params_json_schema")


def given(value: Value | None) -> Value | None:
    """An argument, unless it is absent or None."""
    return None if value is None or key_of(value) is None else value


def is_on(value: Value | None) -> bool:
    """Whether a switch is given and may be true."""
    return value is not None and truth(value) is not False


def is_off(value: Value | None) -> bool:
    return value is not None and truth(value) is False


def best_text(value: Value) -> tuple[str | None, bool]:
    """The text to show for a value, and whether it is certain. An unknown stretch shows as an ellipsis."""
    for option in options(value):
        if (text := text_of(option)) is not None:
            return text, option is value
        if isinstance(option, Text) and any(option.parts):
            return "".join("…" if part is None else part for part in option.parts), False
    return None, key_of(value) is None


def _differing(one: Any, other: Any, part: str) -> Iterator[str]:
    """The smallest parts that differ, so that the rules still see the rest."""
    if isinstance(one, dict) and isinstance(other, dict) and ... not in one and ... not in other:
        for key in one.keys() | other.keys():
            yield from _differing(one.get(key, ()), other.get(key, ()), f"{part}/{key}")
    elif one != other:
        yield part


class Definition(Modelled):
    def __init__(self, registry: Registry, framework: str, profile: Profile, site: Site) -> None:
        self.registry = registry
        self.framework = framework
        self.kind: Kind = "tool"
        self.profile = profile
        self.site = site
        self.span = site.module.span(site.node)
        self.headers: list[Span] = [self.span] if isinstance(site.node, ast.expr) else []
        self.name: str | None = None
        self.named_at: Span | None = None
        """Where the text of the name is written."""
        self.title: str | None = None
        self.description: str | None = None
        self.schema: dict[Any, Any] = {"type": "object", ...: ...}
        self.output_schema: dict[Any, Any] | None = None
        self.annotations: dict[Any, Any] = {}
        self.uncertain: set[str] = set()
        self.places: Places = {}
        self.documented: Mapping[str, str] = NOTHING
        self.unannotated: tuple[str, ...] = ()
        self.variadic: tuple[str, ...] = ()
        self.route_parameters: tuple[str, ...] = ()
        self.losses: tuple[Loss, ...] = ()
        self.direct_calls: tuple[Label, ...] = ()
        self.strict = False
        self.needs_approval = False
        self.tags: set[str | None] = set()
        """By which a server may switch it off."""
        self.is_enabled = True
        self.entry: Entry | None = None
        self.signature: Signature | None = None
        self.failure = "its name is only known at run time"
        """Why it cannot be checked, for as long as it has no name."""
        self.classes: frozenset[str] = frozenset()
        """Those of the framework's classes that the object is known to be of."""
        self.is_grouped = False
        self.is_unwrapped = False
        """The project's code has taken the function out of it."""
        self.arm: object = registry.interpreter.undo_log.originals
        """The arm of an undecided condition that it was declared in."""
        self.dependencies = {site.module.path, *registry.interpreter.touched}
        self._assigned: dict[str, Value] = {}
        self._lent_schema: Value | None = None
        """The schema as it was handed to the project's code, which may change it in place."""
        registry.add(self)

    def twin(self) -> Definition:
        """A copy that can be changed on its own, and that the registry does not know of."""
        twin = copy(self)
        twin.schema, twin._lent_schema = copied(self._current_schema()), None
        twin.places, twin.headers = dict(self.places), list(self.headers)
        twin.uncertain, twin.dependencies = set(self.uncertain), set(self.dependencies)
        twin._assigned = {name: value for name, value in self._assigned.items() if name == "annotations"}
        return twin

    def successor(self) -> Definition:
        """A copy that takes its place. The original is then only a tool in its own right if a server holds it."""
        derived = self.twin()
        self.is_grouped, derived.is_grouped = True, False
        undo_log = self.registry.interpreter.undo_log
        derived.arm = self.arm if undo_log.is_certain else undo_log.originals
        self.registry.definitions.append(derived)
        return derived

    def differences(self, other: Definition) -> set[str]:
        """The names of the parts in which two versions of a tool differ."""
        parts = {
            "name": self.name != other.name,
            "description": self.description != other.description,
            "annotations": self.annotations != other.annotations,
        }
        in_schema = _differing(self._current_schema(), other._current_schema(), "inputSchema")
        return {*(part for part, differs in parts.items() if differs), *in_schema}

    def _current_schema(self) -> dict[Any, Any]:
        data = to_certain_data(self._lent_schema) if self._lent_schema else self.schema
        return data if isinstance(data, dict) else {"type": "object", ...: ...}

    def rename_parameter(self, old: str, new: str) -> None:
        """Note that the schema now has the handler's parameter under another name."""
        start = ("inputSchema", "properties", old)
        moved = {(*start[:2], new, *pointer[3:]): at for pointer, at in self.places.items() if pointer[:3] == start}
        self.places.update(moved)
        if self.entry and new != old:
            renamed = dict(self.entry.renamed)
            renamed[new] = renamed.pop(old, old)
            self.entry = self.entry._replace(renamed=tuple(renamed.items()))
            if parsed := self.entry.parsing:
                fields = {new if name == old else name: each for name, each in properties_of(parsed.schema).items()}
                self.entry = self.entry._replace(
                    parsing=parsed._replace(schema={**parsed.schema, "properties": fields})
                )

    def validate_nothing(self) -> None:
        self.profile = self.profile._replace(validates="nothing")

    def set_name(self, value: Value | None) -> None:
        if not (value := given(value)):
            return
        text, is_certain = best_text(value)
        self.name = text or self.name
        self.uncertain = self.uncertain - {"name"} if is_certain else self.uncertain | {"name"}
        if isinstance(value, Const) and value.site:
            self.named_at = (place := place_of(value.site)).span
            if place.kind == "literal":
                self.places["name",] = place

    def set_title(self, value: Value | None) -> None:
        if value := given(value):
            self.title = best_text(value)[0]
            site = value.site if isinstance(value, Const) else None
            self.places["title",] = place_of(site) if site else Place("derived", self.span)

    def set_description(self, value: Value | None) -> None:
        if not (value := given(value)):
            return
        text, is_certain = best_text(value)
        may_be_absent = text is None and any(key_of(option) is None for option in options(value))
        self.description = self.description if may_be_absent else text
        self.uncertain = self.uncertain - {"description"} if is_certain else self.uncertain | {"description"}
        if isinstance(value, Const) and value.site:
            self.places["description",] = place_of(value.site)
        else:
            self.places["description",] = Place("derived", self.span)

    def set_schema(self, value: Value | None, dialect: Dialect | None = None) -> None:
        """From a model class, or from a schema written as a dictionary."""
        if not (value := given(value)):
            return
        self.places = {pointer: place for pointer, place in self.places.items() if pointer[0] != "inputSchema"}
        self.unannotated, self.variadic, self._lent_schema = (), (), None
        self.losses = tuple(loss for loss in self.losses if loss.part != "parameters")
        with self.registry.interpreter.tracking() as files:
            if isinstance(value, Class) and record_kind(value):
                builder = SchemaBuilder(self.registry.interpreter, dialect or Dialect())
                self.take_schema(builder.of_class(value), builder.places)
            else:
                data = to_data(value, self.places, ("inputSchema",))
                self.schema = data if isinstance(data, dict) else {"type": "object", ...: ...}
        self.dependencies |= files
        is_generated = isinstance(value, Class | GeneratedSchema)
        style = {"parameter_text": "field"} if is_generated else {"parameter_text": "schema"}
        self.profile = self.profile._replace(generates_schema=is_generated, **style)  # type: ignore[arg-type]

    def take_schema(self, schema: dict[Any, Any], places: Places) -> None:
        self.schema = schema
        self.places.update({("inputSchema", *pointer): place for pointer, place in places.items()})

    def set_output_schema(self, value: Value | None) -> None:
        if value := given(value):
            data = to_data(value, self.places, ("outputSchema",))
            self.output_schema = data if isinstance(data, dict) else {...: ...}

    def set_annotations(self, value: Value | None) -> None:
        if not (value := given(value)):
            return
        if isinstance(value, External) and value.name.endswith("Annotations()"):
            hints: Any = {name: to_data(hint) for name, hint in value.keywords.items()}
        else:
            hints = to_data(value)
        if isinstance(value, External | Dict) and value.site:
            self.places["annotations",] = place_of(value.site)
        self._assigned["annotations"] = value
        stated = hints.items() if isinstance(hints, dict) else [(..., ...)]
        self.annotations = {
            _HINTS.get(str(name).removesuffix("_hint"), name): hint for name, hint in stated if hint is not None
        }

    @property
    def is_adapter(self) -> bool:
        """Whether it only stands for tools of another program: the code states no name, text or parameter."""
        if not {"name", "description"} <= self.uncertain or (self.description and "…" not in self.description):
            return False
        return set(properties_of(self._current_schema())) <= {*self.variadic, ...} and self.kind == "tool"

    def gap(self) -> Gap:
        return self.registry.gap(self.site, self.failure)

    def tool(self) -> Tool | Gap:
        """The finished tool, or why there is none."""
        if self.name is None or self.is_adapter:
            return self.gap()
        unresolved = sorted(self.uncertain)
        schema = without_unknowns(self._current_schema(), "inputSchema", unresolved)
        output = self.output_schema and without_unknowns(self.output_schema, "outputSchema", unresolved)
        return Tool(
            self.name,
            self.description,
            schema,
            self.framework,
            self.span,
            output_schema=output,
            annotations=without_unknowns(self.annotations, "annotations", unresolved),
            unresolved=tuple(dict.fromkeys(unresolved)),
            strict=self.strict,
            needs_approval=self.needs_approval,
            profile=self.profile,
            places=self.places,
            headers=tuple(self.headers),
            documented=self.documented,
            unannotated=self.unannotated,
            variadic=self.variadic,
            route_parameters=self.route_parameters,
            losses=self.losses,
            direct_calls=self.direct_calls,
            dependencies=frozenset({*self.dependencies, self.span.path, *self.registry.pin_files}),
            kind=self.kind,
            title=self.title,
        )

    # What the project's code may do with the object

    def attribute(self, name: str) -> Value:
        if name in self._assigned:
            return self._assigned[name]
        if name in ("name", "__name__", "description"):
            part = name.strip("_")
            return UNKNOWN if part in self.uncertain or self.name is None else Const(getattr(self, part))
        if name in ("fn", "func", "function", "coroutine", "handler", "entrypoint") and self.entry:
            self.is_unwrapped = True
            return self.entry.function
        if name in _SCHEMA_ATTRIBUTES:
            self._lent_schema = self._lent_schema or from_plain(self.schema)
            self.dependencies |= self.registry.interpreter.touched
            return self._lent_schema
        if name == "annotations" and not self.annotations:
            return NONE
        return Native(self._copy) if name in ("model_copy", "copy", "with_config") else UNKNOWN

    def is_of_class(self, api_name: str) -> bool:
        return api_name in self.classes

    def _copy(self, call: Call) -> Value:
        if not (changes := given(call.keywords.get("update"))):
            return self
        derived = self.successor()
        # A schema that the code has read from the original is being reworked, and not written anew.
        derived._lent_schema = self._lent_schema and from_plain(derived.schema)
        entries, complete = entries_of(changes)
        for key, value in entries:
            derived.assign(text_of(key) or "", value)
        if not complete:
            derived.uncertain.add("description")
        return derived

    def assign(self, name: str, value: Value) -> None:
        interpreter = self.registry.interpreter
        self.dependencies |= interpreter.touched
        is_optional = not interpreter.undo_log.is_certain and interpreter.undo_log.originals is not self.arm
        if name == "name":
            # As with a removal, a tool that is only renamed under some condition stays.
            if is_optional and self.name:
                return
            self.set_name(value)
        elif name == "description":
            self.set_description(value)
            if is_optional:
                self.uncertain.add("description")
        elif name in ("args_schema", *_SCHEMA_ATTRIBUTES):
            self._replace_schema(value)
        elif name == "title":
            self.set_title(value)
        elif name in ("output_schema", "outputSchema") and not is_optional:
            self.output_schema = None
            self.set_output_schema(value)
        elif name == "annotations":
            self.set_annotations(value)
        if name not in _SCHEMA_ATTRIBUTES:
            self._assigned[name] = value

    def _replace_schema(self, value: Value) -> None:
        """What is unknown, or follows a read, is taken for a reworking of the old schema, whose places stay."""
        is_data = any(isinstance(option, Dict) for option in options(value))
        if isinstance(value, Class | GeneratedSchema) or (is_data and self._lent_schema is None):
            self.set_schema(value)
        elif is_data:
            self._lent_schema = value
        elif given(value):
            self._lent_schema = one_of([self.attribute("parameters"), UNKNOWN])

    def call(self, call: Call) -> Value:
        return self.registry.interpreter.call(self.entry.function, call) if self.entry else UNKNOWN
