"""The effect of each kind of statement."""

from __future__ import annotations

import ast
from collections.abc import Callable
from typing import Any

from schemalint.flow import branching, members, repetition
from schemalint.flow.binding import typed
from schemalint.flow.calls import call_method, invoke
from schemalint.flow.comprehensions import comprehension
from schemalint.flow.conditions import without_key
from schemalint.flow.containers import element
from schemalint.flow.data import (
    NONE_DATA,
    TAINTED,
    UNKNOWN_DATA,
    Arguments,
    Closure,
    Data,
    Foreign,
    Object,
    Ref,
    constant,
)
from schemalint.flow.events import Block, Caught, Entered, Raised, Returned, Stored, Tested
from schemalint.flow.frame import Frame
from schemalint.flow.operators import operate
from schemalint.flow.state import State, meet
from schemalint.flow.syntax import TRY_STATEMENTS, Definition, last_name
from schemalint.flow.targets import assign, note_alias, update
from schemalint.python.values import UNKNOWN, Class, Function

# Without an address there is nothing to connect to, so a check that fails open here lets nothing through.
_UNUSUAL_ERRORS = frozenset({"socket.gaierror"})
_LOG_LEVELS = frozenset({"debug", "info", "warning", "error", "exception", "critical"})


def _expression(frame: Frame, node: ast.Expr) -> None:
    if type(node.value) is ast.Call and _is_logging(frame, node.value):
        # Messages are a large share of all code, and only the calls inside them can do anything.
        for argument in (*node.value.args, *(keyword.value for keyword in node.value.keywords)):
            for part in argument.values if type(argument) is ast.JoinedStr else (argument,):
                if type(getattr(part, "value", part)) not in (str, ast.Name, ast.Attribute):
                    frame.evaluate(part)
    elif type(node.value) is not ast.Constant:
        guards = frame.state.guards
        frame.evaluate(node.value)
        if frame.state.guards is not guards and (_is_lazy(node.value) or _is_never_awaited(frame, node.value)):
            frame.state.guards = guards


def _is_lazy(node: ast.expr) -> bool:
    """A check in an iterator that is only created does not run."""
    return type(node) is ast.GeneratorExp or (type(node) is ast.Call and getattr(node.func, "id", "") == "map")


def _is_never_awaited(frame: Frame, call: ast.expr) -> bool:
    """A check in a coroutine that is only created does not run."""
    event = frame.run.events[-1] if frame.run.events else None
    if type(event) is not Entered or event.site.node is not call:
        return False
    # `asyncio.run` and its kin are not the coroutine's own call.
    return type(event.run.site.node) is ast.AsyncFunctionDef and event.run.site.node.name == last_name(call)


def _is_logging(frame: Frame, call: ast.Call) -> bool:
    function = call.func
    if type(function) is not ast.Attribute or function.attr not in _LOG_LEVELS or type(function.value) is not ast.Name:
        return False
    return any(name.startswith(("logging", "loguru", "structlog")) for name in frame.load(function.value.id).names)


def _assign(frame: Frame, node: ast.Assign) -> None:
    if type(node.targets[0]) is ast.Tuple and isinstance(node.value, (ast.GeneratorExp, ast.ListComp)):
        data = comprehension(frame, node.value, is_unpacked=True)
    else:
        data = frame.evaluate(node.value)
    for target in node.targets:
        assign(frame, target, data)
        if type(target) is ast.Name and (data.items is not None or data.fields is not None):
            note_alias(frame, target.id, node.value)


def _annotated(frame: Frame, node: ast.AnnAssign) -> None:
    if node.value:
        data = frame.evaluate(node.value)
        if data.is_opaque or any("Context" in name or "request_context" in name for name in data.names):
            data = typed(data, frame.walker.resolver.annotated(node.annotation, frame.scope))
        assign(frame, node.target, data)


def _augmented(frame: Frame, node: ast.AugAssign) -> None:
    current = frame.evaluate(node.target)
    result = operate(frame, node, [current, frame.evaluate(node.value)])
    if isinstance(node.target, ast.Name) and current.items is not None:
        update(frame, node.target, result)
    else:
        assign(frame, node.target, result)


def _leave(frame: Frame) -> State:
    """End the current path, and give its state to whatever takes it up."""
    state = frame.state.fork()
    frame.state.alive = False
    return state


def _return(frame: Frame, node: ast.Return) -> None:
    data = frame.evaluate(node.value) if node.value else NONE_DATA
    if frame.state.alive:
        frame.run.events.append(Returned(frame.site(node), frame.block, data))
        frame.endings.append((data, _leave(frame)))


def _raise(frame: Frame, node: ast.Raise) -> None:
    data = frame.evaluate(node.exc) if node.exc else frame.caught
    frame.run.events.append(Raised(frame.site(node), frame.block, data))
    frame.state.alive = False


def _assert(frame: Frame, node: ast.Assert) -> None:
    test = frame.evaluate(node.test)
    frame.run.events.append(Tested(frame.site(node), frame.block, test))
    if test.when_true is not None or isinstance(node.test, ast.Constant):
        frame.state = frame.state.assuming(test, True)


