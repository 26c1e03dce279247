"""Defaults and examples that their own schema rejects. Models and clients copy them into calls."""

from __future__ import annotations

import json
import re
from collections import Counter
from collections.abc import Iterator

from schemalint.checks.context import Context
from schemalint.checks.prose.explanations import explanation
from schemalint.checks.schema.faults import Change, Fault, Repair, is_output, show
from schemalint.checks.schema.subschemas import Subschema
from schemalint.checks.schema.validity.instances import Judge
from schemalint.model.span import Span
from schemalint.model.tool import Tool

_COPIED = "a model or client that sends it is refused"
_LONGEST_VALUE = 3
"""In words: a longer default is likely to be prose."""


def sample_faults(nodes: list[Subschema], tool: Tool, context: Context) -> Iterator[Fault]:
    judge = Judge(nodes[0].schema)
    # The framework made up their types or defaults, and other rules name the cause.
    made_up = {*tool.unannotated, *tool.variadic, *(name for loss in tool.losses for name in loss.stand_ins)}
    for node in nodes:
        if node.names and node.names[0] in made_up:
            continue
        if "default" in node.schema and (objection := judge.objection(node.schema["default"], node.schema)):
            if node.schema["default"] is not None:
                yield _wrong_default(node, objection, judge)
            elif tool.profile.publishes_null:
                yield _null_default(node, tool, context)
        for index, example in enumerate(node.entries("examples")):
            if objection := judge.objection(example, node.schema):
                problem, help = f"gives the example `{show(example)}`", "correct the example, or widen the schema"
                yield Fault(node, ("examples", index), problem, help, f"{objection}, so {_COPIED}", "warning")
                break
    for index, example in enumerate(tool.input_examples):
        if objection := judge.objection(example, tool.input_schema):
            effect = f"{objection}, so Anthropic refuses the whole request"
            problem, help = f"has the input example `{show(example)}`", "correct the example, or widen the schema"
            yield Fault(Subschema({}, ("input_examples",)), (index,), problem, help, effect)


def _null_default(node: Subschema, tool: Tool, context: Context) -> Fault:
    change = Change(node.pointer, remove=("default",), makes_optional=True)
    place = tool.places.get(node.pointer)
    is_annotated = tool.profile.generates_schema or (place is not None and place.kind == "field")
    if is_annotated:
        title, help = "Allow None in the annotation", "add `| None` to the type of {terms}"
    else:
        title, help = "Remove the null default", "remove the default, or add `null` to the type"
    # The mcp SDK decodes JSON in a string argument, unless the annotation is exactly `str`.
    changes_calls = tool.profile.generates_schema and tool.framework == "mcp" and node.types == ["string"]
    repair = Repair(title, "unsafe" if changes_calls else "safe", (change,))
    problem = "has a null default that its type does not allow"
    fault = Fault(node, ("default",), problem, help, _COPIED, "warning", node.names[-1:], repair)
    if is_output(tool, context):
        return fault._replace(help=f"remove the default if a value is needed; otherwise {help}", severity="note")
    # Clients fill in a published default. An agent's own model leaves the argument out.
    is_published = context.server.is_mcp or tool.profile.target == "mcp" or not is_annotated
    if is_annotated and tool.profile.validates == "nothing":
        return fault._replace(effect="a client that validates its calls refuses it", severity="note")
    # One line that builds many parameters is mended at once, where a way of writing has to be changed everywhere.
    is_built = place is not None and context.derive_for(tool, _uses_of_places)[place.span] > 1
    return (
        fault if is_published and (is_built or _invites_null(node, tool, context)) else fault._replace(severity="note")
    )


def _uses_of_places(tool: Tool, context: Context) -> Counter[Span]:
    return Counter(tool.span_of(*parameter.pointer) for parameter in context.parameters(tool))


def _invites_null(node: Subschema, tool: Tool, context: Context) -> bool:
    own = (found for found in context.parameters(tool, nested=True) if found.pointer == node.pointer)
    # `explanation` takes "None for all" for a placeholder.
    said = (f"{explanation(tool, it, context)} {it.description} {tool.documented.get(it.name, '')}" for it in own)
    return any(re.search(r"\b(?:None|null)\b", text) for text in said)


def _wrong_default(node: Subschema, objection: str, judge: Judge) -> Fault:
    default = node.schema["default"]
    help, repair = "default to a value that the schema allows, or widen the schema", None
    unquoted = _unquoted(default)
    if unquoted is not None and not judge.objection(unquoted, node.schema):
        help = f"write it without quotes: `{show(unquoted)}`"
        repair = Repair("Unquote the default", "safe", (Change(node.pointer, (("default", unquoted),)),))
    elif isinstance(default, str) and len(default.split()) > _LONGEST_VALUE and "description" not in node.schema:
        help = "if this is its description, give it as `description`: the first argument of `Field` is the default"
    effect = f"{objection}, so {_COPIED}"
    return Fault(node, ("default",), f"has the default `{show(default)}`", help, effect, "warning", repair=repair)


def _unquoted(default: object) -> int | float | bool | None:
    if not isinstance(default, str) or len(default) > 30:
        return None
    try:
        value = json.loads(default.lower())
    except ValueError:
        return None
    return value if isinstance(value, (int, float)) else None
