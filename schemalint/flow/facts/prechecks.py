"""A helper's check that its caller has already made, so that it cannot fail."""

from __future__ import annotations

import ast
from collections import Counter
from collections.abc import Iterator, Mapping

from schemalint.flow.facts.survey import Survey, arms_around
from schemalint.flow.facts.syntax import exits, outline
from schemalint.flow.summaries.events import Entered, Raised, Summary, Tested


def forestalled_raises(survey: Survey) -> set[tuple[Summary, ast.AST]]:
    """Those whose very test each caller has made, and has left if it held."""
    ruled_out = Counter(survey.gather(_ruled_out_by))
    calls = Counter(call.summary for _, call in survey.events(Entered)) if ruled_out else Counter()
    return {(helper, node) for (helper, node), count in ruled_out.items() if count == calls[helper]}


def _ruled_out_by(caller: Summary) -> Iterator[tuple[Summary, ast.AST]]:
    """Each `raise` of a helper, once for every call that cannot reach it."""
    for call in caller.events_of(Entered) if caller.events_of(Tested) else ():
        tests = {
            event.site.node: branch.test
            for event in call.summary.events_of(Raised)
            if event.block and event.block.taken and isinstance(branch := event.block.node, ast.If)
        }
        yield from ((call.summary, node) for node, test in tests.items() if _refuses_before(caller, call, test))


def _refuses_before(caller: Summary, call: Entered, test: ast.expr) -> bool:
    node, helper = call.site.node, call.summary.site.node
    if not isinstance(node, ast.Call) or not isinstance(helper, ast.FunctionDef | ast.AsyncFunctionDef):
        return False
    around = arms_around(call)
    refusals = [
        part
        for tested in caller.events_of(Tested)
        if isinstance(branch := tested.site.node, ast.If)
        and (branch.end_lineno or 0) < node.lineno
        and exits(branch.body)
        and (tested.block is None or (tested.block.node, tested.block.taken) in around)
        for part in _alternatives(branch.test)
    ]
    if not refusals:
        return False
    names = [each.arg for each in helper.args.args if each.arg not in ("self", "cls")]
    given = dict(zip(names, node.args, strict=False)) | {each.arg: each.value for each in node.keywords if each.arg}
    if not outline(helper).assigned.keys().isdisjoint(outline(helper).variables_behind(test)):
        return False
    own = outline(caller.site.node)
    return any(
        _is_same(test, refusal, given)
        and not any(
            refusal.lineno < value.lineno < node.lineno
            for name in own.variables_behind(refusal)
            for value in own.assigned.get(name, ())
        )
        for refusal in refusals
    )


def _alternatives(test: ast.expr) -> list[ast.expr]:
    return [test, *test.values] if isinstance(test, ast.BoolOp) and isinstance(test.op, ast.Or) else [test]


def _is_same(inner: object, outer: object, given: Mapping[str, ast.expr]) -> bool:
    """Whether two pieces of syntax are equal once the helper's parameters stand for what it is given."""
    if isinstance(inner, ast.Name) and inner.id in given:
        return _is_same(given[inner.id], outer, {})
    if isinstance(inner, list) and isinstance(outer, list):
        return len(inner) == len(outer) and all(_is_same(a, b, given) for a, b in zip(inner, outer, strict=True))
    if isinstance(inner, ast.AST) and type(inner) is type(outer):
        return all(_is_same(value, getattr(outer, name, None), given) for name, value in ast.iter_fields(inner))
    return inner == outer
