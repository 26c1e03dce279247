"""Calls of the project's own functions: binding arguments, and walking each distinct call once."""

from __future__ import annotations

import ast
from collections.abc import Iterator, Mapping

from schemalint.flow.containers import element, entry, is_exact, mapping, sequence, values
from schemalint.flow.data import (
    NONE_DATA,
    TAINTED,
    UNKNOWN_DATA,
    Arguments,
    Closure,
    Data,
    FunctionNode,
    constant,
)
from schemalint.flow.events import Entered, Run
from schemalint.flow.frame import Frame
from schemalint.flow.merging import flattened, guarded, join, join_all, map_taints, shallow
from schemalint.flow.state import State, outcome_of
from schemalint.flow.strings import JOINED_STEP
from schemalint.flow.syntax import is_stub, last_name, parameters_in
from schemalint.flow.taint import NO_GUARDS, Guards, Taint, both, is_altered
from schemalint.python.values import NONE, UNKNOWN, Function, Site

MAX_CALL_DEPTH = 40
_MAX_RECURSION = 3
_DEPENDENCY_MARKERS = ("Depends", "Resolve", "Security")


def enter(frame: Frame, function: Function | Closure, arguments: Arguments, node: ast.AST) -> Data:
    walker, state = frame.walker, frame.state
    given = _bound_arguments(frame, function, arguments, node)
    variables = {**dict(function.captured), **given} if isinstance(function, Closure) else given
    if state.guards:
        variables = {name: guarded(data, state.guards) for name, data in variables.items()}
    variables = walker.memory.simplified(function.node, variables, function.node in walker.stack)
    is_tainted = bool(state.globals) or any(data.level == TAINTED for data in variables.values())
    key = (function.node, function.scope, walker.lifespan, *variables.values(), *state.globals.items())
    run = walker.memory.find(key)
    is_remembered = run is not None
    if run is None:
        if walker.stack.count(function.node) >= _MAX_RECURSION or not walker.may_descend(frame, is_tainted):
            return join_all(map(flattened, given.values()))
        start = walker.steps
        run = _walk(frame, function, _traced(variables, given, function, frame.site(node)))
        walker.memory.keep(key, run, walker.steps - start)
    frame.run.events.append(Entered(frame.site(node), frame.block, run, arguments))
    _apply(frame, function, run, given)
    return _retraced(run.result, variables) if is_remembered else run.result


def _apply(frame: Frame, function: Function | Closure, run: Run, given: Mapping[str, Data]) -> None:
    state = frame.state
    frame.walker.resolver.files |= run.files
    frame.run.exhausted = frame.run.exhausted or run.exhausted
    frame.run.reaches_sink |= run.reaches_sink
    state.alive &= run.returns
    state.guards = both(state.guards, run.guards)
    state.globals = state.globals if run.globals is None else run.globals
    for name, data in run.updates.items():
        if name in given:
            frame.changed.append((given[name], _retraced(data, given)))
        elif isinstance(function, Closure) and name in state.variables:
            frame.mutate(name, data)


def _traced(
    variables: dict[str, Data], given: Mapping[str, Data], function: Function | Closure, site: Site
) -> dict[str, Data]:
    callee = getattr(function.node, "name", "lambda")
    if site.node is function.node:
        return variables

    def stepped(name: str, data: Data) -> Data:
        return map_taints(data, lambda taint: taint.stepped(site, f"passed to `{callee}` as `{name}`"))

    return {name: stepped(name, data) if name in given else data for name, data in variables.items()}


def _retraced(result: Data, variables: Mapping[str, Data]) -> Data:
    """A remembered result tells the way of the call that first made it, which is not this one's."""
    if result.level != TAINTED:
        return result
    traces = {taint.parameter: taint.trace for data in variables.values() for taint in data.all_taints()}

    def retraced(taint: Taint) -> Taint:
        if not taint.parameter or taint.parameter not in traces:
            return taint
        last, trace = taint.trace, traces[taint.parameter]
        is_joined_inside = last and last.message == JOINED_STEP and trace and trace.message != JOINED_STEP
        return taint._replace(trace=last._replace(previous=trace) if last and is_joined_inside else trace)

    return map_taints(result, retraced)


def _walk(caller: Frame, function: Function | Closure, variables: dict[str, Data]) -> Run:
    walker, node = caller.walker, function.node
    run = Run(Site(function.scope.module, node), variables)
    run.files.add(function.scope.module.path)
    frame = Frame(walker, function, function.scope, run, State(dict(variables), NO_GUARDS, caller.state.globals))
    with walker.inside(run):
        if isinstance(node, ast.Lambda):
            frame.endings.append((frame.evaluate(node.body), frame.state))
        else:
            frame.execute(node.body)
            if frame.state.alive:
                frame.endings.append((NONE_DATA, frame.state))
        if frame.endings or frame.yielded:
            _summarise(frame, node, caller.state)
        else:
            run.returns, run.result = run.exhausted is not None or is_stub(node), UNKNOWN_DATA
    return run


