"""The SQL statement that a call runs, with a placeholder for each value that was spliced into it."""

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
from schemalint.fixes.text import Refusal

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
# Outside quotes, a value with such a name is a piece of the statement, as in `ON a.id = {column}`.
_SYNTAX_NAME = re.compile(r"(?:\b|_)(?:col|column|field|expr|expression|clause|condition|sql|subquery)['\])]*$")


class Value(NamedTuple):
    name: str
    code: str
    piece: Piece


class Statement:
    def __init__(self, file: PythonFile, call: ast.Call, style: str) -> None:
        self.variables = Variables(file, file.function_of(call))
        self.existing = call.args[1:]
        """The parameters that the call passes already."""
        self.assignments: list[Assignment] = []
        """Those that build the statement, one for each piece of the template."""
        self.fresh: list[int] = [0]
        """The pieces that start a statement. There are several where branches build their own."""
        expressions = self._trace(_inside_text(call.args[0]))
        self.template = Template(file, [_inside_text(expression) for expression in expressions])
        is_wrapped = any(_inside_text(node) is not node for node in (call.args[0], *expressions))
        self.style = "sqlalchemy" if is_wrapped else style
        if self.style not in _PLACEHOLDERS:
            raise Refusal
        self.placeholder = _PLACEHOLDERS[self.style]
        self.values: list[Value | None] = []
        """Each new parameter, with None for each that the statement has already."""
        self.edits = self._bind()
        if not any(self.values):
            raise Refusal

    def _trace(self, argument: ast.expr) -> list[ast.expr]:
        if not isinstance(argument, ast.Name):
            return [argument]
        if not all(map(self.variables.is_logged, self.variables.other_uses(argument))):
            raise Refusal
        alternatives = self.variables.alternatives(argument)
        self.fresh += itertools.accumulate(map(len, alternatives[:-1]))
        self.assignments = [statement for assignments in alternatives for statement, _ in assignments]
        return [value for assignments in alternatives for _, value in assignments]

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
                self.values.append(Value(name, self._code(slot, holes), piece))
                edits |= dict.fromkeys(range(slot.start, slot.end), "")
                edits[slot.start] = self.placeholder.format(name=name, number=len(self.existing) + len(self.values))
        return edits

    def _code(self, slot: Slot, holes: list[Hole]) -> str:
        if slot.kind == "other" or any(self.variables.is_escaped(hole.node) for hole in holes):
            raise Refusal
        if slot.kind == "quoted":
            return self._quoted_code(slot, holes)
        if _SYNTAX_NAME.search(holes[0].source):
            raise Refusal
        match holes[0].node:
            # `str(n)` was only there for the concatenation.
            case ast.Call(ast.Name("str"), [node]) | node if self.variables.is_one_value(node):
                code = self.template.expression([Hole(node)])
                # MySQL's drivers would write text as `LIMIT '5'`, which it refuses.
                return f"int({code})" if slot.kind == "count" and self.variables.is_text(node) else code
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
        code = self.template.expression(parts)
        match parts:
            # The quotes made text of it. Only asyncpg wants each value in its column's own type.
            case [Hole(node, "" | "s" | "d")] if self.style != "dollar" and self.variables.needs_str(node):
                return f"str({code})"
        return code

    def _name(self, hole: Hole) -> str:
        words = [node.value for node in ast.walk(hole.node) if isinstance(node, ast.Constant)]
        words += [node.id for node in ast.walk(hole.node) if isinstance(node, ast.Name)][-1:]
        words = [hole.node.attr] if isinstance(hole.node, ast.Attribute) else words
        base = next((word for word in words if isinstance(word, str) and word.isidentifier()), "value")
        taken = {*re.findall(r":(\w+)", self.template.text), *(value.name for value in self.values if value)}
        return f"{base}_{len(self.values) + 1}" if base in taken else base


def _inside_text(node: ast.expr) -> ast.expr:
    """Looks through SQLAlchemy's `text(...)`."""
    return node.args[0] if isinstance(node, ast.Call) and last_name(node) == "text" and len(node.args) == 1 else node
