"""Binary operators, which may join strings, paths, lists or mappings, or work out a number."""

from __future__ import annotations

import ast
from functools import reduce

from schemalint.flow.frames import members
from schemalint.flow.frames.frame import FlowFrame
from schemalint.flow.guards import conditions
from schemalint.flow.libraries import methods
from schemalint.flow.values import containers, strings
from schemalint.flow.values.containers import chained, mapping, sequence, updated
from schemalint.flow.values.data import UNKNOWN_VALUE, Arguments, FlowValue, constant
from schemalint.flow.values.merging import join, join_all
from schemalint.flow.walk.calls import call_method
from schemalint.python.values import NONE

_OPERATOR_METHODS = {ast.Add: "__add__", ast.Div: "__truediv__", ast.BitAnd: "__and__", ast.BitOr: "__or__"}


def evaluate_binary(frame: FlowFrame, node: ast.BinOp) -> FlowValue:
    """A long chain leans left, and is walked without recursion."""
    operands: list[ast.expr] = []
    leftmost: ast.expr = node
    while type(leftmost) is ast.BinOp and type(leftmost.op) is type(node.op):
        operands.append(leftmost.right)
        leftmost = leftmost.left
    return operate(frame, node, [frame.evaluate(operand) for operand in (leftmost, *reversed(operands))])


def operate(frame: FlowFrame, node: ast.BinOp | ast.AugAssign, operands: list[FlowValue]) -> FlowValue:
    operator, site = type(node.op), frame.site(node)
    method = _OPERATOR_METHODS.get(operator, "")
    if members.has_method(operands[0], method) and not all(map(conditions.is_trusted, operands)):
        return reduce(lambda left, right: call_method(frame, left, method, Arguments((right,)), node), operands)
    if operator is ast.Add and not _joins_lists(operands):
        return _sum(frame, node, operands)
    if operator is ast.Div and any(data.texts or not conditions.is_trusted(data) for data in operands):
        is_numeric = any(data.constants and not data.texts for data in operands)
        return _number(operands) if is_numeric else strings.as_path(strings.join_path(operands, site))
    result = operands[0]
    for right in operands[1:]:
        if operator is ast.Add or (operator is ast.BitOr and result.items is not None):
            result = chained(result, right)
        elif operator is ast.Mod and (result.texts or not conditions.is_trusted(join(result, right))):
            result = strings.percent(result, right, site, frame.state.guards)
        else:
            result = _other_operation(operator, result, right)
    return result


def _joins_lists(operands: list[FlowValue]) -> bool:
    """The result of `Library.Call(value)` has items too, but beside a string it is a string."""
    has_text = any(data.texts and data.items is None for data in operands)
    return any(data.items is not None and not (has_text and data.names) for data in operands)


def _sum(frame: FlowFrame, node: ast.AST, operands: list[FlowValue]) -> FlowValue:
    is_numeric = any(data.constants and not data.texts and NONE not in data.refs for data in operands)
    if is_numeric and not any(data.texts for data in operands):
        return _number(operands)
    if any(data.texts or data.level for data in operands):
        return strings.concatenate(operands, frame.site(node))
    return UNKNOWN_VALUE


def _number(operands: list[FlowValue]) -> FlowValue:
    return strings.as_number(join_all(operands))


def _other_operation(operator: type[ast.operator], left: FlowValue, right: FlowValue) -> FlowValue:
    if operator is ast.BitOr and (left.fields is not None or right.fields is not None):
        return updated(updated(mapping({}), left), right)
    if operator is ast.BitOr and left.names and right.names:
        return join(left, right)
    if operator is ast.Div and left.names:
        return left
    if left.items is not None or right.items is not None:
        if operator is ast.Sub:
            return methods.difference(left, right)
        if operator is ast.BitAnd:
            return methods.intersection(left, right)
        return sequence((), (containers.element(left if left.items is not None else right),))
    if operator is ast.Mult and left.text and len(left.text) == 1 and right.constants == (2,):
        # A doubled quote.
        return constant(left.text * 2)
    if operator is ast.Mult and not (conditions.is_trusted(left) and conditions.is_trusted(right)):
        return strings.altered(join(left, right), "<repeated>")
    return _number([left, right])
