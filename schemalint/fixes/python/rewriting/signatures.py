"""Rewrites types and `def` lines."""

from __future__ import annotations

import libcst as cst

_LONGEST_SIGNATURE = 100


def retype(module: cst.Module, form: str) -> cst.Module:
    """The module holds one type, in parentheses."""
    line = cst.ensure_type(module.body[0], cst.SimpleStatementLine)
    old = cst.ensure_type(line.body[0], cst.Expr).value
    new: cst.BaseExpression
    if isinstance(old, cst.SimpleString) and "{}" in form:
        new = old.with_changes(value=old.prefix + old.quote + form.replace("{}", old.raw_value) + old.quote)
    else:
        inner = module.code_for_node(old.with_changes(lpar=old.lpar[1:], rpar=old.rpar[:-1]))
        new = cst.parse_expression(f"({form.replace('{}', inner)})", module.config_for_parsing)
    return cst.ensure_type(module.deep_replace(old, new), cst.Module)


def wrap_signature(header: str, margin: str, inner: str) -> str:
    """Give each parameter of a long `def` line a line of its own."""
    if len(margin + header) <= _LONGEST_SIGNATURE:
        return header
    module = cst.parse_module(f"{header}\n pass")
    function = cst.ensure_type(module.body[0], cst.FunctionDef)
    entries = [
        module.code_for_node(entry.with_changes(comma=cst.Comma())).strip() for entry in function.params.children
    ]
    listing = module.code_for_node(function.params)
    before, _, after = header.partition(listing)
    return before.rstrip() + "".join(f"\n{inner}{entry}" for entry in entries) + f"\n{margin}{after}"
