"""Questions about a syntax tree that need no values."""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterator
from functools import wraps
from typing import TypeVar

from schemalint.flow.data import FunctionNode

Definition = ast.FunctionDef | ast.AsyncFunctionDef

Node = TypeVar("Node", bound=ast.AST)
Answer = TypeVar("Answer")


def kept_on_node(question: Callable[[Node], Answer]) -> Callable[[Node], Answer]:
    """A cache that is released with the tree."""
    attribute = f"_{question.__name__}"

    @wraps(question)
    def answer(node: Node) -> Answer:
        found: Answer | None = node.__dict__.get(attribute)
        if found is None:
            found = node.__dict__[attribute] = question(node)
        return found

    return answer


@kept_on_node
def names_in(node: ast.AST) -> tuple[str, ...]:
    return tuple(dict.fromkeys(inner.id for inner in ast.walk(node) if type(inner) is ast.Name))


@kept_on_node
def size_of(node: FunctionNode) -> int:
    """How many statements it has."""
    return 1 if isinstance(node, ast.Lambda) else sum(1 for _ in statements_in(node.body))


def statements_in(block: list[ast.stmt]) -> Iterator[ast.stmt]:
    """In order and at any depth, but not inside the functions and classes that they define."""
    pending = block[::-1]
    while pending:
        statement = pending.pop()
        yield statement
        if isinstance(statement, Definition | ast.ClassDef):
            continue
        if isinstance(statement, ast.Match):
            pending += [inner for case in statement.cases for inner in case.body][::-1]
        elif hasattr(statement, "body"):
            handlers = [inner for handler in getattr(statement, "handlers", ()) for inner in handler.body]
            later = [*getattr(statement, "orelse", ()), *getattr(statement, "finalbody", ())]
            pending += [*statement.body, *handlers, *later][::-1]


def assignments_in(block: list[ast.stmt]) -> Iterator[tuple[ast.expr, ast.expr | None, ast.expr | None]]:
    """Each target with its value and its annotation. The value is None where it is not written out."""
    for statement in statements_in(block):
        if isinstance(statement, ast.Assign):
            for target in statement.targets:
                if isinstance(target, ast.Tuple | ast.List):
                    yield from ((inner, None, None) for inner in target.elts)
                else:
                    yield target, statement.value, None
        elif isinstance(statement, ast.AnnAssign):
            yield statement.target, statement.value, statement.annotation
        elif isinstance(statement, ast.AugAssign):
            yield statement.target, None, None
        elif isinstance(statement, ast.With | ast.AsyncWith):
            yield from ((item.optional_vars, item.context_expr, None) for item in statement.items if item.optional_vars)


def root_name(node: ast.expr) -> str | None:
    """The variable that `a.b[c].d()` starts from."""
    while isinstance(node, ast.Attribute | ast.Subscript | ast.Call):
        node = node.func if isinstance(node, ast.Call) else node.value
    return node.id if isinstance(node, ast.Name) else None


def last_name(node: ast.AST) -> str:
    """`c` for `a.b.c` and for `a.b.c()`."""
    if isinstance(node, ast.Call):
        node = node.func
    return node.id if isinstance(node, ast.Name) else node.attr if isinstance(node, ast.Attribute) else ""


@kept_on_node
def parameters_in(node: FunctionNode) -> list[tuple[ast.arg, ast.expr | None]]:
    """The named parameters in order, each with its default."""
    signature = node.args
    positional = signature.posonlyargs + signature.args
    defaults = [None] * (len(positional) - len(signature.defaults)) + signature.defaults
    return list(zip(positional + signature.kwonlyargs, defaults + signature.kw_defaults, strict=True))


@kept_on_node
def is_stub(node: FunctionNode) -> bool:
    """Whether it only announces a method that others implement."""
    if isinstance(node, ast.Lambda) or len(node.body) > 3:
        return False
    for statement in node.body:
        match statement:
            case ast.Pass() | ast.Expr(ast.Constant()):
                continue
            case ast.Raise(raised) if raised and last_name(raised) == "NotImplementedError":
                continue
        return False
    return True
