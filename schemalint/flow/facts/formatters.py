"""Helpers that only dress up a result, so that a failure in it belongs to their caller."""

from __future__ import annotations

import ast

from schemalint.catalog.words import words
from schemalint.flow.facts.effects import is_request
from schemalint.flow.facts.failures import clause_around
from schemalint.flow.facts.messages import failure_messages, may_be_flagged
from schemalint.flow.facts.survey import whole_parameter
from schemalint.flow.facts.syntax import outline, spoken_name
from schemalint.flow.limits import MAX_HELPER_DEPTH
from schemalint.flow.summaries.events import Called, Entered, Raised, Returned, Summary
from schemalint.flow.syntax import kept_on_node, nodes_of


def only_formats(summary: Summary, depth: int = 0) -> bool:
    if not summary.parameters or depth > MAX_HELPER_DEPTH:
        return False
    returns = summary.events_of(Returned)
    if returns and all(_is_given(getattr(event.site.node, "value", None), subject_of(summary)) for event in returns):
        # One that may raise is there to check the result.
        return not summary.events_of(Raised)
    if len(returns) != 1 or returns[0].block:
        return _only_encodes(summary)
    # What it is given goes to a service, and what it returns is the reply.
    if any(map(is_request, summary.events_of(Called))):
        return False
    callees = {callee.summary for callee in summary.events_of(Entered) if callee.summary.site != summary.site}
    return all(only_formats(callee, depth + 1) for callee in callees)


def passes_on_failure(call: Entered) -> bool:
    """Whether it is given an error object that is written out in the call, and neither raises nor flags it."""
    match call.site.node:
        case ast.Call(args=[ast.Dict()], keywords=[]) if not call.summary.events_of(Raised):
            given, result = call.summary.parameters.get(subject_of(call.summary) or ""), call.summary.result
            return bool(given and failure_messages(given) and failure_messages(result)) and not may_be_flagged(result)
    return False


def last_resorts(summary: Summary) -> list[Returned]:
    """What a formatter answers if a result cannot be encoded, which no call brings about."""
    caught = (event for event in summary.events_of(Returned) if clause_around(event))
    subject, function = subject_of(summary) or "", outline(summary.site.node)
    return [event for event in caught if subject not in function.variables_behind(event.site.node)]


def subject_of(summary: Summary) -> str | None:
    return next((name for name in summary.parameters if name not in ("self", "cls")), None)


def _is_given(answer: ast.AST | None, subject: str | None) -> bool:
    """Whether it is the first argument, at most with a notice after it."""
    match answer:
        case ast.Name(name) | ast.BinOp(ast.Name(name), ast.Add()):
            return name == subject
        case ast.IfExp(_, body, orelse):
            return _is_given(body, subject) and _is_given(orelse, subject)
    return False


def _only_encodes(summary: Summary) -> bool:
    """Whether it serialises or shortens its first argument on every path, and does nothing else."""
    subject = subject_of(summary)
    # Parsing the model's own text can fail for real.
    if subject is None or whole_parameter(summary.parameters[subject]) or not _only_converts(summary.site.node):
        return False
    function = outline(summary.site.node)
    answers = [event.site.node for event in summary.events_of(Returned) if not clause_around(event)]
    return bool(answers) and all(subject in function.variables_behind(answer) for answer in answers)


@kept_on_node
def _only_converts(function: ast.AST) -> bool:
    calls = (node for node in nodes_of(function) if isinstance(node, ast.Call))
    return all(spoken_name(call.func).lower() in words("errors.conversions") for call in calls)