def _with(frame: Frame, node: ast.With | ast.AsyncWith) -> None:
    enter, leave = ("__enter__", "__exit__") if isinstance(node, ast.With) else ("__aenter__", "__aexit__")
    before: State | None = None
    for item in node.items:
        data = frame.evaluate(item.context_expr)
        if members.has_method(data, enter):
            data = _entered(frame, data, enter, leave, item.context_expr)
        if "contextlib.suppress()" in data.names:
            before = frame.state.fork()
        if item.optional_vars:
            assign(frame, item.optional_vars, data)
    frame.execute(node.body)
    if before:
        frame.state = meet([frame.state, _interrupted(before, frame.state)])


def _entered(frame: Frame, manager: Data, enter: str, leave: str, node: ast.expr) -> Data:
    """The way out is walked at once and on the side, since the body may end anywhere."""
    outer, frame.changed = frame.changed, []
    given = call_method(frame, manager, enter, Arguments(), node)
    manager = next((new for old, new in frame.changed if old is manager), manager)
    if manager.level == TAINTED and members.has_method(manager, leave):
        start, frame.state = frame.state, frame.state.fork()
        call_method(frame, manager, leave, Arguments(), node)
        frame.state = start
    frame.changed = outer
    return given


def _interrupted(start: State, end: State) -> State:
    """The state after an exception somewhere between two points: no check on the way can be relied on."""
    anywhere = end.fork()
    anywhere.guards, anywhere.doubt = start.guards, start.doubt
    return meet([start, anywhere])


def _try(frame: Frame, node: ast.Try) -> None:
    start, outer = frame.state.fork(), frame.block
    frame.block = Block(outer, node, UNKNOWN_DATA)
    frame.execute(node.body)
    frame.block = outer
    interrupted = _interrupted(start, frame.state)
    frame.execute(node.orelse)
    endings = [frame.state]
    for handler in node.handlers:
        frame.state = interrupted.fork()
        _handle(frame, handler)
        endings.append(frame.state)
    frame.state = meet(endings)
    if node.finalbody and frame.state.alive:
        frame.execute(node.finalbody)
    elif node.finalbody:
        ended, frame.state = frame.state, endings[0].fork()
        frame.execute(node.finalbody)
        frame.state = ended


def _handle(frame: Frame, handler: ast.ExceptHandler) -> None:
    classes = frame.evaluate(handler.type) if handler.type else UNKNOWN_DATA
    classes = element(classes) if classes.items is not None else classes
    outer = frame.block, frame.caught
    frame.block = Block(frame.block, handler, classes)
    refs = tuple(map(_instance_of, classes.refs))
    frame.caught = frame.observed(Caught(frame.site(handler), frame.block, classes), Data(refs or (UNKNOWN,)))
    frame.state.doubt += not _UNUSUAL_ERRORS.isdisjoint(classes.names)
    if handler.name:
        frame.bind(handler.name, frame.caught)
    frame.execute(handler.body)
    frame.block, frame.caught = outer


def _instance_of(ref: Ref) -> Ref:
    if type(ref) is Class:
        return Object(ref, exact=False)
    return Foreign(f"{ref.name}()") if type(ref) is Foreign else UNKNOWN


def _define(frame: Frame, node: Definition) -> None:
    data = frame.closure(node)
    for decorator in reversed(node.decorator_list):
        applied = frame.evaluate(decorator)
        if any(type(ref) in (Function, Closure) for ref in applied.refs):
            data = invoke(frame, applied, Arguments((data,)), decorator)
    frame.bind(node.name, data)


def _import(frame: Frame, node: ast.Import | ast.ImportFrom) -> None:
    for alias in node.names:
        data = frame.walker.resolver.imported(node, alias, frame.scope)
        frame.bind(alias.asname or alias.name.partition(".")[0], data)


def _outer_names(frame: Frame, node: ast.Global | ast.Nonlocal) -> None:
    frame.outer_names.update(dict.fromkeys(node.names, type(node)))
    for name in node.names:
        # Both arms of a later condition must have a value for it.
        frame.state.variables[name] = frame.load(name)


def _delete(frame: Frame, node: ast.Delete) -> None:
    for target in node.targets:
        if isinstance(target, (ast.Subscript, ast.Attribute)):
            owner = frame.evaluate(target.value)
            key = frame.evaluate(target.slice) if isinstance(target, ast.Subscript) else constant(target.attr)
            frame.run.events.append(Stored(frame.site(target), frame.block, owner, key, None))
            frame.prove(without_key(owner, key))


EXECUTORS: dict[type[ast.AST], Callable[[Frame, Any], None]] = {
    ast.Expr: _expression,
    ast.Assign: _assign,
    ast.AnnAssign: _annotated,
    ast.AugAssign: _augmented,
    ast.Return: _return,
    ast.Raise: _raise,
    ast.Assert: _assert,
    ast.If: branching.run_if,
    ast.Match: branching.run_match,
    **dict.fromkeys((ast.For, ast.AsyncFor), repetition.run_for),
    ast.While: repetition.run_while,
    ast.Break: lambda frame, node: frame.breaks.append(_leave(frame)),
    ast.Continue: lambda frame, node: frame.continues.append(_leave(frame)),
    **dict.fromkeys((ast.With, ast.AsyncWith), _with),
    **dict.fromkeys(TRY_STATEMENTS, _try),
    **dict.fromkeys((ast.FunctionDef, ast.AsyncFunctionDef), _define),
    **dict.fromkeys((ast.Import, ast.ImportFrom), _import),
    **dict.fromkeys((ast.Global, ast.Nonlocal), _outer_names),
    ast.Delete: _delete,
}
