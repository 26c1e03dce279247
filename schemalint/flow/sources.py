"""The call that a framework makes for a tool, with each argument as free as validation leaves it."""

from __future__ import annotations

import ast
from typing import Any

from schemalint.flow import marks, patterns, records
from schemalint.flow.containers import mapping, sequence, source
from schemalint.flow.data import UNKNOWN_DATA, Arguments, Data, constant
from schemalint.flow.events import ARGUMENTS, TOOL_NAME
from schemalint.flow.frame import Frame
from schemalint.flow.merging import join_all
from schemalint.flow.syntax import parameters_in
from schemalint.flow.taint import ELEMENT, VALUE, Origin, Step, Taint, proving
from schemalint.model.parameter import variants
from schemalint.model.tool import Tool
from schemalint.python.entry import Entry
from schemalint.python.fields import record_kind
from schemalint.python.hints import classes
from schemalint.python.values import UNKNOWN, Class, Function, Instance, Partial, Site, Value, options

SOURCE_STEP = "the model chooses this value"
_SCALARS = frozenset({"integer", "number", "boolean", "null"})
_CLOSED_FORMATS = frozenset({"uuid", "uuid4", "date", "date-time", "time", "duration"})
_MAX_NESTING = 4
_MAX_NESTED_PARTS = 500


def written_function(value: Value) -> Function | None:
    """The function as its author wrote it, under wrappers and bound arguments."""
    found = None
    for _ in range(32):
        value = options(value)[0]
        if isinstance(value, Instance):
            value = value.cls.find("__call__") or UNKNOWN
        elif isinstance(value, Partial):
            value = value.function
        elif isinstance(value, Function):
            found, value = value, value.attributes.get("__wrapped__", UNKNOWN)
    return found


