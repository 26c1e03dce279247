"""What a function does about a call that came back empty or failed."""

from __future__ import annotations

import ast
from bisect import bisect_left
from collections.abc import Iterator
from operator import attrgetter
from typing import Literal

from schemalint.catalog.words import words
from schemalint.flow.facts.syntax import name_words, outline, spoken_name, words_in
from schemalint.flow.summaries.events import Summary
from schemalint.flow.syntax import kept_on_node, nodes_in, nodes_of

Fallback = Literal["none", "on empty", "on failure"]
_line = attrgetter("lineno")


def fallback_for(summary: Summary, calls: list[ast.AST]) -> Fallback:
    """Whether the result of each of these calls is tested, and another is taken in its place. A last retry's is not."""
    by_call = [_replacing_tests(summary.site.node).get(call, ()) for call in calls]
    if not all(by_call):
        return "none"
    return "on failure" if all(any(map(_tests_for_failure, tests)) for tests in by_call) else "on empty"


@kept_on_node
def _replacing_tests(function: ast.AST) -> dict[ast.AST, list[ast.expr]]:
    """For each call that is stored in a variable, the tests after which something else may stand for it."""
    assigned = outline(function).assigned
    in_order = {name: sorted(values, key=_line) for name, values in assigned.items()}
    tests: dict[ast.AST, list[ast.expr]] = {}
    for node in nodes_of(function):
        if isinstance(node, (ast.If, ast.While, ast.IfExp)):
            for name in filter(assigned.__contains__, _variables(node.test)):
                # A dispatcher uses one variable in all of its branches, so only the latest value counts.
                earlier = bisect_left(in_order[name], node.lineno, key=_line)
                if earlier and any(name not in _variables(value) for value in _alternatives(node, name)):
                    tests.setdefault(_awaited(in_order[name][earlier - 1]), []).append(node.test)
    return tests


def _alternatives(branch: ast.If | ast.While | ast.IfExp, name: str) -> Iterator[ast.expr]:
    if isinstance(branch, ast.IfExp):
        arms = (branch.body, branch.orelse)
        yield from arms if any(spoken_name(arm) == name for arm in arms) else ()
        return
    for statement in (*branch.body, *branch.orelse):
        inner = statement.body if isinstance(statement, (ast.Try, ast.With, ast.AsyncWith)) else [statement]
        for step in inner:
            if isinstance(step, ast.Assign) and spoken_name(step.targets[0]) == name:
                yield step.value


def _tests_for_failure(test: ast.expr) -> bool:
    said = (node.value for node in nodes_in(test) if isinstance(node, ast.Constant))
    named = words_in(nodes_in(test)).union(*(name_words(text) for text in said if isinstance(text, str)))
    return not named.isdisjoint(words("errors.failed_states", "errors.success_keys"))


def _variables(node: ast.AST) -> set[str]:
    return {inner.id for inner in nodes_in(node) if isinstance(inner, ast.Name)}


def _awaited(node: ast.expr) -> ast.expr:
    return node.value if isinstance(node, ast.Await) else node
