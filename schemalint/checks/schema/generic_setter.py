"""A tool in which the caller picks the field or table, and the value."""

from __future__ import annotations

from collections.abc import Iterator

from schemalint.catalog.words import is_noun, split_words
from schemalint.checks.context import Context
from schemalint.checks.prose.setters import Setter, find_setter
from schemalint.checks.text import listing
from schemalint.checks.verbs import tool_verb
from schemalint.model.finding import Finding
from schemalint.model.handler import Handler
from schemalint.model.span import Label, Span
from schemalint.model.tool import Tool


def check_tool(tool: Tool, context: Context) -> Iterator[Finding]:
    if not (setter := find_setter(tool, context)):
        return
    target, value = setter.target.name, setter.value.name
    how = f"the keys of `{target}`" if target == value else f"`{target}`"
    test = _own_test(tool, setter)
    is_sure = setter.is_certain and not test and (not tool.handler or _changes_a_record(tool, setter, context))
    problem = f"`{tool.name}` lets the model choose what to write through {how}"
    help = _redesign(tool, setter, context)
    written = [Label(setter.write, "written here")] if setter.write else []
    yield Finding(
        f"{problem}, so it can change what nobody meant it to" if is_sure else problem,
        tool.span_of(*setter.target.pointer),
        help if is_sure else f"if only a few targets are meant, {help}",
        "warning" if is_sure else "note",
        parameters=tuple(dict.fromkeys((target, value))),
        related=(*written, *([Label(test, "this test may limit it")] if test else [])),
    )


def _own_test(tool: Tool, setter: Setter) -> Span | None:
    """One of the target alone against something that the model does not supply, such as a list of allowed tables."""
    conditions = tool.handler.conditions if tool.handler and not setter.write else ()
    own = (test for test in conditions if test.reads_state and test.parameters == (setter.target.name,))
    return next((test.span for test in own), None)


def _changes_a_record(tool: Tool, setter: Setter, context: Context) -> bool:
    """A customer has fields that must stay as they are. Editors, stores and settings exist to take any name."""
    verb = tool_verb(tool)
    if setter.is_table or (verb and verb.kind == "create" and not setter.write):
        return False
    # A service that is given the field applies its own permissions, and may let its users define the fields.
    if not setter.write and tool.handler and _hands_on(tool.handler, setter.target.name):
        return False
    named = split_words(" ".join((tool.name, *context.parameter_names(tool))))
    return any(is_noun(word, "setters.guarded_records") for word in named)


def _hands_on(handler: Handler, target: str) -> bool:
    return any(target in call.parameters and not call.is_query for call in (*handler.effects, *handler.opaque_calls))


def _redesign(tool: Tool, setter: Setter, context: Context) -> str:
    from schemalint.checks.prose.redesigns import narrow_setters

    names = listing(narrow_setters(tool, setter, context))
    examples = f", such as {names}," if names else ","
    limit = "declare its keys" if setter.target is setter.value else f"limit `{setter.target.name}` to an enum"
    return f"offer one tool for each change that is meant{examples} with a typed value; at least {limit}"
