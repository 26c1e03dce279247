"""The effect of a block of statements."""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterable
from functools import partial
from typing import TYPE_CHECKING, Any

from schemalint.python import operators
from schemalint.python.attributes import call_method
from schemalint.python.branches import Exit, RestOfRound
from schemalint.python.changes import roots
from schemalint.python.definitions import run_class, run_function, run_type_alias
from schemalint.python.expressions import apply_operator
from schemalint.python.imports import run_import
from schemalint.python.scope import Scope
from schemalint.python.targets import assign, delete
from schemalint.python.values import (
    NONE,
    UNKNOWN,
    Const,
    Dict,
    Instance,
    Modelled,
    Seq,
    Site,
    Value,
    key_of,
    one_of,
    options,
)

if TYPE_CHECKING:
    from schemalint.python.interpreter import Interpreter


def execute(interpreter: Interpreter, block: Iterable[ast.stmt], scope: Scope, *, is_rest: bool = False) -> Exit:
    for statement in (statements := iter(block)):
        # By name, because the nodes of newer syntax have no class in an older `ast`.
        run = _RUNNERS.get(type(statement).__name__)
        if run and (ended := run(interpreter, statement, scope)):
            if ended != "may continue":
                return ended
            if not is_rest:
                rest = partial(execute, interpreter, statements, scope, is_rest=True)
                return interpreter.undo_log.fork([rest, lambda: "continue"], scope.names, RestOfRound)
    return None


def _expression(interpreter: Interpreter, node: ast.Expr, scope: Scope) -> None:
    interpreter.evaluate(node.value, scope)


def _assign(interpreter: Interpreter, node: ast.Assign, scope: Scope) -> None:
    value = interpreter.evaluate(node.value, scope)
    for target in node.targets:
        assign(interpreter, target, value, scope)


def _annotated(interpreter: Interpreter, node: ast.AnnAssign, scope: Scope) -> None:
    if isinstance(node.target, ast.Name):
        scope.annotations[node.target.id] = node
    if node.value:
        assign(interpreter, node.target, interpreter.evaluate(node.value, scope), scope)


def _augmented(interpreter: Interpreter, node: ast.AugAssign, scope: Scope) -> None:
    current, operand = interpreter.evaluate(node.target, scope), interpreter.evaluate(node.value, scope)
    if isinstance(current, Dict) and isinstance(node.op, ast.BitOr):
        interpreter.update(current, operand)
        return
    result = interpreter.budget.admit(apply_operator(node.op, current, operand))
    if isinstance(current, Seq) and isinstance(result, Seq) and current.kind is list:
        for item in result.items[len(current.items) :]:
            interpreter.undo_log.note_addition(current, key_of(item))
        current.items, current.complete, current.uncertain = result.items, result.complete, result.uncertain
    else:
        assign(interpreter, node.target, result, scope)


def _return(interpreter: Interpreter, node: ast.Return, scope: Scope) -> Exit:
    scope.returned.append(interpreter.evaluate(node.value, scope) if node.value else NONE)
    return "return"


def _if(interpreter: Interpreter, node: ast.If, scope: Scope) -> Exit:
    if _is_main_guard(node.test):
        interpreter.scripts.append((node.body, scope))
        return execute(interpreter, node.orelse, scope)
    if "TYPE_CHECKING" in (getattr(node.test, "id", None), getattr(node.test, "attr", None)):
        return _for_type_checkers(interpreter, node, scope)
    arms: list[list[ast.stmt]] = []
    rest: list[ast.stmt] = [node]
    while len(rest) == 1 and isinstance(branch := rest[0], ast.If):
        verdict = operators.truth(interpreter.evaluate(branch.test, scope))
        if verdict:
            rest = branch.body
            break
        if verdict is None:
            arms.append(branch.body)
        rest = branch.orelse
    return _any_of(interpreter, [*arms, rest], scope)


def _is_main_guard(test: ast.expr) -> bool:
    match test:
        case ast.Compare(ast.Name("__name__"), [ast.Eq()], [ast.Constant("__main__")]):
            return True
    return False


def _for_type_checkers(interpreter: Interpreter, node: ast.If, scope: Scope) -> Exit:
    for statement in node.body:
        if isinstance(statement, (ast.Import, ast.ImportFrom)):
            run_import(interpreter, statement, scope, lazy=True)
        elif not node.orelse:
            execute(interpreter, [statement], scope)
    return execute(interpreter, node.orelse, scope)


def _any_of(interpreter: Interpreter, blocks: list[list[ast.stmt]], scope: Scope) -> Exit:
    if len(blocks) == 1:
        return execute(interpreter, blocks[0], scope)
    interpreter.budget.note_undecided()
    return interpreter.undo_log.fork([partial(execute, interpreter, block, scope) for block in blocks], scope.names)


def _match(interpreter: Interpreter, node: ast.Match, scope: Scope) -> Exit:
    subject = interpreter.evaluate(node.subject, scope)
    arms: list[list[ast.stmt]] = []
    for case in node.cases:
        verdict = _matches(interpreter, case.pattern, subject, scope)
        if verdict is not False:
            arms.append(case.body)
        if verdict and not case.guard:
            return _any_of(interpreter, arms, scope)
    return _any_of(interpreter, [*arms, []], scope)


