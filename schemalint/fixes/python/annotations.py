"""Fixes to the type of a function's parameter or a model's field."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from typing import NamedTuple

from schemalint.fixes.changes import Retype
from schemalint.fixes.python.imports import imported_as, reference
from schemalint.fixes.python.source import PythonFile, defaults_of, keyword, last_name
from schemalint.fixes.text import Refusal, Rewrite, Splice, Step, insert
from schemalint.model.span import Place

_PYTHON_TYPES = {
    "string": "str",
    "integer": "int",
    "number": "float",
    "boolean": "bool",
    "array": "list",
    "object": "dict",
}
_WRAPPERS = {"Annotated", "Required", "NotRequired"}
_HOLDERS = {"Optional", "Union", "list", "List", "Sequence", "set", "Set"}


class Declaration(NamedTuple):
    node: ast.arg | ast.AnnAssign
    assigned: ast.expr | None
    """What follows the `=`."""

    @property
    def default(self) -> ast.expr | None:
        if not (isinstance(self.assigned, ast.Call) and last_name(self.assigned) == "Field"):
            return self.assigned
        given = keyword(self.assigned, "default")
        return given.value if given else next(iter(self.assigned.args), None)


def declaration_at(file: PythonFile, place: Place) -> Declaration:
    if place.kind == "field":
        field = file.find(place.span, ast.AnnAssign)
        return Declaration(field, field.value)
    parameter = file.find(place.span, ast.arg)
    return Declaration(parameter, defaults_of(file.function_of(parameter)).get(parameter))


def add_literal(file: PythonFile, declaration: Declaration, values: tuple[str, ...]) -> Iterator[Step]:
    default = declaration.default
    if isinstance(default, ast.Constant) and default.value not in (*values, None, ...):
        raise Refusal
    name, imports = reference(file, "typing.Literal")
    literal = f"{name}[{', '.join(map(file.string, values))}]"
    yield from imports
    annotation = declaration.node.annotation
    # `x: str = None` would otherwise become an enum that rejects its own default.
    is_optional = isinstance(default, ast.Constant) and default.value is None
    if annotation is None:
        yield _annotate(file, declaration, _optional(file, literal) if is_optional else literal)
        return
    strings = [leaf for leaf in _leaves(annotation) if _is_str(leaf)]
    if len(strings) != 1 or _has_text_constraints(declaration) or "{}" in literal:
        raise Refusal
    if is_optional and strings[0] is _core(annotation):
        literal = _optional(file, literal)
    yield Rewrite(*file.extent(strings[0]), Retype(literal))


def make_optional(file: PythonFile, declaration: Declaration) -> Iterator[Step]:
    if declaration.node.annotation is None:
        raise Refusal
    yield Rewrite(*file.extent(_core(declaration.node.annotation)), Retype(_optional(file, "{}")))


def add_type(file: PythonFile, declaration: Declaration, json_type: str) -> Iterator[Step]:
    # A written `Any` is the author's choice.
    if json_type not in _PYTHON_TYPES or declaration.node.annotation is not None:
        raise Refusal
    yield _annotate(file, declaration, _PYTHON_TYPES[json_type])


def _annotate(file: PythonFile, declaration: Declaration, annotation: str) -> Splice:
    end = file.extent(declaration.node)[1]
    if declaration.assigned is not None and file.text[end] == "=" and not file.text[end + 1].isspace():
        return Splice(end, end + 1, f": {annotation} = ")
    return insert(end, f": {annotation}")


def _optional(file: PythonFile, code: str) -> str:
    optional = imported_as(file, "typing.Optional")
    return f"{optional}[{code}]" if optional and f"{optional}[" in file.text else f"{code} | None"


def _is_str(node: ast.expr) -> bool:
    return last_name(node) == "str" or (isinstance(node, ast.Constant) and node.value == "str")


def subscripts(node: ast.Subscript) -> list[ast.expr]:
    return node.slice.elts if isinstance(node.slice, ast.Tuple) else [node.slice]


def _core(annotation: ast.expr) -> ast.expr:
    while isinstance(annotation, ast.Subscript) and last_name(annotation) in _WRAPPERS:
        annotation = subscripts(annotation)[0]
    return annotation


def _leaves(annotation: ast.expr) -> Iterator[ast.expr]:
    """The types that a value, or each item of it, may have."""
    match _core(annotation):
        case ast.BinOp(left, ast.BitOr(), right):
            yield from (*_leaves(left), *_leaves(right))
        case ast.Subscript() as holder if last_name(holder) in _HOLDERS:
            for inner in subscripts(holder):
                yield from _leaves(inner)
        case leaf:
            yield leaf


def _has_text_constraints(declaration: Declaration) -> bool:
    """Pydantic refuses `strict` on a `Literal`."""
    roots = filter(None, (declaration.node.annotation, declaration.assigned))
    return any(isinstance(node, ast.keyword) and node.arg == "strict" for root in roots for node in ast.walk(root))
