"""Whether an argument can do harm where it stands, and whether running it is the tool's job."""

from __future__ import annotations

import re

from schemalint.flow import marks
from schemalint.flow.data import ARGUMENT_HOLE, HOLE, Data
from schemalint.flow.taint import ELEMENT, SPLIT, Taint
from schemalint.model.lazy_pattern import lazy_pattern
from schemalint.model.sinks import SinkKind

LITERAL = "<literal>"
"""Ends the origin of a value that has been written as a literal, with its quotes."""

_PICKS_HOST = lazy_pattern(r"\s*(?:[^/?#]*://[^/?#]*|https?:?/?)?")
_IS_SUBDOMAIN = lazy_pattern(rf"://[^/]*{ARGUMENT_HOLE}[\w-]*\.[\w{HOLE}]")
_APOSTROPHE = lazy_pattern(r"(?<=[a-zA-Z]{2})(?<!\b[rRbBfF]{2})'(?:s|t|re|ll|ve) ")
_STATEMENT_START = {
    # A statement may be wrapped to be explained, counted or limited.
    "sql": lazy_pattern(
        rf"(?is)(?:^|;)\s*(?:(?:explain|describe|profile)\b[^'\"=]*?\s*|select [\w(*) ,]+ from \(\s*|copy \(\s*)?"
        rf"(?:/\*.*\*/\s*)?{HOLE}?$|\bas\s+\(?\s*$"
    ),
    "shell": lazy_pattern(r"(?:^|&&|;|\n|\bsh -l?c|\bsudo)\s*['\"]?$"),
    "eval": lazy_pattern(r"(?:^|\n)\s*$"),
}
_NAMES_A_PROGRAM = lazy_pattern(
    r"(?i)(?:^|[_/])(?:sql|query|queries|(?:statement|command)s?|cmd|script|code|args|arguments)$"
)


def is_harmless(kind: SinkKind, taint: Taint, proved: int, whole: Data) -> bool:
    def lacks(characters: str) -> bool:
        return not ~proved & marks.without(characters)

    if proved & marks.SAFE_FOR[kind]:
        return True
    match kind:
        case "sql" | "eval":
            quote = open_quote(taint.before, "'\"`[" if kind == "sql" else "'\"", has_prose=True)
            if quote:
                return lacks(quote) or bool(proved & marks.escaped(quote))
            if kind == "eval" and taint.origin[-1] == LITERAL:
                return True
            # In SQL, a comment serves as a space.
            return lacks("'\"`;( \n") and (lacks("/") or lacks("*")) if kind == "sql" else lacks("(;\n=")
        case "shell":
            quote = open_quote(taint.before, "'\"")
            if quote == "'":
                return lacks("'") or bool(proved & marks.escaped("'"))
            return lacks('"$`') if quote else lacks(";&|$<>`\n") or _is_shell_quoted(taint, proved)
        case "path":
            stays_below = bool(proved & marks.RELATIVE) or bool(taint.before and not proved & marks.JOINED)
            is_base_name = taint.origin[-3:] == (SPLIT + "/", ELEMENT, "-1")
            return is_base_name or lacks("/") or (bool(proved & marks.NO_PARENT) and stays_below)
        case "url":
            if not _PICKS_HOST.fullmatch(taint.before) or (
                not taint.before and lacks(":/" if _is_rebased(taint) else ":.")
            ):
                return True
            if proved & marks.ROOTED and taint.before.partition("://")[2]:
                return True
            return lacks("/#?@") and any(_IS_SUBDOMAIN.search(text) for text in whole.texts)
        case "deserialize":
            # The files of the server's own folder are trusted.
            return bool(proved & marks.SAFE_FOR["path"])
        case "template":
            return lacks("{") and taint.before.count("{{") <= taint.before.count("}}")
    return False


def _is_shell_quoted(taint: Taint, proved: int) -> bool:
    """A command for a second shell loses one layer of quotes on its way."""
    if not proved & marks.SHELL_QUOTED:
        return False
    return taint.origin.count("<quoted>") > 1 or not re.search(r"(?:sh -\w*c|\bssh [^-\s]\S*) +$", taint.before)


def open_quote(text: str, quotes: str, has_prose: bool = False) -> str:
    """The character that would close the quote that the text ends in.

    Outside a shell, the apostrophe of a word opens none: it is in a comment, or in AppleScript's `item's name`.
    """
    closing = ""
    for found in re.finditer(r"['\"`\[\]]", text):
        character = found[0]
        if character == closing:
            closing = ""
        elif not closing and character in quotes and not (has_prose and _APOSTROPHE.match(text, found.start())):
            closing = "]" if character == "[" else character
    return closing


def is_by_design(kind: SinkKind, taint: Taint) -> bool:
    """Whether the model is meant to write the whole statement, command, path or address."""
    before = taint.before
    if kind == "deserialize":
        return False
    if kind in ("path", "url"):
        return before.startswith(ARGUMENT_HOLE) or (not before and (kind == "path" or not _is_rebased(taint)))
    if not taint.marks & marks.EMBEDDED:
        return True
    if not _NAMES_A_PROGRAM.search(taint.parameter):
        return False
    if kind == "shell" and len(before.split()) <= 1 and before[-1:] in ("", " "):
        # `kubectl {command}`
        return True
    return bool(_STATEMENT_START.get(kind, _STATEMENT_START["eval"]).search(before[-400:]))


def is_sql_name(taint: Taint) -> bool:
    """Whether it stands where a table or column is named, so that it cannot be bound."""
    return bool(
        re.search(r"(?i)\b(?:from|join|into|update|table|table_info|describe|use|by|select)[\s(\"`\[]+$", taint.before)
    )


def _is_rebased(taint: Taint) -> bool:
    return bool(taint.marks & marks.JOINED)
