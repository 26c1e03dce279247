"""What protects one run of a tool: validation before it, and a handler around it."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from itertools import chain
from typing import Literal

from schemalint.loops.definitions import Definition
from schemalint.loops.failures import Failures, Raiser, catches_all, likeliest, required_key
from schemalint.loops.frames import dotted, function_of
from schemalint.loops.symbols import contents
from schemalint.loops.trace import ToolRun, code_of, span_of
from schemalint.model.loop import Run
from schemalint.model.span import Label
from schemalint.python.binding import parameters_of
from schemalint.python.values import Function, Instance, Modelled, Site

# LangChain's tools check their own arguments.
_VALIDATING_METHODS = ("invoke", "ainvoke")
_VALIDATING_DECORATORS = ("validate_call", "validate_arguments")


def describe_run(run: ToolRun, definitions: list[Definition], answered: bool, failures: Failures) -> Run:
    targets = _targets(run, definitions, failures)
    lax = [
        each
        for each in definitions
        if not each.is_strict and each.parameters != frozenset() and run.checks.tool in ("", each.name)
    ]
    validates_itself = dotted(run.written).endswith(_VALIDATING_METHODS) or (targets and all(map(_validates, targets)))
    may_lack_keys = run.passing == "whole" and lax and not (run.checks.validated or validates_itself)
    raiser = likeliest(chain(map(required_key, targets if may_lack_keys else ()), map(failures.raiser_in, targets)))
    evidence = [Label(span_of(raiser.site), "this can raise")] if raiser else []
    recovery: Literal["sent", "dropped", "none"] = "sent" if any(each.recovers for each in run.catches) else "none"
    catches = [each for each in run.catches if not each.wraps]
    if recovery == "none" and catches:
        recovery = "dropped"
        evidence.append(Label(span_of(_header(catches[-1].handler)), "caught here, but not sent to the model"))
    unlisted = list(_unlisted_parameters(run, targets, lax))
    # The message names the first.
    lax.sort(key=lambda each: not unlisted or each.name != unlisted[0][0])
    return Run(
        span=span_of(run.site),
        callee=code_of(run.written),
        passing=run.passing,
        validated=bool(run.checks.validated or validates_itself),
        lax_tools=tuple(Label(each.span, each.name) for each in lax),
        unlisted_parameters=tuple(dict.fromkeys(label for _, label in unlisted)),
        takes_any_keyword=bool(targets) and all(target.node.args.kwarg for target in targets),
        answered=answered,
        recovery=recovery,
        failure=_failure(run, targets, raiser),
        evidence=tuple(evidence),
    )


def _targets(run: ToolRun, definitions: list[Definition], failures: Failures) -> list[Function]:
    """The project's functions that may be what is called."""
    values = [each.known for each in contents(run.callee)]
    if run.callee.dispatch and run.callee.dispatch.mechanism == "namespace":
        values = [failures.interpreter.lookup(each.name, run.site.module.scope) for each in definitions]
    elif run.callee.role and isinstance(run.written, ast.Attribute):
        # The table holds objects. A framework's has the project's function behind its own method.
        owners = [each.known for part in run.callee.parts for each in contents(part)]
        values += [
            failures.interpreter.attribute(owner, "func" if isinstance(owner, Modelled) else run.written.attr)
            for owner in owners
            if isinstance(owner, Modelled | Instance)
        ]
    return list(dict.fromkeys(filter(None, map(function_of, values))))


def _failure(
    run: ToolRun, targets: list[Function], raiser: Raiser | None
) -> Literal["likely", "possible", "contained"]:
    if targets and not raiser:
        return "contained" if any(map(catches_all, targets)) else "possible"
    if any(each.wraps for each in run.catches):
        return "possible"
    # LangChain's tools raise on arguments that do not fit, and pass on the exceptions of their functions.
    if dotted(run.written).endswith(_VALIDATING_METHODS):
        return "likely"
    if raiser:
        return "likely" if raiser.is_steered else "possible"
    # A method of a tool object may catch for it; a bare function from a table has nothing around it.
    is_method = run.callee.role is not None and isinstance(run.written, ast.Attribute)
    return "possible" if is_method or (run.callee.role is None and run.callee.known is None) else "likely"


def _validates(function: Function) -> bool:
    decorators = getattr(function.node, "decorator_list", ())
    return any(dotted(decorator).endswith(_VALIDATING_DECORATORS) for decorator in decorators)


def _unlisted_parameters(run: ToolRun, targets: list[Function], lax: list[Definition]) -> Iterator[tuple[str, Label]]:
    """Each with the name of its tool."""
    assert isinstance(run.site.node, ast.Call)
    fixed = {"self", "cls", *(keyword.arg for keyword in run.site.node.keywords)}
    for function in targets if run.passing == "spread" else ():
        tools = _keys_of(function, run) or {run.checks.tool or getattr(function.node, "name", "")}
        # Several agents may each define a tool of this name.
        definitions = [each for each in lax if each.name in tools]
        if not definitions or any(each.parameters is None for each in definitions):
            continue
        offered = fixed.union(*(each.parameters or () for each in definitions))
        for parameter, default, position in parameters_of(function.node.args):
            if (default or position is None) and parameter.arg not in offered:
                yield definitions[0].name, Label(function.scope.module.span(parameter), parameter.arg)


def _keys_of(function: Function, run: ToolRun) -> set[str]:
    """The names under which the table of tools holds it, which need not be its own."""
    tables = (table for each in run.callee.each() if each.table for table in each.table.each())
    entries = (entry for table in tables for entry in table.fields.items())
    return {key for key, held in entries if any(function_of(each.known) is function for each in contents(held))}


def _header(handler: Site) -> Site:
    return handler._replace(node=getattr(handler.node, "type", None) or handler.node)
