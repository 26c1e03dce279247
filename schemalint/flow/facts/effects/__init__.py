"""What a handler does to files, databases, services and the server's own state."""

from __future__ import annotations

import ast

from schemalint.catalog.ability_words import action_in
from schemalint.catalog.words import words
from schemalint.flow.facts.effects.calls import OpaqueCall, first_group, group_of, is_housekeeping
from schemalint.flow.facts.effects.methods import operation_in
from schemalint.flow.facts.effects.requests import HTTP_METHODS, is_request
from schemalint.flow.facts.effects.sightings import Sighting, sightings
from schemalint.flow.facts.failures import is_broad
from schemalint.flow.facts.survey import Survey, function_name
from schemalint.flow.facts.syntax import name_words
from schemalint.flow.summaries.events import Entered
from schemalint.model.handler import POST, Effect

__all__ = ["HTTP_METHODS", "MUTATIONS", "find_effects", "first_group", "group_of", "is_request"]

_MAX_DEPTH = 6
"""Of the helpers above a change that is surely the tool's own. Clients wrap a request in about as many."""
_MAX_DEPTH_WITHOUT_ARGUMENTS = 2
"""The same for a change that no argument reaches, which further down is the server's bookkeeping."""
MUTATIONS = frozenset(("write", "delete", "send", "pay"))

Names = list[tuple[str, ...]]
"""The words in the name of each function between a tool's own and an effect, from the innermost on."""


def find_effects(survey: Survey, function: ast.AST | None) -> tuple[tuple[Effect, ...], tuple[Effect, ...]]:
    """The effects, and the calls whose effect is not known. `function` is the tool's own, whose name plays no part."""
    found = survey.gather(sightings)
    writes_file = any(it.is_on_file and it.effect.kind == "write" and it.effect.what[-3:] != "dir" for it in found)
    effects: dict[Effect, None] = {}
    opaque_calls: dict[Effect, None] = {}
    for seen in found:
        effect = seen.effect
        if type(effect) is OpaqueCall:
            helpers = _helpers(survey, seen, function)
            if named := _as_its_callers_say(survey, seen, helpers):
                effects[named] = None
            elif not _is_preparation(effect, helpers):
                opaque_calls[Effect(*effect)] = None
        elif effect.kind == "read" and seen.is_on_file and not effect.parameters:
            is_own = _is_preparation(effect, _helpers(survey, seen, function), "abilities.configuring")
            effects[effect._replace(is_incidental=effect.is_incidental or is_own)] = None
        elif effect.kind not in MUTATIONS:
            effects[effect] = None
        elif not _is_private_machinery(effect, helpers := _helpers(survey, seen, function)):
            is_in_decorator = _is_in_decorator(survey, seen, function)
            effects[_judged(survey, seen, helpers, writes_file)._replace(is_in_decorator=is_in_decorator)] = None
    # Where the statements are known, a commit adds nothing. With an object mapper, it may be all that shows.
    has_statements = any(effect.is_query for effect in effects)
    return tuple(effects), tuple(it for it in opaque_calls if not (has_statements and it.what.endswith(".commit")))


def _helpers(survey: Survey, seen: Sighting, function: ast.AST | None) -> Names:
    """What stands around the tool's own function, such as a decorator called `audited`, says nothing of its work."""
    stack = [caller for caller, _ in survey.stack(seen.summary, seen.event)][:-1]
    own = next((depth for depth, helper in enumerate(stack) if helper.site.node is function), len(stack))
    return [name_words(function_name(helper)) for helper in stack[:own]]


def _is_in_decorator(survey: Survey, seen: Sighting, function: ast.AST | None) -> bool:
    if any(caller.site.node is function for caller, _ in survey.stack(seen.summary, seen.event)):
        return False
    return bool(getattr(function, "decorator_list", ())) and any(it.site.node is function for it in survey.callers)


def _as_its_callers_say(survey: Survey, seen: Sighting, helpers: Names) -> Effect | None:
    """For a call that only carries a request: within `create_issue`, or below `send_command("delete_object")`."""
    call = Effect(*seen.effect)
    if call.what != POST and words("running.sending").isdisjoint(name_words(call.what.rpartition(".")[2])):
        return None
    callers = [event for _, event in survey.stack(seen.summary, seen.event)][1:]
    for name, entered in zip(helpers, callers, strict=False):
        action = action_in(name)
        if type(entered) is Entered and not words("running.sending").isdisjoint(name):
            action = next(filter(None, map(operation_in, entered.arguments.positional[:2])), None)
        elif call.what != POST or (action and action.verb in ("make", "get", "fetch")):
            continue
        if action and action.kind != "execute":
            is_unclear = action.is_noun or action.verb in words("abilities.loading")
            return None if is_unclear else call._replace(kind=action.kind)
    return None


def _is_private_machinery(effect: Effect, helpers: Names) -> bool:
    """A private variable that is changed below the tool's own helpers holds clients and the like, and not records."""
    return effect.what.startswith("_") and effect.what.isidentifier() and len(helpers) >= _MAX_DEPTH_WITHOUT_ARGUMENTS


def _judged(survey: Survey, seen: Sighting, helpers: Names, writes_file: bool) -> Effect:
    effect = seen.effect
    is_tidying = _is_tidying(survey, seen, writes_file)
    is_aside = seen.is_on_file and bool(helpers) and not effect.parameters
    is_deep = len(helpers) > (_MAX_DEPTH if effect.parameters else _MAX_DEPTH_WITHOUT_ARGUMENTS)
    is_doubtful = is_tidying or is_aside or is_deep or is_housekeeping(word for name in helpers for word in name)
    is_local = seen.is_on_file or effect.is_in_memory
    is_incidental = is_tidying or _is_preparation(effect, helpers) or (is_local and is_deep)
    is_incidental = is_incidental or (is_aside and (effect.kind == "delete" or not effect.certain))
    return effect._replace(
        certain=effect.certain and not is_doubtful, is_incidental=effect.is_incidental or is_incidental
    )


def _is_tidying(survey: Survey, seen: Sighting, writes_file: bool) -> bool:
    """Beside a write, a removal replaces a file. After a failure, code tidies up, rolls back or raises the alarm."""
    if seen.is_on_file and writes_file and seen.effect.kind == "delete":
        return True
    blocks = survey.blocks(seen.summary, seen.event)
    clauses = (block.node for block in blocks if isinstance(block.node, ast.ExceptHandler))
    return any(seen.is_on_file or (seen.effect.kind in ("delete", "send") and is_broad(each)) for each in clauses)


def _is_preparation(effect: Effect, helpers: Names, preparing: str = "abilities.preparing") -> bool:
    """Whether a helper does it to keep the server's books, or to get ready for the tool's own work."""
    if any(not words("abilities.bookkeeping").isdisjoint(name) for name in helpers):
        return True
    if any(name[:1] == ("log",) for name in helpers):
        return True
    return not effect.parameters and any(not words(preparing).isdisjoint(name) for name in helpers)
