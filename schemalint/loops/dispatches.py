"""Code that is found by the model's name: in a table of the project's, or by reflection."""

from __future__ import annotations

import ast
from typing import Literal

from schemalint.loops.frames import TracedFrame
from schemalint.loops.symbols import Role, Symbol, reach
from schemalint.loops.trace import code_of, span_of
from schemalint.model.loop import Dispatch

Reflection = Literal["namespace", "attribute", "import", "eval", "eval-arguments"]


def looked_up(
    holder: Symbol, name: Symbol, reflection: Reflection | None, node: ast.expr, frame: TracedFrame
) -> Symbol:
    """The tool that `name` finds. A reflective look-up is a fault only once that tool is called unchecked."""
    tool = Symbol(Role.TOOL, frame.site(node))
    if reflection is None:
        tool.table = holder
        tool.options = [inner for each in holder.each() for inner in (*each.fields.values(), *each.items)]
    elif name.role is Role.NAME and not frame.checks.allowed:
        tool.dispatch = dispatch(reflection, name, node, frame)
    return tool


def evaluated(code: Symbol, node: ast.expr, frame: TracedFrame) -> Dispatch | None:
    """The fault in giving this text to `eval` or `exec`."""
    found = {each.role: each for each in reach([code], lambda each: each.role in (Role.ARGUMENT, Role.RESULT))}
    if Role.NAME in found and not frame.checks.allowed:
        return dispatch("eval", found[Role.NAME], node, frame)
    if Role.ARGUMENTS in found:
        return dispatch("eval-arguments", found[Role.ARGUMENTS], node, frame)
    return None


def dispatch(reflection: Reflection, source: Symbol, node: ast.expr, frame: TracedFrame) -> Dispatch:
    here = frame.site(node)
    return Dispatch(span_of(here), reflection, code_of(node), span_of(source.site or here))
