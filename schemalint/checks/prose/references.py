"""The tools and parameters that a text speaks of by name."""

from __future__ import annotations

import re
from functools import lru_cache

from schemalint.catalog.words import fold, phrases, words
from schemalint.checks.prose.explanations import ENTRY
from schemalint.checks.text import sentences
from schemalint.checks.verbs import name_verb
from schemalint.model.records import NamedTuple

# Only a name of several words, or one in backticks, can be told from the prose around it.
_IDENTIFIER = re.compile(
    r"(?<![\w./:@$=<{-])(?:[a-z][a-z\d]*(?:(?:[_-]+[a-z\d]+)+|(?:[A-Z][a-z\d]*)+)|(?<=`)[a-z]+(?=`))(?![\w/*-]|\.\w)"
)
_DECORATION = "`'\"* "
_REACH = 40


class _Identifier(NamedTuple):
    name: str
    before: str
    after: str
    is_quoted: bool


def named_tools(text: str) -> dict[str, bool]:
    """The names that the model is told to call, each with whether the text says outright that it is a tool."""
    found: dict[str, bool] = {}
    for name, before, after, is_quoted in _identifiers(text):
        # Unquoted, `real-time tool` is prose.
        if "-" in name and not is_quoted and not name_verb(name):
            continue
        is_compound = not (name.isalpha() and name.islower())
        is_called = phrases("references.call").search(before) is not None
        is_tool = phrases("references.tool_after").match(after) or phrases("references.tool_before").search(before)
        if is_tool and (is_compound or is_called):
            found[name] = True
        elif is_called and is_compound and not phrases("references.not_a_tool").match(after):
            found.setdefault(name, False)
    return found


def named_parameters(text: str) -> list[str]:
    """The names that a text calls parameters."""
    return [
        name
        for name, before, after, is_quoted in _identifiers(text)
        if is_quoted or "_" in name
        if phrases("references.parameter_after").match(after) or phrases("references.parameter_before").search(before)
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
            elif (
                match
                and indent == entry_indent
                and "=" not in match[0]
                and re.fullmatch(r"[a-z](\w*[^\W_])?", match["name"], re.ASCII)
            ):
                found.append(match["name"])
    return found


@lru_cache(maxsize=1)
def _identifiers(text: str) -> tuple[_Identifier, ...]:
    """Those that are not examples, or said to belong to something else."""
    found = []
    for match in _IDENTIFIER.finditer(text):
        before = " ".join(text[max(match.start() - _REACH, 0) : match.start()].split()).rstrip(_DECORATION)
        after = " ".join(text[match.end() : match.end() + _REACH].removeprefix("()").split()).lstrip(_DECORATION)
        same_sentence = " ".join(sentences(before)[-1:] + sentences(after)[:1])
        if not phrases("references.foreign").search(same_sentence):
            found.append(_Identifier(match[0], before, after, text.endswith(("`", "'", '"'), 0, match.start())))
    return tuple(found)
