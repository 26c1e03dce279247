"""One tool that reads or writes, depending on an argument."""

from __future__ import annotations

from collections.abc import Iterator

from schemalint.catalog.words import is_noun, split_words, words
from schemalint.checks.context import Context
from schemalint.checks.prose.explanations import head_word
from schemalint.checks.prose.names import in_style_of, subject_words
from schemalint.checks.prose.value_sets import known_values
from schemalint.checks.text import listing
from schemalint.checks.verbs import WRITING_KINDS, Verb, name_verb
from schemalint.model.finding import Finding
from schemalint.model.tool import Tool

_HARD_TO_UNDO = ("delete", "send", "pay")


def check_tool(tool: Tool, context: Context) -> Iterator[Finding]:
    for parameter in context.parameters(tool):
        if not is_noun(head_word(parameter), "setters.operations") or _is_about_operations(tool):
            continue
        operations = known_values(tool, parameter, context)
        kinds = {operation: verb.kind for operation in operations if (verb := _gravest_verb(operation))}
        reads = [operation for operation, kind in kinds.items() if kind == "read"]
        writes = [operation for operation, kind in kinds.items() if kind in WRITING_KINDS]
        if not reads or not writes or 2 * len(kinds) < len(operations):
            continue
        writes.sort(key=lambda operation: kinds[operation] not in _HARD_TO_UNDO)
        is_harmless = all(split_words(operation)[0] in words("setters.harmless") for operation in writes)
        names = listing(_tool_for(operation, tool) for operation in (reads[0], writes[0]))
        yield Finding(
            f"`{tool.name}` both reads ({listing(reads, limit=3)}) and writes ({listing(writes, limit=3)}) "
            f"depending on `{parameter.name}`, so a user who allows the one allows the other",
            tool.span_of(*parameter.pointer),
            f"split it into tools such as {names}, each with only the parameters that it needs",
            "note" if is_harmless else "warning",
            parameters=(parameter.name,),
            group="tools both read and write depending on an argument, so a user who allows the one allows the other",
        )
        return


def _gravest_verb(operation: str) -> Verb | None:
    """`find_replace` writes; `get_post` does not."""
    plain = (word for word in split_words(operation) if word not in words("verbs.also_nouns"))
    writing = (verb for verb in map(name_verb, plain) if verb and verb.kind in WRITING_KINDS)
    return next(writing, name_verb(operation))


def _is_about_operations(tool: Tool) -> bool:
    """A tool that searches an audit log, or creates a route, takes an operation without performing it."""
    verb = name_verb(tool.name)
    return bool(tool.annotations.get("readOnlyHint")) or bool(verb and verb.kind in ("read", "create", "send"))


def _tool_for(operation: str, tool: Tool) -> str:
    said = split_words(operation)
    subject = [word for word in subject_words(tool.name) if not is_noun(word, "setters.operations")]
    return in_style_of(tool.name, said if len(said) > 1 else [*said, *subject])
