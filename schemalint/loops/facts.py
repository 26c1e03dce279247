"""From traces to the facts that the rules read."""

from __future__ import annotations

import ast
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, TypeVar

from schemalint.loops.definitions import definitions_in, option
from schemalint.loops.failures import Failures
from schemalint.loops.frames import function_of
from schemalint.loops.histories import histories_in
from schemalint.loops.messages import Conversation
from schemalint.loops.orphans import orphans_in
from schemalint.loops.outputs import parses_of
from schemalint.loops.runs import describe_run
from schemalint.loops.scripts import is_one_shot
from schemalint.loops.symbols import Role
from schemalint.loops.trace import ToolRun, Trace, span_of
from schemalint.loops.unanswered import AnsweredCalls, unanswered_in
from schemalint.model.loop import Answer, Dispatch, Loop, Orphan, Parse, Promotion, Run, Unanswered
from schemalint.model.span import Span
from schemalint.sources import is_notebook

if TYPE_CHECKING:
    from schemalint.python.interpreter import Interpreter

Fact = TypeVar("Fact", Dispatch, Run, Answer, Promotion, Parse, Unanswered, Orphan)


def describe(interpreter: Interpreter, traces: list[Trace]) -> list[Loop]:
    conversation, failures = Conversation(traces), Failures(interpreter)
    read = {parsed.request.site.node for trace in traces for parsed in trace.parses if parsed.request}
    histories, answered_calls = histories_in(traces), AnsweredCalls(traces)
    seen: set[tuple[type, Span]] = set()

    def new(facts: Iterable[Fact]) -> tuple[Fact, ...]:
        return tuple(_unseen(facts, seen))

    loops = []
    for trace in traces:
        definitions = definitions_in(trace.requests)
        with interpreter.tracking() as files:
            answered = [(run, conversation.carries(run.result) or _is_answered_apart(run, trace)) for run in trace.runs]
            first = next((each for each in trace.requests if option(each, "tools", "functions")), None)
            is_script = bool(answered and first and is_one_shot(first, interpreter.call_graph))
            has_strict_mode = not all(request.is_guess for request in trace.requests)
            runs = [
                describe_run(run, definitions, is_answered, failures)._replace(
                    is_one_shot=is_script or is_notebook(run.site.module.path), has_strict_mode=has_strict_mode
                )
                for run, is_answered in answered
                if is_answered or run.callee.role or (run.checks.tool and run.passing == "spread")
            ]
        answering = [history for history in histories if not history.answers.keys().isdisjoint(trace.answers)]
        facts = (
            new(trace.dispatches),
            new(runs),
            new(conversation.answers(trace)),
            new(conversation.promotions(trace)),
            new(parses_of(trace, read, interpreter.call_graph)),
            new(unanswered_in(trace, answering, answered_calls)),
            new(orphans_in(trace, answering)),
        )
        if any(facts):
            loops.append(Loop(trace.name, _start(trace), *facts, frozenset({*trace.paths, *files})))
    return loops


def _is_answered_apart(run: ToolRun, trace: Trace) -> bool:
    """A tool that is run for its effect, and whose call gets a fixed answer."""
    is_tool = run.callee.role is Role.TOOL or bool(run.checks.tool and function_of(run.callee.known))
    return is_tool and bool(trace.answers)


def _unseen(facts: Iterable[Fact], seen: set[tuple[type, Span]]) -> Iterator[Fact]:
    """Several functions may lead to the same place."""
    for fact in facts:
        if (type(fact), fact.span) not in seen:
            seen.add((type(fact), fact.span))
            yield fact


def _start(trace: Trace) -> Span:
    return (
        Span(trace.start.module.path, 1, 1, 1, 1) if isinstance(trace.start.node, ast.Module) else span_of(trace.start)
    )
