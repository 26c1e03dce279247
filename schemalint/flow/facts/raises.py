"""The `raise` statements whose message gets out of a handler."""

from __future__ import annotations

import ast
import builtins
import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain, islice
from typing import NamedTuple

from schemalint.catalog.words import words
from schemalint.flow.facts.failures import caught_names, clause_around, failure_at, tested_parameters
from schemalint.flow.facts.messages import EXCEPTION, wordings
from schemalint.flow.facts.prechecks import forestalled_raises
from schemalint.flow.facts.survey import Survey, whole_parameter
from schemalint.flow.facts.syntax import spoken_name
from schemalint.flow.summaries.events import Called, Caught, Entered, Event, Raised, Returned, Summary
from schemalint.flow.syntax import kept_on_node, nodes_in
from schemalint.flow.values.data import FlowValue, Object
from schemalint.model.handler import Failure
from schemalint.python.values import Class, External, Function

# These steer the framework or mark code that is never meant to run.
_NO_FAILURES = ("ApprovalRequired", "CallDeferred", "NotImplementedError", "StopIteration", "CancelledError")
_HTTP_ERRORS = (
    "Exception",
    "BaseException",
    "HTTPError",
    "HTTPStatusError",
    "RequestException",
    "ClientError",
    "ClientResponseError",
)
_LOGS = re.compile(r"(?i)print$|(?:self\.)?_?log(?:ger|ging)?\.")


class Escape(NamedTuple):
    summary: Summary
    event: Raised
    classes: tuple[str, ...]
    is_relayed: bool = False
    """It is caught, but its message is passed on in another failure."""


class _Clause(NamedTuple):
    node: ast.ExceptHandler
    caught: set[str]
    fate: str
    is_of_manager: bool


def _clauses_in(summary: Summary) -> Iterator[_Clause]:
    for event in summary.events_of(Caught):
        if isinstance(clause := event.site.node, ast.ExceptHandler):
            names = (*event.classes.names, *[cls.node.name for cls in _project_classes(event.classes)])
            yield _Clause(clause, _keys(names + caught_names(clause)), _fate(clause), _is_manager(summary.site.node))


@kept_on_node
def _is_manager(function: ast.AST) -> bool:
    return any(spoken_name(it).endswith("contextmanager") for it in getattr(function, "decorator_list", ()))


class _Clauses:
    """The `except` clauses of a handler."""

    def __init__(self, survey: Survey) -> None:
        self._survey = survey
        self._by_node = {clause.node: clause for clause in survey.gather(_clauses_in)}
        self._of_managers = [node for node, clause in self._by_node.items() if clause.is_of_manager]

    def fate(self, summary: Summary, event: Event, names: set[str]) -> str:
        """That of the clause that ends an exception; `raised` if none does."""
        if not self._by_node:
            return "raised"
        for block in self._survey.blocks(summary, event):
            if (clauses := getattr(block.node, "handlers", None)) and (fate := self._fate_in(clauses, names)):
                return fate
        # The walk does not show which code a context manager surrounds, so it is taken to surround all.
        is_surrounded = self._of_managers and clause_around(event) not in self._of_managers
        return (is_surrounded and self._fate_in(self._of_managers, names)) or "raised"

    def catching(self, summary: Summary, event: Event, names: set[str]) -> Iterator[_Clause]:
        """Of each `try` around the event, from the innermost on, the clause that takes such an exception."""
        for block in self._survey.blocks(summary, event):
            clauses = filter(None, map(self._by_node.get, getattr(block.node, "handlers", ())))
            yield from islice((clause for clause in clauses if not names.isdisjoint(clause.caught)), 1)

    def _fate_in(self, clauses: list[ast.ExceptHandler], names: set[str]) -> str | None:
        """None if the exception goes on."""
        for clause in filter(None, map(self._by_node.get, clauses)):
            if not names.isdisjoint(clause.caught):
                return None if clause.fate == "raised" else clause.fate
        return None


@lru_cache(maxsize=1024)
def _keys(classes: tuple[str, ...]) -> set[str]:
    """What classes are matched by. A library's hierarchy is not known, so any two of its errors may be related."""
    libraries = {name.partition(".")[0] for name in classes if "." in name} - {"builtins"}
    return libraries | {name.rpartition(".")[2] for name in classes}


