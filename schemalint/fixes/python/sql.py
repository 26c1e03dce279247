"""Passes the values that are spliced into an SQL statement as bound parameters."""

from __future__ import annotations

import ast
import itertools
import re
from collections.abc import Iterator
from typing import NamedTuple

from schemalint.fixes.python.source import PythonFile, last_name
from schemalint.fixes.python.sql_text import Slot, slots
from schemalint.fixes.python.templates import Hole, Piece, Template
from schemalint.fixes.python.variables import Assignment, Variables
from schemalint.fixes.text import Refusal, Step, insert
from schemalint.model.intents import BindSql

_PLACEHOLDERS = {
    "qmark": "?",
    "format": "%s",
    "pyformat": "%s",
    "numeric": ":{number}",
    "dollar": "${number}",
    "named": ":{name}",
    "sqlalchemy": ":{name}",
}
# PyMySQL needs the percent signs of such a format doubled, and MySQL's own connector would keep them doubled.
_MYSQL_DATE_FORMAT = re.compile(r"(?i)\b(?:date_format|time_format|str_to_date|from_unixtime)\b")
_NO_PARAMETERS = {"executescript", "executemany"}


class _Value(NamedTuple):
    name: str
    code: str
    piece: Piece


def bind_sql(file: PythonFile, intent: BindSql) -> Iterator[Step]:
    call = file.find(intent.call, ast.Call)
    if intent.paramstyle not in _PLACEHOLDERS or not call.args or last_name(call) in _NO_PARAMETERS:
        raise Refusal
    if any(isinstance(argument, ast.Starred) for argument in call.args) or _has_parameter_keyword(call):
        raise Refusal
    return _Binder(file, call, intent.paramstyle).steps()


def _has_parameter_keyword(call: ast.Call) -> bool:
    return any(given.arg in (None, "params", "parameters", "vars", "args") for given in call.keywords)


