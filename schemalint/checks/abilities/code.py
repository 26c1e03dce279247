"""The abilities that a tool's code shows. Its name, description and hints play no part."""

from __future__ import annotations

import re
from collections.abc import Iterator

from schemalint.catalog.words import split_words, words
from schemalint.checks.context import Context
from schemalint.model.ability import Ability
from schemalint.model.handler import Handler
from schemalint.model.parameter import Parameter
from schemalint.model.span import Label
from schemalint.model.tool import Tool

_RUNNING_SINKS = ("shell", "argv", "eval", "sql", "template")


def lost_code(tool: Tool) -> Label | None:
    """Why the tool's code, or a part that may do anything, was not read."""
    handler = tool.handler
    if tool.unfollowed:
        return Label(tool.unfollowed.span, "its code could not be followed")
    if handler is None:
        return Label(tool.span, "there is no code to read")
    if handler.unknown_callee:
        return Label(handler.unknown_callee.span, "its arguments go to a function that could not be identified")
    if handler.is_shared or not handler.handled:
        return Label(handler.span, "its branch of the dispatcher could not be found")
    if handler.is_widened or handler.exhausted:
        return Label(handler.span, "it reaches so much code that only a part was followed")
    return None


def in_code(tool: Tool, context: Context) -> list[Ability]:
    if (handler := tool.handler) is None:
        return []
    # What an argument reaches comes first: it is the tool's job, and the rest is on the way there.
    effects = sorted(handler.effects, key=lambda effect: not effect.parameters)
    return [
        *_running(handler, context.derive_for(tool, program_parameters)),
        *(
            Ability(effect.kind, "code", effect.what, effect.span, effect.target, effect.is_chosen, effect.is_query)
            for effect in effects
            if effect.kind != "execute" and not effect.is_incidental
        ),
    ]


def _running(handler: Handler, programs: dict[str, bool]) -> Iterator[Ability]:
    """A fixed program or statement with the model's values is not this, even where they are spliced in unsafely."""
    effects = {it.span: it for it in reversed(handler.effects) if it.kind == "execute" and not it.is_incidental}
    for flow in handler.sinks:
        if flow.kind in _RUNNING_SINKS and (flow.by_design or any(name in programs for name in flow.parameters)):
            callee = re.findall(r"`([^`]+)`", flow.trace[-1].message)[-1]
            effect = effects.pop(flow.call, None)
            target, is_query = (effect.target, effect.is_query) if effect else ("", flow.kind == "sql")
            yield Ability("execute", "code", callee, flow.call, target, is_query=is_query)
    for effect in effects.values():
        if effect.is_chosen or any(name in programs for name in effect.parameters):
            yield Ability("execute", "code", effect.what, effect.span, effect.target, is_query=effect.is_query)
    for call in handler.opaque_calls:
        given = [programs[name] for name in call.parameters if name in programs]
        if given and not words("abilities.running").isdisjoint(split_words(call.what)):
            yield Ability("execute", "code", call.what, call.span, call.target, is_query=all(given))


def program_parameters(tool: Tool, context: Context) -> dict[str, bool]:
    """The free-form parameters that are named as a command, code or query, each with whether it is a query."""
    found = {}
    for parameter in context.parameters(tool, nested=True):
        *before, last = split_words(parameter.name.rpartition("/")[2]) or [""]
        if last in ("query", "statement", "string", "text") and before:
            last = before.pop()
        is_code = last == "code" and (not before or before[-1] in words("abilities.languages"))
        if (is_code or last in words("abilities.commands", "abilities.queries")) and _is_text(parameter):
            found[parameter.name] = last in words("abilities.queries")
    return found


def _is_text(parameter: Parameter) -> bool:
    is_open = not parameter.has("enum", "const", "pattern")
    return is_open and (not parameter.types or not parameter.types.isdisjoint({"string", "array"}))
