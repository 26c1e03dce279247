"""The tools and parameters that a text speaks of by name."""

from __future__ import annotations

import re

from schemalint.catalog.words import fold, phrases, words
from schemalint.checks.prose.explanations import ENTRY

# Only a name of several words, or one in backticks, can be told from the prose around it.
_IDENTIFIER = re.compile(
    r"(?<![\w./:@$=<{-])(?:[a-z][a-z\d]*(?:(?:[_-]+[a-z\d]+)+|(?:[A-Z][a-z\d]*)+)|(?<=`)[a-z]+(?=`))(?![\w/*-]|\.\w)"
)
_DECORATION = "`'\"* "
_REACH = 40


def named_tools(text: str) -> dict[str, bool]:
    """The names that the model is told to call, each with whether the text says outright that it is a tool."""
    found: dict[str, bool] = {}
    for name, before, after, is_marked in _identifiers(text):
        is_called_a_tool = bool(phrases("references.tool_after").match(after)) and ("-" not in name or is_marked)
        is_called_a_tool |= bool(phrases("references.tool_before").search(before)) and (is_marked or "_" in name)
        if phrases("references.foreign").search(f"{before} {after}"):
            continue
        is_compound = not name.isalpha() or not name.islower()
        if is_called_a_tool and (is_compound or phrases("references.call").search(before)):
            found[name] = True
        elif is_compound and (is_marked or "-" not in name) and phrases("references.call").search(before):
            if not phrases("references.not_a_tool").match(after):
                found.setdefault(name, False)
    return found


def named_parameters(text: str) -> list[str]:
    """The names that a text calls parameters, or tells the model to set."""
    return [
        name
        for name, before, after, is_marked in _identifiers(text)
        if (is_marked or "_" in name)
        and (
            phrases("references.parameter_after").match(after) or phrases("references.parameter_before").search(before)
        )
        and not phrases("references.foreign").search(f"{before} {after}")
    ]


def documented_parameters(text: str) -> list[str]:
    """The names that have an entry of their own in an `Args:` section or a `:param` line."""
    found: list[str] = []
    section_indent = entry_indent = None
    for line in text.splitlines() if "\n" in text else ():
        stripped = line.strip()
        indent = len(line) - len(line.lstrip())
        match = ENTRY.match(line)
        if fold(stripped.strip("#*: ")) in words("references.parameter_sections"):
            section_indent, entry_indent = indent, None
        elif match and stripped.startswith(":param"):
            found.append(match["name"])
        elif section_indent is not None and stripped:
            entry_indent = indent if entry_indent is None else entry_indent
            is_heading = stripped.startswith("#") or (match and fold(match["name"]) in words("grammar.sections"))
            if indent < entry_indent or (indent == entry_indent == section_indent and (is_heading or not match)):
                section_indent = None
            elif match and indent == entry_indent and match["name"].isascii() and match["name"][0].islower():
                found.append(match["name"])
    return found


def _identifiers(text: str) -> list[tuple[str, str, str, bool]]:
    """Each identifier with the words before and after it, and whether it is quoted."""
    return [
        (
            match[0],
            " ".join(text[max(match.start() - _REACH, 0) : match.start()].split()).rstrip(_DECORATION),
            " ".join(text[match.end() : match.end() + _REACH].removeprefix("()").split()).lstrip(_DECORATION),
            text[match.start() - 1 : match.start()] in ("`", "'", '"'),
        )
        for match in _IDENTIFIER.finditer(text)
    ]
