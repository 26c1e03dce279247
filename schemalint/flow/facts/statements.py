"""What a database statement does, going by its text."""

from __future__ import annotations

import re
from typing import NamedTuple

from schemalint.catalog.words import words
from schemalint.flow.summaries.events import Called, Summary
from schemalint.flow.values.data import ARGUMENT_HOLE, HOLE, FlowValue
from schemalint.model.handler import EffectKind

_TARGET = r"\s+(?:if (?:not )?exists\s+)?[^\s(;]+"
_OBJECT = r"\s+(?:table|database|schema|index|(?:materialized )?view|user|role|function|procedure|trigger|sequence)"
_NODE = r"(?=\s*\()"
_TABLE = re.compile(r"(?i)\b(?:from|into|update|table(?: if(?: not)? exists)?)\s+[`\"\[]?([\w.]+)(?![\w.\ue000\ue001])")
_HEADS: dict[str, list[tuple[EffectKind, str]]] = {
    **{word: [("read", "")] for word in ("select", "pragma", "show", "explain", "describe")},
    "with": [
        ("delete", r".*\b(?:delete\s+from|detach\s+delete)\b"),
        ("write", r".*\b(?:insert\s+into\b|update\s+\S+\s+set\b|(?:merge|create)\s*\()"),
        ("read", ""),
    ],
    **{word: [("write", rf"(?:\s+or\s+\w+|\s+ignore)?\s+into{_TARGET}")] for word in ("insert", "replace", "upsert")},
    "merge": [("write", rf"\s+into{_TARGET}"), ("write", _NODE)],
    "create": [("write", rf"(?:\s+or\s+replace|\s+unique)?{_OBJECT}{_TARGET}"), ("write", _NODE)],
    "alter": [("write", _OBJECT + _TARGET)],
    **{word: [("write", r"\s+\S+(?=.*\s(?:on|to|from)\s)")] for word in ("grant", "revoke")},
    "update": [("write", r"\s+\S+(?=\s+set\b)")],
    "delete": [("delete", rf"\s+from{_TARGET}")],
    "drop": [("delete", _OBJECT + _TARGET)],
    "truncate": [("delete", rf"(?:\s+table)?{_TARGET}")],
    **{
        word: [("delete", r".*\bdelete\b"), ("write", r".*\s(?:set|create|merge|remove)[\s(]"), ("read", "")]
        for word in ("match", "unwind")
    },
}
"""By a statement's first word, what it does if the pattern follows."""
_FEW_ROWS = r"\blimit\b|\btop\b|\bfetch\s+(?:first|next)\b|^\s*select\s+(?:count|sum|avg|min|max|exists)\b"
_CATALOGUES = r"\b(?:sqlite_master|sqlite_schema|information_schema|pg_\w+|system\.\w+)\b"


class Statement(NamedTuple):
    kind: EffectKind | None
    """None where the model writes all of it."""
    head: str
    """Its start, such as `DELETE FROM orders`."""
    text: str
    data: FlowValue

    @property
    def table(self) -> str:
        """The first one that it names, if that is spelled out."""
        return found[1] if (found := _TABLE.search(self.text)) else ""

    @property
    def has_limit(self) -> bool:
        return bool(re.search(_FEW_ROWS, self.text, re.IGNORECASE))

    @property
    def selects_rows(self) -> bool:
        """Whether it may give any number of rows of the user's data."""
        if self.kind is None:
            return not any(re.search(r"(?i)\blimit\b", text) for text in self.data.texts)
        is_select = re.match(r"(?is)\s*(?:select|with)\b.*\bfrom\b", self.text)
        return bool(is_select) and not self.has_limit and not re.search(_CATALOGUES, self.text, re.IGNORECASE)

    @property
    def filter(self) -> str:
        """What follows `WHERE`."""
        return "".join(re.split(r"(?i)\bwhere\b", self.text, maxsplit=1)[1:])


def is_database_method(method: str) -> bool:
    return method in words("code.statement_methods")


def database_calls(summary: Summary) -> list[Called]:
    methods = words("code.statement_methods")
    return [call for call in summary.events_of(Called) if call.method in methods]


def statements(call: Called) -> list[Statement]:
    """Each statement that a call may send to a database."""
    if call.method not in words("code.statement_methods"):
        return []
    data = call.arguments.get(0, "sql", "query", "statement")
    if data is None:
        return []
    found = [statement for text in data.texts if (statement := _parse(text, data))]
    is_argument = any(taint.is_free and not taint.before for taint in data.taints)
    if not found and is_argument and call.method.startswith(("execute", "read_sql")):
        return [Statement(None, call.method, "", data)]
    return found


def _parse(text: str, data: FlowValue) -> Statement | None:
    verb = re.match(r"(?:\s|--[^\n]*\n|/\*[^*]*\*/)*(\w+)", text)
    if verb is None:
        return None
    for kind, pattern in _HEADS.get(verb[1].lower(), ()):
        if rest := re.match(pattern, text[verb.end() :], re.IGNORECASE | re.DOTALL):
            start = " ".join((verb[1] + rest[0]).split()[:4])
            return Statement(kind, start.replace(HOLE, "...").replace(ARGUMENT_HOLE, "..."), text, data)
    return None
