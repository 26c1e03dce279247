"""The `raise` statements whose message gets out of a handler."""

from __future__ import annotations

import ast
import builtins
from collections.abc import Iterator
from typing import NamedTuple

from schemalint.flow.data import Data, Object
from schemalint.flow.events import Caught, Raised, Run
from schemalint.flow.facts.failures import caught_names, clause_around, failure_at, tested_parameters
from schemalint.flow.facts.messages import wordings
from schemalint.flow.facts.survey import Survey
from schemalint.flow.facts.syntax import last_name
from schemalint.model.handler import Failure
from schemalint.python.values import Class, External

# These steer the framework or mark code that is never meant to run.
_NO_FAILURES = ("ApprovalRequired", "CallDeferred", "NotImplementedError", "StopIteration", "CancelledError")


class Escape(NamedTuple):
    run: Run
    event: Raised
    classes: tuple[str, ...]
    is_relayed: bool
    """It is caught, but its message is passed on in another failure."""


class _Clauses:
    """The `except` clauses of a handler, with the names of the classes that each catches."""

    def __init__(self, survey: Survey) -> None:
        self._survey = survey
        self._caught: dict[ast.AST, set[str]] = {}
        self._of_managers: list[ast.ExceptHandler] = []
        for run, event in survey.events(Caught):
            if isinstance(clause := event.site.node, ast.ExceptHandler):
                names = [*event.classes.names, *(cls.node.name for cls in _project_classes(event.classes))]
                self._caught[clause] = _keys([*names, *caught_names(clause)])
                decorators = getattr(run.site.node, "decorator_list", ())
                if any(last_name(decorator).endswith("contextmanager") for decorator in decorators):
                    self._of_managers.append(clause)

    def passed(self, run: Run, event: Raised, classes: tuple[str, ...]) -> Iterator[ast.ExceptHandler]:
        """Those that an exception passes through, up to the one that ends it."""
        names = _keys(["Exception", "BaseException", *classes])
        levels = [getattr(block.node, "handlers", ()) for block in self._survey.blocks(run, event)]
        # The walk does not show which code a context manager surrounds, so it is taken to surround all.
        for clauses in (*levels, [] if clause_around(event) in self._of_managers else self._of_managers):
            if clause := next((clause for clause in clauses if names & self._caught.get(clause, set())), None):
                yield clause
                if _fate(clause) != "raised":
                    return


def _keys(classes: list[str]) -> set[str]:
    """What classes are matched by. A library's hierarchy is not known, so any two of its errors may be related."""
    libraries = {name.partition(".")[0] for name in classes if "." in name} - {"builtins"}
    return libraries | {name.rpartition(".")[2] for name in classes}


def escaping_raises(survey: Survey) -> list[Escape]:
    found, clauses = [], _Clauses(survey)
    for run, event in survey.events(Raised):
        raised = getattr(event.site.node, "exc", None)
        if raised is None or not last_name(raised).lstrip("_")[:1].isupper() or last_name(raised) in _NO_FAILURES:
            continue
        classes = (last_name(raised), *_ancestors(event.value))
        fates = {_fate(clause) for clause in clauses.passed(run, event, classes)}
        if "dropped" not in fates:
            found.append(Escape(run, event, classes, "relayed" in fates))
    return found


def raised_failures(survey: Survey, escapes: list[Escape]) -> Iterator[Failure]:
    for run, event, classes, is_relayed in escapes:
        for text in _messages(event):
            failure = failure_at(run, event, "flagged" if is_relayed else "raised", text)._replace(exception=classes)
            if event.block is None and not failure.parameters:
                failure = failure._replace(parameters=tested_parameters(*survey.callers[run]))
            yield failure


def _messages(event: Raised) -> list[str | None]:
    raised = getattr(event.site.node, "exc", None)
    if isinstance(raised, ast.Call) and (raised.args or raised.keywords):
        return wordings(event.value)
    # A class of the project may word its own message.
    return [None if _project_classes(event.value) else ""]


def _project_classes(value: Data) -> list[Class]:
    return [ref.cls if isinstance(ref, Object) else ref for ref in value.refs if isinstance(ref, Object | Class)]


def _ancestors(value: Data) -> list[str]:
    names = [name.removesuffix("()") for name in value.names]
    for cls in _project_classes(value):
        names += [base.name if isinstance(base, External) else base.node.name for base in cls.mro]
    for name in list(names):
        built_in = getattr(builtins, name.removeprefix("builtins."), None)
        if isinstance(built_in, type):
            names += [f"builtins.{base.__name__}" for base in built_in.__mro__[1:-1]]
    return list(dict.fromkeys(names))


def _fate(clause: ast.ExceptHandler) -> str:
    """Whether a clause raises its exception again, relays the message in other words, or drops it."""
    last = clause.body[-1]
    if isinstance(last, ast.Raise) and (last.exc is None or getattr(last.exc, "id", "") == clause.name):
        return "raised"
    told = last.exc if isinstance(last, ast.Raise) else last if isinstance(last, ast.Return) else None
    is_told = told and any(isinstance(node, ast.Name) and node.id == clause.name for node in ast.walk(told))
    return "relayed" if is_told else "dropped"
