"""Rewrites a `return` statement as a `raise`."""

from __future__ import annotations

from collections.abc import Iterator

import libcst as cst

from schemalint.fixes.changes import RaiseInstead


def raise_instead(module: cst.Module, change: RaiseInstead) -> cst.Module:
    """The module holds the one statement."""
    statement = cst.ensure_type(cst.ensure_type(module.body[0], cst.SimpleStatementLine).body[0], cst.Return)
    words = next(node for node in _expressions(statement) if module.code_for_node(_bare(node)) == change.words)
    argument = _bare(words)
    before: cst.BaseParenthesizableWhitespace = cst.SimpleWhitespace("")
    after = before
    if words is statement.value and words.lpar:
        before, after = words.lpar[0].whitespace_after, words.rpar[-1].whitespace_before
    elif change.words_margin is not None:
        inner = change.margin + ("\t" if "\t" in change.margin else "    ")
        before, after = _line_break(inner), _line_break(change.margin)
        argument = cst.ensure_type(argument.visit(_Reindenter(change.words_margin, inner)), type(argument))
    error = cst.Call(
        cst.parse_expression(change.error),
        [cst.Arg(argument, whitespace_after_arg=after)],
        whitespace_before_args=before,
    )
    raising = cst.Raise(error, cst.From(cst.Name(change.cause)) if change.cause else None)
    return cst.ensure_type(module.deep_replace(statement, raising), cst.Module)


class _Reindenter(cst.CSTTransformer):
    """Moves the continuation lines of an expression, but not those inside its strings."""

    def __init__(self, old: str, new: str) -> None:
        self._old = old
        self._new = new

    def visit_FormattedString(self, node: cst.FormattedString) -> bool:
        return False

    def leave_ParenthesizedWhitespace(
        self, _: cst.ParenthesizedWhitespace, updated_node: cst.ParenthesizedWhitespace
    ) -> cst.ParenthesizedWhitespace:
        return updated_node.with_changes(last_line=self._moved(updated_node.last_line))

    def leave_EmptyLine(self, _: cst.EmptyLine, updated_node: cst.EmptyLine) -> cst.EmptyLine:
        if updated_node.comment is None:
            return updated_node
        return updated_node.with_changes(whitespace=self._moved(updated_node.whitespace))

    def _moved(self, indent: cst.SimpleWhitespace) -> cst.SimpleWhitespace:
        return cst.SimpleWhitespace(self._new + indent.value.removeprefix(self._old))


def _expressions(node: cst.CSTNode) -> Iterator[cst.BaseExpression]:
    if isinstance(node, cst.BaseExpression):
        yield node
    for child in node.children:
        yield from _expressions(child)


def _bare(node: cst.BaseExpression) -> cst.BaseExpression:
    return node.with_changes(lpar=(), rpar=())


def _line_break(indent: str) -> cst.ParenthesizedWhitespace:
    return cst.ParenthesizedWhitespace(last_line=cst.SimpleWhitespace(indent))
