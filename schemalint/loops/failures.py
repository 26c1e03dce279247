"""Whether the function behind a tool can raise."""

from __future__ import annotations

import ast
import sys
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, NamedTuple

from schemalint.loops.frames import dotted, function_of
from schemalint.loops.handlers import LOGGING, stops_tool_errors
from schemalint.python.values import External, Function, Site, Value

if TYPE_CHECKING:
    from schemalint.python.interpreter import Interpreter

_Code = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda
_FALLIBLE = (
    *("builtins.open", "builtins.eval", "builtins.exec", "builtins.int", "builtins.float", "json.load"),
    *("os.", "shutil.", "subprocess.", "socket.", "sqlite3.", "urllib.request.", "smtplib.", "zoneinfo."),
)
_HARMLESS = ("os.path.", "os.getenv", "os.environ.get", "os.getcwd", "rich.", "loguru.", "colorama.", "termcolor.")
_FALLIBLE_METHODS = ("execute", "raise_for_status", "read_text", "write_text", "iterdir", "strptime", "fromisoformat")


class Raiser(NamedTuple):
    site: Site
    is_steered: bool
    """It depends on the function's arguments, so the model can both cause the failure and avoid it."""


class Failures:
    def __init__(self, interpreter: Interpreter) -> None:
        self.interpreter = interpreter
        self._found: dict[Function, Raiser | None] = {}

    def raiser_in(self, function: Function) -> Raiser | None:
        """A `raise`, a division, or a call that does I/O or parses, which no handler in the function stops."""
        if function not in self._found:
            self._found[function] = None
            given = _made_from_arguments(function.node)
            self._found[function] = likeliest(self._raiser(node, function, given) for node in _unguarded(function.node))
        return self._found[function]

    def _raiser(self, node: ast.AST, function: Function, given: set[str]) -> Raiser | None:
        here = Site(function.scope.module, node)
        match node:
            case ast.Raise():
                return Raiser(here, bool(given))
            # `/` also joins paths.
            case ast.BinOp(_, ast.Div() | ast.FloorDiv(), ast.Name(name)) if _is_number(name, function.node):
                return Raiser(here, True)
        if not isinstance(node, ast.Call) or LOGGING.search(name := dotted(node.func)):
            return None
        callee = self._resolve(name, function)
        if inner := function_of(callee):
            found = self.raiser_in(inner)
            return found and found._replace(is_steered=found.is_steered and _uses(node, given))
        is_fallible = name.rpartition(".")[2] in _FALLIBLE_METHODS or _is_fallible(callee)
        return Raiser(here, _uses(node, given)) if is_fallible else None

    def _resolve(self, name: str, function: Function) -> Value:
        first, *attributes = name.split(".")
        if first == "self" and function.owner:
            value = self.interpreter.instance_of(function.owner)
        else:
            value = self.interpreter.lookup(first, function.scope.around_functions)
        for attribute in attributes:
            value = self.interpreter.attribute(value, attribute)
        return value


def likeliest(raisers: Iterable[Raiser | None]) -> Raiser | None:
    first = None
    for raiser in filter(None, raisers):
        if raiser.is_steered:
            return raiser
        first = first or raiser
    return first


def required_key(function: Function) -> Raiser | None:
    """Where a function that is given the arguments whole reads one that the model may have left out."""
    parameters = _parameters(function.node)
    if any(isinstance(node, ast.In | ast.NotIn) for node in ast.walk(function.node)):
        return None
    for node in _unguarded(function.node):
        match node:
            case ast.Subscript(ast.Name(name), ast.Constant(str()), ast.Load()) if name in parameters:
                return Raiser(Site(function.scope.module, node), True)
    return None


def _parameters(function: _Code) -> dict[str, ast.arg]:
    return {it.arg: it for it in ast.walk(function.args) if isinstance(it, ast.arg) and it.arg not in ("self", "cls")}


def _is_number(name: str, function: _Code) -> bool:
    """Whether it is a parameter that is annotated as a number, and never compared."""
    annotation = getattr(_parameters(function).get(name), "annotation", None)
    tests = (node for node in ast.walk(function) if isinstance(node, ast.Compare))
    return getattr(annotation, "id", "") in ("int", "float") and not any(_uses(test, {name}) for test in tests)


def _made_from_arguments(function: _Code) -> set[str]:
    """Its parameters, and the variables that are set from them."""
    names = set(_parameters(function))
    pending: list[ast.AST] = [function]
    while pending and names:
        node = pending.pop()
        target: ast.expr | None
        match node:
            case ast.Assign([target, *_], value) | ast.For(target, value) | ast.withitem(value, ast.expr() as target):
                pass
            case ast.AnnAssign(target, _, ast.expr() as value) | ast.AugAssign(target, _, value):
                pass
            case _:
                target = None
        if target and _uses(value, names):
            names.update(each.id for each in ast.walk(target) if isinstance(each, ast.Name) and each.id != "self")
        pending += reversed([each for each in ast.iter_child_nodes(node) if not isinstance(each, ast.expr)])
    return names


def _uses(node: ast.AST, names: set[str]) -> bool:
    return any(isinstance(each, ast.Name) and each.id in names for each in ast.walk(node))


def catches_all(function: Function) -> bool:
    """Whether it turns the exceptions of its work into a value."""
    return any(isinstance(node, ast.Try) and _stops(node) for node in ast.walk(function.node))


def _is_fallible(callee: Value) -> bool:
    if not isinstance(callee, External) or callee.name.startswith(_HARMLESS):
        return False
    return callee.name.startswith(_FALLIBLE) or callee.name.partition(".")[0] not in sys.stdlib_module_names


def _stops(node: ast.Try) -> bool:
    return any(map(stops_tool_errors, node.handlers))


def _stops_bad_json(handler: ast.ExceptHandler) -> bool:
    caught = ast.unparse(handler.type) if handler.type else ""
    return "JSONDecodeError" in caught and not isinstance(handler.body[-1], ast.Raise)


def _unguarded(function: _Code) -> Iterator[ast.AST]:
    pending: list[ast.AST] = [function.body] if isinstance(function, ast.Lambda) else [*function.body]
    answered: set[ast.AST] = set()
    for node in pending:
        if node not in answered:
            yield node
        if isinstance(node, ast.Try) and any(map(_stops_bad_json, node.handlers)):
            calls = (each for statement in node.body for each in ast.walk(statement) if isinstance(each, ast.Call))
            answered.update(call for call in calls if dotted(call.func).endswith(("load", "loads", ".json")))
        if not isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef) and not (
            isinstance(node, ast.Try) and _stops(node)
        ):
            pending.extend(ast.iter_child_nodes(node))