def _summarise(frame: Frame, node: FunctionNode, caller: State) -> None:
    run = frame.run
    changed = (frame.mutated - frame.rebound) & run.parameters.keys()
    # Only these variables outlive the call, so the others need not be merged.
    result, state = outcome_of([(data, _reduced(state, changed)) for data, state in frame.yielded or frame.endings])
    is_generator = bool(frame.yielded) and not any(
        "contextmanager" in last_name(decorator) for decorator in getattr(node, "decorator_list", ())
    )
    result = shallow(guarded(result, state.guards))
    run.result = sequence((), (result,)) if is_generator else result
    if UNKNOWN in run.result.refs or run.result.is_opaque:
        annotation = getattr(node, "returns", None)
        run.result = (
            typed(run.result, frame.walker.resolver.annotated(annotation, frame.scope)) if annotation else run.result
        )
    # A caller has no name for the parts that were cut out in here.
    run.guards = NO_GUARDS if is_generator else _about(state.guards, run.parameters)
    run.updates = state.variables
    run.globals = None if state.globals is caller.globals else state.globals


def _about(guards: Guards, parameters: Mapping[str, Data]) -> Guards:
    if not guards:
        return guards
    given = {taint.origin for data in parameters.values() for taint in data.all_taints()}
    return {origin: found for origin, found in guards.items() if origin in given or not is_altered(origin)}


def _reduced(state: State, names: set[str]) -> State:
    variables = {name: state.variables[name] for name in sorted(names) if name in state.variables}
    return State(variables, state.guards, state.globals, state.doubt)


def typed(data: Data, declared: Data) -> Data:
    """A value of unknown type, given the one that its annotation declares."""
    if declared is UNKNOWN_DATA or declared.is_opaque or data.constants:
        return data
    if data.taints and not declared.refs:
        return data
    known = data.but(refs=tuple(ref for ref in data.refs if ref is not UNKNOWN and ref is not NONE))
    return join(known, declared).but(when_true=data.when_true, when_false=data.when_false, soft=False)


def _bound_arguments(
    frame: Frame, function: Function | Closure, arguments: Arguments, node: ast.AST
) -> dict[str, Data]:
    signature = function.node.args
    count = len(signature.posonlyargs) + len(signature.args)
    resolver = frame.walker.resolver
    bound: dict[str, Data] = {}
    for position, (parameter, default) in enumerate(parameters_in(function.node)):
        data = arguments.get(position if position < count else None, parameter.arg)
        if data is None:
            data = join_all(_omitted(frame, function, arguments, parameter, default, position < count, node))
        if parameter.annotation and _is_untyped(data):
            data = typed(data, resolver.annotated(parameter.annotation, function.scope))
        bound[parameter.arg] = data
    if signature.vararg:
        bound[signature.vararg.arg] = sequence(arguments.positional[count:], arguments.more)
    if signature.kwarg:
        extra = mapping({name: data for name, data in arguments.keywords.items() if name not in bound})
        more = arguments.more_keywords
        bound[signature.kwarg.arg] = mapping(extra.fields or {}, element(more), values(more)) if more else extra
    return bound


def _is_untyped(data: Data) -> bool:
    """What a framework's context hands out has a foreign name that says nothing of its type."""
    return data.is_opaque or any("Context" in name or name.endswith("[]") for name in data.names if "()." in name)


def _omitted(
    frame: Frame,
    function: Function | Closure,
    arguments: Arguments,
    parameter: ast.arg,
    default: ast.expr | None,
    is_positional: bool,
    node: ast.AST,
) -> Iterator[Data]:
    if is_positional:
        yield from arguments.more
    if arguments.more_keywords and not is_exact(arguments.more_keywords):
        yield entry(arguments.more_keywords, constant(parameter.arg))
    walker, scope = frame.walker, function.scope
    if isinstance(default, ast.Call) and last_name(default) in _DEPENDENCY_MARKERS and default.args:
        provided = walker.invoke(frame, walker.evaluate_apart(default.args[0], scope, {}), Arguments(), node)
        yield provided.rest[0] if provided.items == () and provided.rest else provided
    elif isinstance(default, ast.Constant):
        yield constant(default.value)
    elif default is not None:
        yield walker.resolver.cached((default, scope), lambda: walker.evaluate_apart(default, scope, {}))
