"""Keeps evaluation bounded, whatever the code would do."""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from schemalint.python.values import UNKNOWN, Value

MODULE_STEPS = 2_000_000
CALL_STEPS = 100_000
LEAST_CALL_STEPS = 3_000
STEPS_EARNED = 2_000
MAX_CALL_DEPTH = 32
MAX_RECURSION = 4


class OutOfSteps(Exception):
    pass


class Budget:
    """A step is one expression. The deeper a call, the fewer it gets, so no helper can starve its caller."""

    def __init__(self) -> None:
        self.steps = 0
        self.deadline = MODULE_STEPS
        self.stack: list[ast.AST] = []
        self.started: set[ast.AST] = set()
        self.cut_short: set[ast.AST] = set()

    def earn(self) -> None:
        """Code that has just registered a tool is worth following further."""
        self.steps -= STEPS_EARNED

    def run(self, function: ast.AST, body: Callable[[], Value]) -> Value:
        """The result of a call; unknown if it takes too long or goes too deep."""
        if function in self.cut_short or self.stack.count(function) >= MAX_RECURSION:
            return UNKNOWN
        if len(self.stack) >= MAX_CALL_DEPTH:
            return UNKNOWN
        if not self.stack:
            with self.afresh():
                return self._run(function, body)
        return self._run(function, body)

    def _run(self, function: ast.AST, body: Callable[[], Value]) -> Value:
        outer = self.deadline
        self.deadline = min(outer, self.steps + max(CALL_STEPS >> len(self.stack), LEAST_CALL_STEPS))
        self.stack.append(function)
        self.started.add(function)
        try:
            return body()
        except OutOfSteps:
            if self.deadline == outer:
                self.started.discard(function)
                raise
            self.cut_short.add(function)
            return UNKNOWN
        finally:
            self.stack.pop()
            self.deadline = outer

    @contextmanager
    def afresh(self) -> Iterator[None]:
        """A full allowance, as for a module, whoever happens to import it."""
        outer = self.deadline, self.stack
        self.deadline, self.stack = self.steps + MODULE_STEPS, []
        try:
            yield
        finally:
            self.deadline, self.stack = outer
