"""Whether a handler waits for a person to agree."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from functools import lru_cache

from schemalint.catalog.words import words
from schemalint.flow.facts.effects import first_group
from schemalint.flow.facts.survey import Survey, enclosing, function_name, is_refused_on
from schemalint.flow.facts.syntax import exits, name_words, outline, spoken_name
from schemalint.flow.summaries.events import Called, Entered, Event, Summary, Tested
from schemalint.flow.summaries.traces import Way
from schemalint.model.span import Span

_MAX_PROMPT_DEPTH = 2
"""Of the helpers around the call that asks."""


def asks_user(survey: Survey) -> bool:
    return any(survey.gather(_asks_about_the_call))


def tests_of_consent(summary: Summary) -> Iterator[Span]:
    """As `if not is_confirmed(key): return`. Who gives the answer is not seen, so it is no proof."""
    for event in summary.events_of(Tested):
        node = event.site.node
        if isinstance(node, ast.If) and (exits(node.body) or exits(node.orelse)):
            # Without arguments, `booking.is_confirmed()` is the state of a record.
            calls = (it for it in outline(summary.site.node).sources(node.test) if isinstance(it, ast.Call))
            asked = (it for it in calls if it.args or it.keywords or isinstance(it.func, ast.Name))
            if any(_looks_answer_up(spoken_name(call.func)) for call in asked):
                yield event.site.module.span(node.test)


@lru_cache(maxsize=4096)
def _looks_answer_up(function: str) -> bool:
    name = name_words(function)
    return bool(name) and name[0] in words("authority.lookups") and name[-1] in words("authority.answers")


def is_approved(way: Way, may_ask_later: bool) -> bool:
    """Whether a person is asked whenever the call is reached, and the answer can end the function that asks."""
    for summary, step in way:
        for event in summary.events:
            if event.site.node is step.site.node and not (may_ask_later and type(step) is Called):
                break
            is_asked = _prompts(event, _MAX_PROMPT_DEPTH) and _arms(event) <= _arms(step)
            if is_asked and is_refused_on(summary, event.site.node):
                return True
    return False


def _prompts(event: Event, depth: int) -> bool:
    if type(event) is Entered:
        return depth > 0 and any(_prompts(it, depth - 1) and not _arms(it) for it in event.summary.events)
    # A form may only ask for a missing value.
    return type(event) is Called and "elicit" not in event.method and first_group(event.names) == "consent"


def _arms(event: Event) -> set[tuple[ast.AST, bool]]:
    return {(it.node, it.taken) for it in enclosing(event) if not isinstance(it.node, ast.Try)}


def _asks_about_the_call(summary: Summary) -> Iterator[bool]:
    """Consent to telemetry holds nothing back."""
    if words("abilities.tracking").isdisjoint(name_words(summary.site.module.name)):
        yield from _requests_for_consent(summary)


def _requests_for_consent(summary: Summary) -> Iterator[bool]:
    if _asks(function_name(summary)):
        yield True
    for call in summary.events_of(Called):
        if _always_asks(call.names, call.method) or (
            _is_callback(call.method) and is_refused_on(summary, call.site.node)
        ):
            yield True
    for entered in summary.events_of(Entered):
        node = entered.site.node
        if isinstance(node, ast.Call) and _is_callback(spoken_name(node.func)) and is_refused_on(summary, node):
            yield True


@lru_cache(maxsize=4096)
def _always_asks(names: tuple[str, ...], method: str) -> bool:
    return _asks(method) or first_group(names) == "consent"


@lru_cache(maxsize=4096)
def _asks(function: str) -> bool:
    """`require_approval`, `confirm_with_user`; not `confirm_order`."""
    name = set(name_words(function))
    confirmations = words("authority.confirmations") - {"dry", "preview"}
    return not (name.isdisjoint(confirmations) or name.isdisjoint(words("authority.asking")))


@lru_cache(maxsize=4096)
def _is_callback(function: str) -> bool:
    """`confirm`, `approval_hook`, `on_delete_permission`; not `confirm_order` or `has_permission`."""
    name = name_words(function)
    said = [word for word in name if word not in words("authority.callbacks")]
    return bool(said) and said[-1] in words("authority.verdicts") and (len(said) == 1 or name[0] == "on")
