"""A test that a function makes twice comes out the same way, so its second arms go on from its first ones."""

from __future__ import annotations

import ast
from collections import defaultdict
from collections.abc import Iterable, Sequence

from schemalint.flow.frames.frame import FlowFrame
from schemalint.flow.frames.state import Arms, State, meet
from schemalint.flow.frames.targets import CHANGING_METHODS
from schemalint.flow.syntax import kept_on_node, last_name, names_in, nodes_in, nodes_of
from schemalint.flow.values.data import TAINTED, FlowValue, FunctionNode
from schemalint.flow.values.taint import ALTERNATIVE, Guards, both

_STEADY_CALLS = frozenset({"system", "getenv", "isinstance", "startswith", "endswith", "lower", "upper", "strip"})
_OPPOSITES: dict[type[ast.cmpop], type[ast.cmpop]] = {ast.NotEq: ast.Eq, ast.IsNot: ast.Is, ast.NotIn: ast.In}


def assuming(frame: FlowFrame, start: State, node: ast.expr, test: FlowValue, outcome: bool) -> State:
    """As `State.assuming`, with what held in the same arm of an earlier test."""
    state = start.assuming(test, outcome)
    if not start.arms or not (found := _repeated(frame, node)):
        return state
    key, is_negated = found
    if not (arms := _earlier(start, key, node)):
        return state
    arm = outcome == is_negated
    state.guards = both(state.guards, arms.guards[arm])
    apart = {id(merged): values[arm] for merged, values in arms.values}
    state.variables.update({name: apart[id(data)] for name, data in state.variables.items() if id(data) in apart})
    return state


def after_statement(frame: FlowFrame, node: ast.expr, taken: State, others: list[State]) -> None:
    """Remember the arms of an `if`, which have just met."""
    met = frame.state
    if not taken.alive or not any(other.alive for other in others):
        return
    differing = [
        name
        for name, data in met.variables.items()
        if data.level == TAINTED and any(data is not it.variables.get(name) for it in (taken, *others))
    ]
    if (differing or any(it.guards is not met.guards for it in (taken, *others))) and _repeated(frame, node):
        other = meet(others)
        names = [name for name in differing if name in taken.variables and name in other.variables]
        # Each merged value is known by its identity, which one arm's value must not share.
        met.variables.update({name: met.variables[name].copy() for name in names})
        values = ((met.variables[name], (taken.variables[name], other.variables[name])) for name in names)
        _remember(frame, node, (taken.guards, other.guards), values)


def after_expression(
    frame: FlowFrame, node: ast.expr, result: FlowValue, endings: Sequence[tuple[FlowValue, State]]
) -> FlowValue:
    """Remember the arms of `a if test else b`."""
    if result.level != TAINTED or not _repeated(frame, node):
        return result
    (one, first), (other, second) = endings
    result = result.copy()
    _remember(frame, node, (first.guards, second.guards), [(result, (one, other))])
    return result


def _remember(
    frame: FlowFrame,
    node: ast.expr,
    guards: tuple[Guards, Guards],
    values: Iterable[tuple[FlowValue, tuple[FlowValue, FlowValue]]],
) -> None:
    state = frame.state
    key, is_negated = _spelled(node)
    order = -1 if is_negated else 1
    # A check of such a value is not known to hold for the one that it stands for.
    kept = [(it, pair[::order]) for it, pair in values if not any(t.origin[-1] == ALTERNATIVE for t in it.all_taints())]
    inputs = tuple((name, state.variables.get(name)) for name in names_in(node))
    if earlier := _earlier(state, key, node):
        kept += earlier.values
    state.arms = {**state.arms, key: Arms(node.lineno, inputs, guards[::order], kept)}


def _earlier(state: State, key: str, test: ast.expr) -> Arms | None:
    """The arms of a test further down are from the last round of a loop, when its variables had other values."""
    arms = state.arms.get(key)
    if arms is None or arms.line >= test.lineno:
        return None
    now = ((state.variables.get(name), data) for name, data in arms.inputs)
    return arms if all(it is data or (it and it.choices and it == data) for it, data in now) else None


def _repeated(frame: FlowFrame, test: ast.expr) -> tuple[str, bool] | None:
    return _repeated_tests(frame.function.node).get(test) if frame.function else None


@kept_on_node
def _repeated_tests(function: FunctionNode) -> dict[ast.expr, tuple[str, bool]]:
    """The tests that it makes more than once, of variables that do not change after the first time."""
    tests: dict[tuple[str, ...], list[ast.expr]] = defaultdict(list)
    changed: dict[str, int] = defaultdict(int)
    nodes = nodes_of(function)
    for node in nodes:
        if type(node) is ast.If or type(node) is ast.IfExp:
            tests[names_in(node.test)].append(node.test)
    for node in nodes if any(len(group) > 1 for group in tests.values()) else ():
        if isinstance(node, ast.expr) and _changes(node):
            for name in names_in(node.func if type(node) is ast.Call else node):
                changed[name] = max(changed[name], node.lineno)
    same: dict[str, list[ast.expr]] = defaultdict(list)
    for names, group in tests.items():
        for test in group if len(group) > 1 else ():
            calls = {last_name(it) for it in nodes_in(test) if type(it) is ast.Call}
            if calls <= _STEADY_CALLS and all(changed[name] < test.lineno for name in names):
                same[_spelled(test)[0]].append(test)
    return {test: _spelled(test) for group in same.values() if len(group) > 1 for test in group}


def _changes(node: ast.expr) -> bool:
    if type(node) is ast.Call:
        return last_name(node) in (*CHANGING_METHODS, "pop", "remove", "clear")
    return type(getattr(node, "ctx", None)) in (ast.Store, ast.Del)


@kept_on_node
def _spelled(test: ast.expr) -> tuple[str, bool]:
    """The test without its negation, and whether it had one."""
    match test:
        case ast.UnaryOp(ast.Not(), operand):
            text, is_negated = _spelled(operand)
            return text, not is_negated
        case ast.Compare(left, [operator], right) if type(operator) in _OPPOSITES:
            return ast.dump(ast.Compare(left, [_OPPOSITES[type(operator)]()], right)), True
    return ast.dump(test), False
