"""Parameters of which the model is told nothing but the name and type."""

from __future__ import annotations

import re
from collections.abc import Iterator

from schemalint.catalog.words import phrases, split_words, words
from schemalint.checks.context import Context
from schemalint.checks.prose.descriptions import restates
from schemalint.checks.prose.explanations import (
    explanation,
    head_word,
    is_beside_the_point,
    is_needed,
    is_self_evident,
    is_vaguely_named,
    mentions,
    unexplained,
)
from schemalint.checks.prose.value_sets import needs_enum
from schemalint.checks.text import listing
from schemalint.checks.verbs import tool_verb
from schemalint.model.finding import Finding, Fix
from schemalint.model.intents import DescribeParameters
from schemalint.model.parameter import Parameter
from schemalint.model.tool import Tool

_EFFECT = ", so the model may have to guess what to pass"
_LITERAL = r"""(['"]).*?\1"""
_BRACKETED = r"\[[^][{}]*\]|\{[^][{}]*\}"
_HOW_TO_DESCRIBE = {
    "field": '`{name}: Annotated[..., Field(description="...")]`',
    "annotated": '`{name}: Annotated[..., "..."]`',
    "docstring": "`{name}: ...` under `Args:` in the docstring",
    "schema": "a `description` in the schema of `{name}`",
}


def check_tool(tool: Tool, context: Context) -> Iterator[Finding]:
    missing = [parameter for parameter in unexplained(tool, context) if not parameter.has("const")]
    if not missing:
        return
    unclear = [found for found in missing if not (is_self_evident(tool, found) or _has_own_rule(tool, found, context))]
    unclear = [parameter for parameter in unclear if not _can_be_left_out(tool, parameter)]
    lost = [parameter for parameter in missing if tool.documented.get(parameter.name)]
    if _are_left_out_on_purpose(tool, missing, context):
        unclear = [parameter for parameter in unclear if is_needed(parameter) or parameter in lost]
    pressing = unclear or [parameter for parameter in lost if _loses_something(tool, parameter)]
    shown = _shown_in_calls(tool, context) if pressing else set()
    pressing = [found for found in pressing if found.name not in shown and not is_beside_the_point(tool, found)]
    first = next((parameter for parameter in pressing if parameter in lost), (pressing or lost or missing)[0])
    how = _HOW_TO_DESCRIBE[tool.profile.parameter_text].format(name=first.name)
    if tool.framework == "in-house":
        how = f"wherever your decorator takes the text for `{first.name}` from"
    names = listing(parameter.name for parameter in pressing or missing)
    if 0 < len(pressing) < len(missing):
        names += f" (nor {len(missing) - len(pressing)} more)"
    yield Finding(
        f"`{tool.name}` has no separate description for {names}{_EFFECT if pressing else ''}",
        tool.span_of(*first.pointer),
        f"what the source says of `{first.name}` never reaches the model; move it to {how}"
        if first in lost
        else f"give the meaning, and the unit or format: {how}",
        # Where the tool itself is undescribed, that is the thing to mend first.
        "warning" if pressing and (lost or tool.description) else "note",
        parameters=tuple(parameter.name for parameter in missing),
        fix=_move_from_docstring(tool, lost),
        group=f"tools have no separate description for their parameters{_EFFECT}",
        decision="the text in the source is not sent" if first in lost else "",
    )


def _are_left_out_on_purpose(tool: Tool, missing: list[Parameter], context: Context) -> bool:
    """An author who describes a few of many parameters has picked the tricky ones; one who misses a few forgot them."""
    described = sum(bool(explanation(tool, parameter, context)) for parameter in context.parameters(tool))
    return 0 < described < len(missing)


def _can_be_left_out(tool: Tool, parameter: Parameter) -> bool:
    """The model can do without an optional timeout, or the date or order of a read."""
    verb = tool_verb(tool)
    is_narrowing = not words("parameters.narrowing").isdisjoint(split_words(parameter.name))
    is_read = verb is not None and verb.kind == "read"
    return not is_needed(parameter) and ((is_narrowing and is_read) or head_word(parameter) == "timeout")


def _shown_in_calls(tool: Tool, context: Context) -> set[str]:
    """The parameters that have a value in an example such as `get_topic('/odom', depth=2)`."""
    shown: set[str] = set()
    names = [parameter.name for parameter in context.parameters(tool)]
    for _, after in mentions(tool.name, tool.description or ""):
        flat = re.sub(_LITERAL, "0", after[1:]) if after.startswith("(") else ")"
        while (simpler := re.sub(_BRACKETED, "0", flat)) != flat:
            flat = simpler
        for name, argument in zip(names, flat.partition(")")[0].split(","), strict=False):
            if value := re.match(r"\s*(?:(\w+) ?= ?)?(?:-?\d|[Tt]rue|[Ff]alse)", argument):
                shown.add(value[1] or name)
    return shown


def _loses_something(tool: Tool, parameter: Parameter) -> bool:
    """A plain name can do without its text, unless that is specific. A default shows the scale of a number."""
    text = tool.documented[parameter.name]
    if is_self_evident(tool, parameter) and not is_vaguely_named(parameter):
        is_specific = phrases("parameters.specifics").search(phrases("parameters.default_remarks").sub("", text))
        if not is_specific or type(parameter.schema.get("default")) in (int, float):
            return False
    return not restates(f"{parameter.name} {tool.name}", text, [])


def _has_own_rule(tool: Tool, parameter: Parameter, context: Context) -> bool:
    """Whether vague-parameter-name or free-string-enum warns of it, with a better remedy than prose."""
    is_vague = is_vaguely_named(parameter) and not tool.documented.get(parameter.name)
    return is_vague or needs_enum(tool, parameter, context)


def _move_from_docstring(tool: Tool, lost: list[Parameter]) -> Fix | None:
    places = ((tool.places.get(parameter.pointer), tool.documented[parameter.name]) for parameter in lost)
    texts = tuple((place, text) for place, text in places if place and place.kind != "derived")
    if not texts:
        return None
    intent = DescribeParameters(texts, tool.profile.parameter_text)
    return Fix("Move the parameters' text into the schema", "safe", (intent,))