class ToolCall:
    def __init__(self, frame: Frame, tool: Tool, entry: Entry, function: Function) -> None:
        self._frame = frame
        self._tool = tool
        self._entry = entry
        self._function = function
        self._step = Step(None, frame.run.site, SOURCE_STEP)
        self._parts = 0

    def arguments(self) -> Arguments:
        given, passing = self._given(), self._entry.passing
        if isinstance(model := self._entry.arguments_model, Class):
            checked = records.validate_model(self._frame, model, given, self._function.node)
            given = given.but(fields={**(given.fields or {}), **(checked.fields or {})})
        name = constant(self._entry.called_as or self._tool.name)
        name = name.but(taints=(Taint("", (TOOL_NAME,), trace=self._step),))
        if passing == "keywords":
            return self._keywords(given)
        if passing == "positional":
            return Arguments(tuple((given.fields or {}).values()))
        if passing == "args":
            return Arguments(keywords={"args": given})
        if passing == "tool_use":
            return Arguments((mapping({"input": given}, UNKNOWN_DATA),))
        if passing == "model":
            return self._model(given)
        if passing == "request":
            parameters = Data((UNKNOWN,), fields={"name": name, "arguments": given})
            request = parameters.but(fields={"name": name, "arguments": given, "params": parameters})
            return Arguments(keywords={self._function.node.args.args[-1].arg: request})
        return Arguments({"mapping": (given,), "json": (UNKNOWN_DATA, given), "dispatch": (name, given)}[passing])

    def _given(self) -> Data:
        schema = self._tool.input_schema
        fields = {name: self._argument(inner, name, (name,), 0) for name, inner in self._properties([schema]).items()}
        is_open = not self._tool.is_resolved("inputSchema", "properties")
        given = mapping(fields, UNKNOWN_DATA if is_open else None)
        return given.but(taints=(Taint("", (ARGUMENTS,), trace=self._step),))

    def _forms(self, schema: Any) -> list[dict[str, Any]]:
        return [form for _, form in variants(self._tool.input_schema, schema, ())]

    def _properties(self, schemas: list[dict[str, Any]]) -> dict[str, Any]:
        found = (form.get("properties") for schema in schemas for form in self._forms(schema))
        return {name: inner for listed in found if isinstance(listed, dict) for name, inner in listed.items()}

    def _argument(self, schema: Any, parameter: str, origin: Origin, depth: int) -> Data:
        forms = self._forms(schema)
        taint = Taint(parameter, origin, self._proved(forms), trace=self._step)
        self._parts += bool(depth)
        if depth >= _MAX_NESTING or self._parts > _MAX_NESTED_PARTS or taint.marks:
            return source((taint,))
        shapes = [source((taint,))] if any(form.get("type") == "string" for form in forms) else []
        for form in forms:
            if isinstance(form.get("items"), dict):
                shapes.append(sequence((), (self._argument(form["items"], parameter, (*origin, ELEMENT), depth + 1),)))
        fields = {
            name: self._argument(inner, f"{parameter}/{name}", (*origin, VALUE, name), depth + 1)
            for name, inner in self._properties(forms[:1]).items()
        }
        if fields:
            shapes.append(mapping(fields))
        if not shapes:
            return source((taint,))
        return join_all(shapes).but(when_true={}, when_false=proving([taint], marks.HARMLESS), soft=False)

    def _proved(self, forms: list[dict[str, Any]]) -> int:
        """A union is only as harmless as the freest of its forms."""
        leaves = [form for form in forms if not any(key in form for key in ("$ref", "anyOf", "oneOf", "allOf"))]
        proved = marks.HARMLESS | marks.TEXT if leaves else 0
        for leaf in leaves:
            # A constraint may stand beside the union, as well as inside it.
            proved &= self._proved_by(leaf) | (self._proved_by(forms[0]) & marks.HARMLESS)
        return proved

    def _proved_by(self, form: dict[str, Any]) -> int:
        profile = self._tool.profile
        stated = form.get("type")
        types = {str(name).lower() for name in (stated if isinstance(stated, list) else [stated])}
        text = marks.TEXT if types <= {"string", "null"} else 0
        if profile.validates == "nothing":
            return text
        if types <= _SCALARS or (profile.validates == "schema" and ("enum" in form or "const" in form)):
            return marks.HARMLESS | marks.TEXT
        if profile.validates != "schema":
            return text
        # JSON Schema validators ignore `format`; pydantic parses the type behind it.
        if profile.generates_schema and str(form.get("format")) in _CLOSED_FORMATS:
            return marks.HARMLESS | marks.TEXT
        pattern = form.get("pattern")
        return text | (patterns.of_match(pattern, 0, "search")[0] if text and isinstance(pattern, str) else 0)

    def _annotation(self, parameter: ast.arg) -> Value | None:
        interpreter = self._frame.walker.resolver.interpreter
        return interpreter.annotation(parameter.annotation, self._function.scope) if parameter.annotation else None

    def _keywords(self, given: Data) -> Arguments:
        renamed = dict(self._entry.renamed)
        keywords = {renamed.get(str(name), str(name)): data for name, data in (given.fields or {}).items()}
        profile = self._tool.profile
        is_parsed = profile.generates_schema and profile.validates == "schema"
        for parameter, _ in parameters_in(self._function.node):
            data = keywords.get(parameter.arg)
            if data is not None and is_parsed and not _is_plain(parameter.annotation):
                annotation = self._annotation(parameter)
                keywords[parameter.arg] = records.validate(self._frame, data, annotation, None, self._function.node)
        return Arguments(keywords=keywords, more_keywords=given.but(fields={}) if given.keys else None)

    def _model(self, given: Data) -> Arguments:
        interpreter = self._frame.walker.resolver.interpreter
        for parameter, _ in reversed(parameters_in(self._function.node)):
            annotation = self._annotation(parameter) or UNKNOWN
            if any(isinstance(kind, Class) and record_kind(kind) for kind in classes(interpreter, annotation)):
                made = records.validate(self._frame, given, annotation, None, self._function.node)
                return Arguments(keywords={parameter.arg: made})
        return Arguments((given,))


def _is_plain(annotation: ast.expr | None) -> bool:
    return annotation is None or getattr(annotation, "id", "") in ("str", "int", "float", "bool")


def site_of(function: Function) -> Site:
    return Site(function.scope.module, function.node)