def _matches(interpreter: Interpreter, pattern: ast.pattern, subject: Value, scope: Scope) -> bool | None:
    match pattern:
        case ast.MatchValue(value):
            return operators.equal(subject, interpreter.evaluate(value, scope))
        case ast.MatchSingleton(constant):
            return operators.equal(subject, Const(constant))
        case ast.MatchOr(patterns):
            verdicts = {_matches(interpreter, inner, subject, scope) for inner in patterns}
            return True if True in verdicts else None if None in verdicts else False
        case ast.MatchAs(None, name):
            if name:
                interpreter.bind(name, subject, scope)
            return True
    for inner in ast.walk(pattern):
        if captured := getattr(inner, "name", None):
            interpreter.bind(captured, UNKNOWN, scope)
    return None


def _for(interpreter: Interpreter, node: ast.For | ast.AsyncFor, scope: Scope) -> Exit:
    source = interpreter.evaluate(node.iter, scope)
    items, complete = interpreter.iterate(source)
    uncertain = operators.uncertain_keys(source)
    start = interpreter.budget.steps
    for item in items:
        if interpreter.budget.is_counting(item, start):
            complete = False
            break
        assign(interpreter, node.target, item, scope)
        may_be_absent = bool(uncertain) and key_of(item) in uncertain
        ended = _any_of(interpreter, [node.body, []] if may_be_absent else [node.body], scope)
        if ended == "break":
            return None
        if ended in ("return", "raise"):
            return ended
    if not complete:
        assign(interpreter, node.target, UNKNOWN, scope)
        _repeat(interpreter, node.body, scope)
        if not items:
            interpreter.changes.skip_loop(node, roots(node.iter), scope, source)
    return execute(interpreter, node.orelse, scope)


def _while(interpreter: Interpreter, node: ast.While, scope: Scope) -> None:
    if operators.truth(interpreter.evaluate(node.test, scope)) is not False:
        tested = [each.id for each in ast.walk(node.test) if isinstance(each, ast.Name)]
        interpreter.changes.skip_loop(node, tested, scope)
        _repeat(interpreter, node.body, scope)


def _repeat(interpreter: Interpreter, body: list[ast.stmt], scope: Scope) -> None:
    """One round stands for any number, so a constant that it changes could be anything afterwards."""
    before = dict(scope.names)
    _any_of(interpreter, [body, []], scope)
    for name, value in before.items():
        if isinstance(value, Const) and scope.names.get(name, value) is not value:
            interpreter.bind(name, one_of([scope.names[name], UNKNOWN]), scope)


def _with(interpreter: Interpreter, node: ast.With | ast.AsyncWith, scope: Scope) -> Exit:
    enter = "__enter__" if isinstance(node, ast.With) else "__aenter__"
    modelled: list[Modelled] = []
    for item in node.items:
        entered: list[Value] = []
        for manager in options(interpreter.evaluate(item.context_expr, scope)):
            if isinstance(manager, Modelled):
                manager.set_entered(True)
                modelled.append(manager)
            if isinstance(manager, Instance) and manager.cls.find(enter):
                entered.append(call_method(interpreter, manager, enter, [], Site(scope.module, node)))
            else:
                # A generator's items are what its context manager yields.
                entered += manager.items if isinstance(manager, Seq) else [manager]
        if item.optional_vars:
            assign(interpreter, item.optional_vars, one_of(entered), scope)
    try:
        return execute(interpreter, node.body, scope)
    finally:
        for manager in modelled:
            manager.set_entered(False)


def _try(interpreter: Interpreter, node: ast.Try, scope: Scope) -> Exit:
    """Handlers run only after a certain `raise`: an optional import is taken to succeed."""
    ended = execute(interpreter, node.body, scope)
    if ended == "raise" and node.handlers:
        ended = _any_of(interpreter, [handler.body for handler in node.handlers], scope)
    elif ended in (None, "may continue"):
        ended = execute(interpreter, node.orelse, scope) or ended
    return execute(interpreter, node.finalbody, scope) or ended


def _outer_names(interpreter: Interpreter, node: ast.Global | ast.Nonlocal, scope: Scope) -> None:
    for name in node.names:
        scope.outer_names[name] = scope.module.scope if isinstance(node, ast.Global) else scope.holder(name) or scope


def _delete(interpreter: Interpreter, node: ast.Delete, scope: Scope) -> None:
    for target in node.targets:
        delete(interpreter, target, scope)


_RUNNERS: dict[str, Callable[[Interpreter, Any, Scope], Exit]] = {
    "Expr": _expression,
    "Assign": _assign,
    "AnnAssign": _annotated,
    "AugAssign": _augmented,
    "Return": _return,
    "If": _if,
    "Match": _match,
    "For": _for,
    "AsyncFor": _for,
    "While": _while,
    "With": _with,
    "AsyncWith": _with,
    "Try": _try,
    "TryStar": _try,
    "Global": _outer_names,
    "Nonlocal": _outer_names,
    "Delete": _delete,
    "Import": run_import,
    "ImportFrom": run_import,
    "FunctionDef": run_function,
    "AsyncFunctionDef": run_function,
    "ClassDef": run_class,
    "TypeAlias": run_type_alias,
    "Raise": lambda *_: "raise",
    "Break": lambda *_: "break",
    "Continue": lambda *_: "continue",
}
