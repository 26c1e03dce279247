"""What a tool does that cannot be taken back, by its code and by its name."""

from __future__ import annotations

from itertools import takewhile
from typing import NamedTuple

from schemalint.catalog.words import is_listed, is_noun, split_words, words
from schemalint.checks.verbs import Verb, name_verb
from schemalint.model.ability import DOING, AbilityKind
from schemalint.model.handler import Effect, Handler
from schemalint.model.parameter import parameters
from schemalint.model.span import Label
from schemalint.model.tool import Tool

IRREVERSIBLE: tuple[AbilityKind, ...] = ("pay", "delete", "send")


class Act(NamedTuple):
    kind: AbilityKind
    """One of `IRREVERSIBLE`."""
    certain: bool
    effect: Effect | None
    """Where the code does it, if that was seen."""
    cancels: str = ""
    """The booking, order or the like that it gives up."""

    @property
    def doing(self) -> str:
        return f"cancels the {self.cancels}" if self.cancels else DOING[self.kind]


def irreversible_act(tool: Tool) -> Act | None:
    name = split_words(tool.name)
    is_slight = any(is_listed(word, "authority.slight_objects") for word in name)
    effects = effects_of(tool, *IRREVERSIBLE)
    verb = name_verb(tool.name)
    if effects and effects[0].certain:
        is_slight = is_slight and not empties_store(effects[0])
        is_certain = not (is_slight or _loses_nothing(effects[0], verb, name))
        if effects[0].kind == "delete" and verb and verb.word in words("authority.cancelling"):
            commitment = _commitment(name, verb)
            return Act("delete", is_certain and bool(commitment), effects[0], commitment)
        return Act(effects[0].kind, is_certain, effects[0])
    if verb is None or verb.kind not in IRREVERSIBLE or not words("authority.rehearsals").isdisjoint(name):
        return None
    if len(name) == 1 and verb.word in words("authority.endings"):
        return None
    effect = next((effect for effect in effects if effect.kind == verb.kind), None)
    if effect and all(other.is_recoverable for other in effects):
        return None
    # The removal of a temporary file is no evidence of what the name says.
    effect = next((effect for effect in effects if effect.kind == verb.kind and not effect.is_incidental), None)
    if verb.word in words("authority.cancelling") and (commitment := _commitment(name, verb)):
        return Act(verb.kind, not is_slight, effect, commitment)
    if is_grave(verb.word, name):
        return Act(verb.kind, not is_slight, effect)
    # In `remove_user_from_group`, the user stays.
    objects = [word for word in name if word != verb.word]
    is_valuable = len(objects) == 1 and is_noun(objects[0], "authority.valuables", "authority.stores")
    return (
        Act(verb.kind, is_valuable and verb.word in words("authority.removing"), effect)
        if verb.kind == "delete"
        else None
    )


def empties_store(effect: Effect) -> bool:
    return not words("authority.wiping").isdisjoint(split_words(effect.what))


def _loses_nothing(effect: Effect, verb: Verb | None, name: list[str]) -> bool:
    """Whether a deletion only replaces something, ends a membership, or resets the server's own state."""
    if effect.kind != "delete":
        return False
    if effect.is_in_memory and not words("authority.tidying").isdisjoint(name[:1]):
        return not any(is_noun(word, "authority.valuables") for word in (*name, *split_words(effect.what)))
    if verb and verb.word in words("authority.removing") and effect.what.startswith("HTTP"):
        return any(is_noun(word, "authority.detaching") for word in name)
    kind = verb.kind if verb else None
    return kind in ("create", "update") or (kind != "delete" and not words("authority.rebuilding").isdisjoint(name[:1]))


def _commitment(name: list[str], verb: Verb) -> str:
    """The object of the verb: `order` in `cancel_order_by_id`, but not in `cancel_order_export`."""
    after = name[name.index(verb.word) + 1 :]
    objects = list(takewhile(lambda word: word not in ("by", "for", "tool"), after)) or name[:-1]
    return objects[-1] if objects and is_noun(objects[-1], "authority.commitments") else ""


def is_grave(verb: str, name: list[str]) -> bool:
    """Whether this verb of a name leaves no doubt that the tool deletes, pays or sends."""
    if verb in words("verbs.also_nouns") and name[0] != verb and name[-1] != verb:
        return False
    if verb in words("authority.endings"):
        return any(map(is_whole, name))
    if verb in words("authority.grave_pairs"):
        return any(is_listed(word, "authority.grave_objects") for word in name)
    return verb in words("authority.grave_verbs")


def is_whole(word: str) -> bool:
    return is_noun(word, "authority.valuables", "authority.wholes")


def followed_in_full(tool: Tool) -> Handler | None:
    """Only there does a check that was not seen not exist."""
    handler = tool.handler
    if handler is None or handler.exhausted or handler.is_widened or handler.is_shared or handler.unknown_callee:
        return None
    return handler if handler.handled else None


def effects_of(tool: Tool, *kinds: str) -> list[Effect]:
    """The handler's effects of these kinds: the certain ones first, then in the order of `kinds`."""
    effects = [effect for effect in tool.handler.effects if effect.kind in kinds] if tool.handler else []
    return sorted(effects, key=lambda effect: (not effect.certain, kinds.index(effect.kind)))


def evidence(effect: Effect | None) -> tuple[Label, ...]:
    return (Label(effect.span, f"`{effect.what}` {DOING[effect.kind]}"),) if effect else ()


def waits_for_consent(tool: Tool) -> bool:
    if tool.needs_approval or (tool.handler and tool.handler.asks_user):
        return True
    return any(_confirms(split_words(parameter.name), tool) for parameter in parameters(tool, nested=True))


def _confirms(name: list[str], tool: Tool) -> bool:
    said = words("authority.confirmations").intersection(name)
    # The `approval_id` of `cancel_approval` picks a record, as a booking's `confirmation_number` does.
    return bool(said) and name[-1] != "number" and not (name[-1] == "id" and said <= set(split_words(tool.name)))
