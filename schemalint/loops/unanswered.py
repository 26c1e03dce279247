"""Calls that stay in the conversation without a result."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator
from functools import cache, lru_cache

from schemalint.loops.definitions import option
from schemalint.loops.histories import History, answers_among, code_around, origins
from schemalint.loops.passes import Passes, bypasses
from schemalint.loops.symbols import Portion, Symbol, contents, members
from schemalint.loops.trace import CallLoop, Request, Trace, span_of
from schemalint.model.loop import Omission, Unanswered
from schemalint.python.values import Site

_LOOPS = (ast.For, ast.AsyncFor, ast.ListComp, ast.GeneratorExp)
_CHANGES_REPLY = re.compile(r"""(?:\.(?:tool_calls|content)|\[['"](?:tool_calls|content)['"]\])(?:\[.*\])? = """)
_COUNTS_CALLS = re.compile(r"len\([^()]*(?:call|tool|use|block)[^()]*\) (?:[=!]= 1|> 1|>= 2)")


class AnsweredCalls:
    """Which calls each result is for. In a framework, many traces and histories share the same results."""

    def __init__(self, traces: list[Trace]) -> None:
        self._elements = {loop.element for trace in traces for loop in trace.call_loops}
        self.of = cache(self._of)

    def _of(self, answer: Symbol, api: str) -> dict[Symbol, None]:
        """The portions of a list and the elements of a loop that its id comes from, nearest first."""
        return {each: None for each in origins(answer, api) if isinstance(each, Portion) or each in self._elements}


def unanswered_in(trace: Trace, histories: list[History], calls: AnsweredCalls) -> Iterator[Unanswered]:
    own = set(trace.answers)
    for history in histories:
        answers = {answer: calls.of(answer, history.api) for answer in history.answers if answer in own}
        judge = _Judge(trace, history)
        # Any other result may be the one that makes up for the missing ones.
        for portion in next(iter(answers.values())):
            if isinstance(portion, Portion) and all(portion in found for found in answers.values()):
                yield from judge.pick(portion)
        for loop in trace.call_loops:
            inside = {answer for step in loop.steps.values() for answer in step.answers}
            if answers.keys() <= inside:
                yield from judge.loop(loop)
            elif not inside and all(loop.element in found for found in answers.values()):
                yield from judge.after(loop, list(answers))


class _Judge:
    def __init__(self, trace: Trace, history: History) -> None:
        self.trace = trace
        self.history = history
        offering = [request for request in trace.requests if option(request, "tools") or request.options.is_open]
        self.is_parallel = bool(offering) and not any(map(_asks_for_one_call, offering))
        self.is_certain = not history.is_scripted and not all(request.options.is_open for request in offering)

    def pick(self, portion: Portion) -> Iterator[Unanswered]:
        if portion.kind == "calls" and portion.site and self.is_parallel:
            code = ast.unparse(code_around(portion.site))
            calls = getattr(portion.site.node, "value", portion.site.node)
            if not _COUNTS_CALLS.search(code) and f"{ast.unparse(calls)}.pop(" not in code:
                replies = self._replies(portion.site, calls, portion.whole)
                yield from self._fact(portion.site, "picked", self.is_certain, replies)

    def after(self, loop: CallLoop, answers: list[Symbol]) -> Iterator[Unanswered]:
        """A result that is built once the loop is over has the last call's id, or that at which the loop broke off."""
        node, site = loop.site.node, answers[0].site
        assert isinstance(node, ast.For | ast.AsyncFor) and site
        code = code_around(loop.site)
        around = (each for each in ast.walk(code) if isinstance(each, (*_LOOPS, ast.While)))
        is_repeated = any(site.node in ast.walk(each) and node not in ast.walk(each) for each in around)
        if self.is_parallel and code_around(site) is code and not is_repeated and span_of(site).line > node.lineno:
            yield from self._fact(site, "last", self.is_certain, self._replies(loop.site, node.iter, loop.source))

    def loop(self, loop: CallLoop) -> Iterator[Unanswered]:
        node = loop.site.node
        assert isinstance(node, ast.For | ast.AsyncFor)
        replies = self._replies(loop.site, node.iter, loop.source)
        handled = {catch.handler.node for run in self.trace.runs for catch in run.catches}
        passes = Passes(loop, handled)
        if not replies or passes.is_nested:
            return
        for statement, cause, certain in self._too_soon(passes, loop, replies) if self.is_parallel else ():
            yield from self._fact(loop.site._replace(node=statement), cause, certain and self.is_certain, replies)
            break
        adding = {each.site.node for each in loop.earlier if not set(replies).isdisjoint(members(each.item))}
        for jump in bypasses(loop, code_around(loop.site), adding):
            yield from self._fact(loop.site._replace(node=jump), "skipped", True, replies)
        for place, cause, certain in passes.omissions(self.is_parallel):
            yield from self._fact(loop.site._replace(node=place), cause, certain, replies)

    def _too_soon(
        self, passes: Passes, loop: CallLoop, replies: list[Symbol]
    ) -> Iterator[tuple[ast.AST, Omission, bool]]:
        """What every pass does, and must wait until all calls have their results."""
        lists, api = set(self.history.members), self.history.api
        for statement in passes.usual:
            if (step := loop.steps.get(statement)) is None:
                continue
            if self.history.request in step.requests:
                yield statement, "early-request", True
            if isinstance(statement, ast.Break | ast.Return):
                yield statement, "stops", True
            for site, receiver, item in step.additions:
                if receiver not in lists or site.node not in ast.walk(statement):
                    continue
                added = members(item)
                is_other = any(each.text("role") in ("user", "assistant", "system") for each in added)
                if not set(replies).isdisjoint(added):
                    yield statement, "repeated-reply", True
                elif api == "chat" and is_other and not any(answers_among(added, api)):
                    yield statement, "interrupted", True

    def _replies(self, site: Site, calls: ast.AST, source: Symbol) -> list[Symbol]:
        assert isinstance(calls, ast.expr)
        if self.history.continues:
            return [Symbol(site=self.history.request.site)]
        places = {code_around(each) for each in (site, *(answer.site for answer in self.history.answers)) if each}
        if any(map(_changes_reply, places)):
            return []
        return list(self.history.whole_replies(self.trace, calls, source))

    def _fact(self, site: Site, cause: Omission, certain: bool, replies: list[Symbol]) -> Iterator[Unanswered]:
        if replies and replies[0].site:
            header = site._replace(node=site.node.test) if isinstance(site.node, ast.If) else site
            yield Unanswered(span_of(header), self.history.api, cause, certain, span_of(replies[0].site))


@lru_cache(maxsize=256)
def _changes_reply(code: ast.AST) -> bool:
    return bool(_CHANGES_REPLY.search(ast.unparse(code)))


def _asks_for_one_call(request: Request) -> bool:
    parallel, choice = option(request, "parallel_tool_calls"), option(request, "tool_choice")
    keys = {key for each in contents(choice) for key in each.fields} if choice else set()
    return bool(parallel and parallel.constant is not True) or bool(keys & {"name", "disable_parallel_tool_use"})