class _Binder:
    def __init__(self, file: PythonFile, call: ast.Call, style: str) -> None:
        self.file = file
        self.call = call
        self.variables = Variables(file, file.function_of(call))
        self.is_pandas = last_name(call).startswith("read_sql")
        self.existing = call.args[2:] if self.is_pandas else call.args[1:]
        self.statements: list[Assignment] = []
        self.fresh: list[int] = [0]
        """The pieces that start a statement. There are several where branches build their own."""
        expressions = self._trace(_inside_text(call.args[0]))
        self.template = Template(file, [_inside_text(expression) for expression in expressions])
        is_wrapped = any(_inside_text(node) is not node for node in (call.args[0], *expressions))
        self.style = "sqlalchemy" if is_wrapped else style
        self.placeholder = _PLACEHOLDERS[self.style]
        self.values: list[_Value | None] = []
        """Each new parameter, with None for each that the statement has already."""

    def _trace(self, argument: ast.expr) -> list[ast.expr]:
        if not isinstance(argument, ast.Name):
            return [argument]
        if not all(map(self.variables.is_logged, self.variables.other_uses(argument))):
            raise Refusal
        alternatives = self.variables.alternatives(argument)
        self.fresh += itertools.accumulate(map(len, alternatives[:-1]))
        self.statements = [statement for assignments in alternatives for statement, _ in assignments]
        return [value for assignments in alternatives for _, value in assignments]

    def steps(self) -> Iterator[Step]:
        yield from self.template.edited(self._bind())
        if not any(self.values):
            raise Refusal
        holes = self.template.holes.values()
        is_stable = all(self.variables.is_stable(hole.node, at, self.call) for at in self.statements for hole in holes)
        if self.statements and self.existing and isinstance(self.existing[0], ast.Name):
            yield from self._join(self.existing[0])
        elif is_stable and len(self.statements) < 2:
            yield from self._pass_values()
        else:
            yield from self._collect()

    def _slots(self) -> Iterator[Slot]:
        text = self.template.text
        starts = [self.template.pieces[index].indices.start for index in self.fresh]
        for start, end in itertools.pairwise([*starts, len(text)]):
            yield from (Slot(start + slot.start, start + slot.end, slot.kind) for slot in slots(text[start:end]))

    def _bind(self) -> dict[int, str]:
        text, edits = self.template.text, {}
        if self.placeholder == "%s" and not self.existing:
            # Once it is given parameters, the driver reads every percent sign.
            edits = {index: "%%" for index, character in enumerate(text) if character == "%"}
            if edits and _MYSQL_DATE_FORMAT.search(text):
                raise Refusal
        for slot in self._slots():
            holes = [hole for index, hole in self.template.holes.items() if slot.start <= index < slot.end]
            if self.existing and text[slot.start : slot.end] == self.placeholder:
                self.values.append(None)
            elif slot.kind == "placeholder" and self.existing and self.style != "dollar":
                raise Refusal
            elif not all(self.variables.is_fixed(hole.node) for hole in holes):
                # `:name::int` is no longer read as a parameter.
                if ":" in self.placeholder and text.startswith(":", slot.end):
                    raise Refusal
                name = self._name(holes[0])
                piece = self.template.piece_of(slot.start, slot.end - 1)
                self.values.append(_Value(name, self._code(slot, holes), piece))
                edits |= dict.fromkeys(range(slot.start, slot.end), "")
                edits[slot.start] = self.placeholder.format(name=name, number=len(self.existing) + len(self.values))
        return edits

    def _code(self, slot: Slot, holes: list[Hole]) -> str:
        if slot.kind == "other" or any(self.variables.is_escaped(hole.node) for hole in holes):
            raise Refusal
        if slot.kind == "quoted":
            return self._quoted_code(slot, holes)
        match holes[0].node:
            # `str(n)` was only there for the concatenation.
            case ast.Call(ast.Name("str"), [node]) | node if self.variables.is_one_value(node):
                return self.template.expression([Hole(node)])
        raise Refusal

    def _quoted_code(self, slot: Slot, holes: list[Hole]) -> str:
        # `'{"', '".join(names)}'` is a whole list of literals.
        if any(self.variables.holds_text(hole.node, "'") for hole in holes):
            raise Refusal
        doubled = ("'", "%") if self.placeholder == "%s" and self.existing else ("'",)
        parts: list[str | Hole] = []
        indices = iter(range(slot.start + 1, slot.end - 1))
        for index in indices:
            parts.append(self.template.part(index))
            if parts[-1] in doubled:
                next(indices, None)
        return self.template.expression(parts)

    def _name(self, hole: Hole) -> str:
        words = [node.value for node in ast.walk(hole.node) if isinstance(node, ast.Constant)]
        words += [node.id for node in ast.walk(hole.node) if isinstance(node, ast.Name)][-1:]
        words = [hole.node.attr] if isinstance(hole.node, ast.Attribute) else words
        base = next((word for word in words if isinstance(word, str) and word.isidentifier()), "value")
        taken = {*re.findall(r":(\w+)", self.template.text), *(value.name for value in self.values if value)}
        return f"{base}_{len(self.values) + 1}" if base in taken else base

    def _pass_values(self) -> Iterator[Step]:
        new = [value for value in self.values if value]
        if self.style == "dollar":
            yield from self._add_arguments([value.code for value in new])
        elif not self.existing:
            codes = [value.code for value in new]
            yield from self._add_parameters(self._display(new) if self._is_named else _tuple(codes))
        elif self._is_named and isinstance(display := self.existing[0], ast.Dict):
            start, end = self.file.extent(display)
            yield from self.file.brackets(start, end - 1, display.values).append(list(map(self._entry, new)))
        else:
            yield self._merged(self.existing[0])

    @property
    def _is_named(self) -> bool:
        return "{name}" in self.placeholder

    def _entry(self, value: _Value) -> str:
        return f"{self.file.string(value.name)}: {value.code}"

    def _display(self, values: list[_Value]) -> str:
        if self._is_named:
            return f"{{{', '.join(map(self._entry, values))}}}"
        return f"[{', '.join(value.code for value in values)}]"

    def _merged(self, display: ast.expr) -> Step:
        """The new values among those of a tuple or list that is passed already."""
        if not isinstance(display, ast.Tuple | ast.List) or self.values.count(None) != len(display.elts):
            raise Refusal
        if "{" in self.placeholder or re.search("[#*]", self.file.source(display)):
            raise Refusal
        old = map(self.file.source, display.elts)
        codes = [value.code if value else next(old) for value in self.values]
        return self.file.replace(display, _tuple(codes) if isinstance(display, ast.Tuple) else f"[{', '.join(codes)}]")

    def _collect(self) -> Iterator[Step]:
        """A statement that is built in steps gets parameters that grow with it."""
        if "{number}" in self.placeholder or self.existing:
            raise Refusal
        name = self.variables.unused_name("params", "sql_params")
        for index, statement in enumerate(self.statements):
            values = self._values_of(index)
            is_fresh = index in self.fresh
            yield self._after(
                statement, [f"{name} = {self._display(values)}"] if is_fresh else self._growth(name, values)
            )
        yield from self._add_parameters(name)

    def _join(self, parameters: ast.Name) -> Iterator[Step]:
        """Add to the list that the code keeps already, where it is in step with the statement's placeholders."""
        if "{" in self.placeholder or len(self.fresh) > 1:
            raise Refusal
        additions = self.variables.list_additions(parameters)
        for index, statement in enumerate(self.statements):
            if values := self._values_of(index):
                first, last = (self._position(value) for value in (values[0], values[-1]))
                added = [count for line, count in additions if line < statement.lineno]
                if not added or sum(added) != self.values[:first].count(None) or None in self.values[first:last]:
                    raise Refusal
                yield self._after(statement, self._growth(parameters.id, values))

    def _position(self, value: _Value) -> int:
        return next(index for index, other in enumerate(self.values) if other is value)

    def _values_of(self, piece: int) -> list[_Value]:
        return [value for value in self.values if value and value.piece is self.template.pieces[piece]]

    def _after(self, statement: Assignment, lines: list[str]) -> Step:
        start, end = self.file.extent(statement)
        if not self.file.starts_line(start) or self.file.text[end : self.file.line_end(end)].strip()[:1] == ";":
            raise Refusal
        margin = self.file.newline + self.file.indent_at(start)
        return insert(self.file.line_end(end), "".join(margin + line for line in lines))

    def _growth(self, name: str, values: list[_Value]) -> list[str]:
        if self._is_named:
            return [f"{name}[{self.file.string(value.name)}] = {value.code}" for value in values]
        if len(values) > 1:
            return [f"{name} += {self._display(values)}"]
        return [f"{name}.append({value.code})" for value in values]

    def _add_parameters(self, code: str) -> Iterator[Step]:
        if self.is_pandas:
            yield from self.file.arguments(self.call)[0].append([f"params={code}"])
        else:
            yield from self._add_arguments([code])

    def _add_arguments(self, codes: list[str]) -> Iterator[Step]:
        brackets, _ = self.file.arguments(self.call)
        if self.call.keywords:
            yield brackets.precede(len(self.call.args), ", ".join(codes))
        else:
            yield from brackets.append(codes)


def _inside_text(node: ast.expr) -> ast.expr:
    """Looks through SQLAlchemy's `text(...)`."""
    return node.args[0] if isinstance(node, ast.Call) and last_name(node) == "text" and len(node.args) == 1 else node


def _tuple(codes: list[str]) -> str:
    return f"({', '.join(codes)}{',' * (len(codes) == 1)})"
