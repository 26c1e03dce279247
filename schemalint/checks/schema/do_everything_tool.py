"""One tool that reads or writes, depending on an argument."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from schemalint.catalog.words import is_noun, split_words, words
from schemalint.checks.context import Context
from schemalint.checks.prose.explanations import head_word
from schemalint.checks.prose.generic_tools import is_standard_editor, runs_anything
from schemalint.checks.prose.value_sets import known_values
from schemalint.checks.text import listing
from schemalint.checks.verbs import WRITING_KINDS, Verb, name_verb
from schemalint.model.finding import Finding
from schemalint.model.parameter import Parameter
from schemalint.model.tool import Tool

_HARD_TO_UNDO = ("delete", "send", "pay")
_FEWEST_OF_A_STYLE = 3


class _Mixture(NamedTuple):
    parameter: Parameter
    reads: list[str]
    writes: list[str]
    """Those that are hard to undo come first."""


def check_tool(tool: Tool, context: Context) -> Iterator[Finding]:
    if not (mixture := context.derive_for(tool, _mixture)):
        return
    parameter, reads, writes = mixture
    is_accepted = tool.needs_approval or tool.annotations.get("destructiveHint") is True
    # Asked of one tool for all, so that it is worked out once.
    is_house_style = context.derive_for(context.server.tools[0], _is_house_style)
    # An agent's own loop seldom grants anything by tool.
    is_granted = context.server.is_mcp or tool.profile.target == "mcp"
    is_pressing = is_granted and _is_grave(writes, tool) and not (is_accepted or is_house_style)
    yield Finding(
        f"`{tool.name}` both reads ({listing(reads, limit=3)}) and writes ({listing(writes, limit=3)}) "
        f"depending on `{parameter.name}`, so a user who allows the one allows the other",
        tool.span_of(*parameter.pointer),
        f"move {listing(writes, limit=3)} out of the tool that reads, so that they can be allowed separately"
        if len(writes) > 1
        else f"move `{writes[0]}` to a tool of its own, so that it can be allowed separately",
        "warning" if is_pressing else "note",
        parameters=(parameter.name,),
        group="tools both read and write depending on an argument, so a user who allows the one allows the other",
    )


def _mixture(tool: Tool, context: Context) -> _Mixture | None:
    for parameter in context.parameters(tool):
        if not is_noun(head_word(parameter), "setters.operations") or _is_about_operations(tool):
            continue
        operations = known_values(tool, parameter, context)
        if runs_anything(tool) or is_standard_editor(operations):
            continue
        kinds = {operation: verb.kind for operation in operations if (verb := _gravest_verb(operation))}
        reads = [operation for operation, kind in kinds.items() if kind == "read"]
        writes = [operation for operation, kind in kinds.items() if kind in WRITING_KINDS]
        if reads and writes and 2 * len(kinds) >= len(operations):
            return _Mixture(parameter, reads, sorted(writes, key=lambda write: kinds[write] not in _HARD_TO_UNDO))
    return None


def _is_grave(writes: list[str], tool: Tool) -> bool:
    """Whether an operation pays, or deletes or sends something of value."""
    for operation in writes:
        verb, said = _gravest_verb(operation), split_words(operation)
        objects = said if len(said) > 1 else split_words(tool.name)[-1:]
        is_of_value = any(is_noun(word, "setters.valuables") for word in objects)
        if verb and (verb.kind == "pay" or (verb.kind in _HARD_TO_UNDO and is_of_value)):
            return True
    return False


def _is_house_style(_: Tool, context: Context) -> bool:
    """A server that bundles operations throughout does so to keep its list of tools short."""
    return sum(bool(context.derive_for(tool, _mixture)) for tool in context.server.tools) >= _FEWEST_OF_A_STYLE


def _gravest_verb(operation: str) -> Verb | None:
    """`find_replace` writes; `get_post` does not."""
    plain = (word for word in split_words(operation) if word not in words("verbs.also_nouns"))
    writing = (verb for verb in map(name_verb, plain) if verb and verb.kind in WRITING_KINDS)
    return next(writing, name_verb(operation))


def _is_about_operations(tool: Tool) -> bool:
    """A tool that searches an audit log, or creates a route, takes an operation without performing it."""
    verb = name_verb(tool.name)
    return bool(tool.annotations.get("readOnlyHint")) or bool(verb and verb.kind in ("read", "create", "send"))
