"""Parameters such as `type` or `data` that nothing explains."""

from __future__ import annotations

from collections.abc import Iterator

from schemalint.catalog.words import split_words
from schemalint.checks.context import Context
from schemalint.checks.prose.explanations import is_vaguely_named, unexplained
from schemalint.checks.prose.names import in_style_of, subject_words
from schemalint.checks.text import listing
from schemalint.model.finding import Finding
from schemalint.model.tool import Tool


def check_tool(tool: Tool, context: Context) -> Iterator[Finding]:
    vague = [parameter for parameter in unexplained(tool, context) if is_vaguely_named(parameter)]
    if not vague:
        return
    names = [parameter.name for parameter in vague]
    subject = subject_words(tool.name)[-1:]
    is_settled = all(set(subject_words(tool.name)) and name in split_words(tool.name) for name in names)
    renamed = in_style_of(tool.name.replace("-", "_"), [*subject, *split_words(names[0])])
    example = f", as in `{renamed}`," if subject and not is_settled else ""
    yield Finding(
        f"{listing(names)} of `{tool.name}` could mean anything, and nothing says what, so the model will guess",
        tool.span_of(*vague[0].pointer),
        f"name what `{names[0]}` holds{example} and describe it or list its values in an enum",
        "note" if is_settled else "warning",
        parameters=tuple(names),
        group="parameters have names that could mean anything, and nothing explains them",
    )