def escaping_raises(survey: Survey) -> list[Escape]:
    clauses = _Clauses(survey)
    fates = ((it, _fate_of(survey, clauses, it, names)) for it, names in survey.gather(_raises_in))
    return [it._replace(is_relayed=True) if fate == "relayed" else it for it, fate in fates if fate != "dropped"]


def _fate_of(survey: Survey, clauses: _Clauses, escape: Escape, names: set[str]) -> str:
    """Pydantic turns a validator's `ValueError` into a `ValidationError`."""
    if "ValueError" in names:
        stack = [summary for summary, _ in survey.stack(escape.summary, escape.event)]
        # Before the tool's own function, it is a refusal of the arguments, which the framework words itself.
        if stack and stack[-1] is not survey.root.events_of(Entered)[-1].summary:
            return "relayed"
        if any(_is_validator(summary.site.node) for summary in stack):
            names = names | {"ValidationError", "pydantic", "pydantic_core"}
    return clauses.fate(escape.summary, escape.event, names)


@kept_on_node
def _is_validator(function: ast.AST) -> bool:
    return any(spoken_name(it).endswith("validator") for it in getattr(function, "decorator_list", ()))


def is_uncaught(survey: Survey, summary: Summary, call: Called) -> bool:
    """Whether an error that a library raises in this call reaches the framework."""
    library = call.names[0].partition(".")[0]
    return _Clauses(survey).fate(summary, call, _keys((f"{library}.HTTPError", *_HTTP_ERRORS))) == "raised"


def is_withheld(survey: Survey, summary: Summary, call: Called) -> bool:
    """Whether the clause that ends an HTTP error of this call does no more with its text than log it."""
    for clause in _Clauses(survey).catching(summary, call, set(_HTTP_ERRORS)):
        ending = getattr(clause.node.body[-1], "value", None)
        ending = ending.value if isinstance(ending, ast.Await) else ending
        helpers = [event.summary for _, event in survey.events(Entered) if event.site.node is ending]
        is_replaced = bool(helpers) and all(map(_raises_own_words, helpers))
        if _uses_text(clause.node, clause.node.body[:-1] if is_replaced else clause.node.body):
            return False
        if not any(isinstance(node, ast.Raise) and not node.exc for node in nodes_in(clause.node)):
            return True
    return False


def _raises_own_words(helper: Summary) -> bool:
    """Whether it always raises, and does no more with the exception that it is given than log it."""
    summaries = helper.with_callees()
    raised = [event for summary in summaries for event in summary.events_of(Raised)]
    given = [data for summary in summaries for call in summary.events_of(Called) for data in call.arguments.values()]
    is_new = all(isinstance(getattr(event.site.node, "exc", None), ast.Call) for event in raised)
    told = (*given, *(event.value for event in raised))
    return not helper.returns and is_new and not any(EXCEPTION in data.labels for data in told)


def _uses_text(clause: ast.ExceptHandler, statements: list[ast.stmt]) -> bool:
    pending: list[ast.AST] = [*statements]
    for node in pending:
        match node:
            case ast.Name(name) if name == clause.name:
                return True
            case ast.Attribute(_, "format_exc" | "exc_info"):
                return True
            case ast.Attribute(_, "status_code" | "status" | "text" | "reason" | "reason_phrase"):
                continue
            case ast.Expr(ast.Call(function)) if _LOGS.match(ast.unparse(function)):
                continue
            case ast.If(test) | ast.IfExp(test) if not any(type(it) is ast.NamedExpr for it in nodes_in(test)):
                # A test only chooses the words.
                pending += (child for child in ast.iter_child_nodes(node) if child is not test)
            case ast.Raise(raised):
                # The cause after `from` is not part of the message.
                pending += [raised] if raised else []
            case _:
                pending += ast.iter_child_nodes(node)
    return False


def _raises_in(summary: Summary) -> Iterator[tuple[Escape, set[str]]]:
    """Each with the names by which a clause may catch it."""
    for event in summary.events_of(Raised):
        raised = getattr(event.site.node, "exc", None)
        name = spoken_name(raised) if raised else ""
        if name.lstrip("_")[:1].isupper() and name not in _NO_FAILURES:
            classes = _classes(event)
            yield Escape(summary, event, classes), _keys(("Exception", "BaseException", *classes))


