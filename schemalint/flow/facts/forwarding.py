"""Where the arguments of a call go as a whole, as a wrapper's `**kwargs` do."""

from __future__ import annotations

import ast
from collections.abc import Collection, Iterator

from schemalint.catalog.words import words
from schemalint.flow.facts.survey import Survey
from schemalint.flow.facts.syntax import spoken_name
from schemalint.flow.summaries.events import Read
from schemalint.flow.syntax import nodes_of

_KEYED = ("get", "pop", "setdefault")


def is_forwarded(survey: Survey, function: ast.AST) -> bool:
    """Whether a wrapper on the way to the function also gives the arguments to other code, or goes through them."""
    summary = next((each for each in survey.callers if each.site.node is function), None)
    way = list(survey.stack(*survey.callers[summary])) if summary else []
    onward = {ast.unparse(call.site.node) for _, call in way}
    for wrapper, _ in way:
        keyed = {read.site.node for read in wrapper.events_of(Read) if read.key.text}
        node = wrapper.site.node
        uses = {use for use in uses_of(node, _bundles(node)) if use not in keyed and key_taken(use) is None}
        others = [use for use in uses if ast.unparse(use) not in onward]
        # The only use is the way on, also where the call is made later.
        is_deferred = len(uses) == 1 and any(spoken_name(getattr(use, "func", use)) == "partial" for use in uses)
        if others and not is_deferred:
            return True
    return False


def _bundles(function: ast.AST) -> set[str]:
    """The parameters that hold any number of arguments: the starred ones, and those that it spreads."""
    signature = getattr(function, "args", None)
    if not isinstance(signature, ast.arguments):
        return set()
    spread = {
        getattr(node.value, "id", "")
        for node in nodes_of(function)
        if isinstance(node, ast.keyword) and node.arg is None
    }
    starred = {each.arg for each in (signature.vararg, signature.kwarg) if each}
    return starred | (spread & {each.arg for each in (*signature.args, *signature.kwonlyargs)})


def uses_of(code: ast.AST, names: Collection[str]) -> Iterator[ast.AST]:
    """The expressions and statements that use one of these variables, other than to log or test it."""
    pending = [(code, code)]
    for node, user in pending:
        if isinstance(node, ast.Name) and node.id in names and isinstance(node.ctx, ast.Load):
            if not isinstance(user, ast.If | ast.Compare | ast.UnaryOp):
                yield user
        elif not _only_looks(node):
            is_part = isinstance(node, ast.Starred | ast.keyword | ast.Attribute)
            pending += [(child, user if is_part else node) for child in ast.iter_child_nodes(node)]


def _only_looks(node: ast.AST) -> bool:
    return isinstance(node, ast.Expr) and spoken_name(getattr(node.value, "func", node)) in words("code.onlookers")


def key_taken(use: ast.AST) -> str | None:
    """The one written key that a use is about."""
    match use:
        case ast.Subscript(_, ast.Constant(key)):
            return str(key)
        case ast.Call(ast.Attribute(ast.Name(), how), [ast.Constant(key), *_]) if how in _KEYED:
            return str(key)
    return None