def _classes(event: Raised) -> tuple[str, ...]:
    return spoken_name(getattr(event.site.node, "exc", event.site.node)), *_ancestors(event.value)


def raised_failures(survey: Survey, escapes: list[Escape]) -> Iterator[Failure]:
    forestalled = forestalled_raises(survey) if escapes else set()
    for summary, event, _, is_relayed in escapes:
        if (summary, event.site.node) in forestalled:
            continue
        for failure in survey.study(_relayed if is_relayed else _raised, summary, event):
            if event.block is None and not failure.parameters:
                failure = failure._replace(parameters=tested_parameters(*survey.callers[summary]))
            is_doubtful = failure.parameters and not is_relayed and not _is_foreseen(survey, summary, event)
            yield failure._replace(certain=False) if is_doubtful else failure


def _is_foreseen(survey: Survey, summary: Summary, event: Raised) -> bool:
    """Whether an argument can lead here. A check of a type, or a last resort for a derived value, may be dead code."""
    if any(_is_validator(each.site.node) for each, _ in survey.stack(summary, event)):
        # What becomes of a `ValidationError` in a tool's body differs between frameworks and versions.
        return False
    branch = event.block.node if event.block else None
    if isinstance(branch, ast.If) and any(spoken_name(node) == "isinstance" for node in nodes_in(branch.test)):
        return False
    if event.block and event.block.taken:
        return True
    given = (inner for value in summary.parameters.values() for inner in (value, *value.contents()))
    return any(map(whole_parameter, given))


def _raised(summary: Summary, event: Raised) -> list[Failure]:
    return [failure_at(summary, event, "raised", text)._replace(exception=_classes(event)) for text in _messages(event)]


def _relayed(summary: Summary, event: Raised) -> list[Failure]:
    return [
        failure_at(summary, event, "flagged", text)._replace(exception=_classes(event)) for text in _messages(event)
    ]


def _messages(event: Raised) -> list[str | None]:
    raised = getattr(event.site.node, "exc", None)
    if isinstance(raised, ast.Call) and (raised.args or raised.keywords):
        return wordings(event.value)
    # A class of the project may word its own message.
    return [None if _project_classes(event.value) else ""]


def told_part(event: Returned | Raised) -> FlowValue:
    """The text of a project's exception is made of its arguments, and of the attributes that `__str__` reads."""
    value, classes = event.value, _project_classes(event.value)
    if type(event) is not Raised or not classes or not value.fields:
        return value
    wording = (method.node for cls in classes if isinstance(method := cls.find("__str__"), Function))
    read = words("errors.message_keys").union(spoken_name(node) for method in wording for node in nodes_in(method))
    return value.but(fields={name: inner for name, inner in value.fields.items() if name in read})


def _project_classes(value: FlowValue) -> list[Class]:
    return [ref.cls if isinstance(ref, Object) else ref for ref in value.refs if isinstance(ref, (Object, Class))]


def _ancestors(value: FlowValue) -> list[str]:
    names = [name.removesuffix("()") for name in value.names]
    for cls in _project_classes(value):
        names += [base.name if isinstance(base, External) else base.node.name for base in cls.mro]
    return list(dict.fromkeys([*names, *chain.from_iterable(map(_built_in_ancestors, names))]))


@lru_cache(maxsize=1024)
def _built_in_ancestors(name: str) -> list[str]:
    built_in = getattr(builtins, name.removeprefix("builtins."), None)
    return [f"builtins.{base.__name__}" for base in built_in.__mro__[1:-1]] if isinstance(built_in, type) else []


@kept_on_node
def _fate(clause: ast.ExceptHandler) -> str:
    """Whether a clause raises its exception again, relays the message in other words, or drops it."""
    last = clause.body[-1]
    if isinstance(last, ast.Raise) and (last.exc is None or getattr(last.exc, "id", "") == clause.name):
        return "raised"
    told = last.exc if isinstance(last, ast.Raise) else last if isinstance(last, ast.Return) else None
    is_told = told and any(isinstance(node, ast.Name) and node.id == clause.name for node in nodes_in(told))
    return "relayed" if is_told else "dropped"
