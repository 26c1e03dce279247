"""Takes invisible characters out of a text, whether they stand there themselves or as escapes."""

from __future__ import annotations

import json
import re
import unicodedata
from collections.abc import Iterator

from schemalint.fixes.text import Splice
from schemalint.fixes.written.values import Display, Written

_ESCAPE = (
    r"(?P<pair>\\u[dD][89abAB]\w\w\\u[dD][c-fC-F]\w\w)"
    r"|\\(?P<code>x[0-9a-fA-F]{2}|u[0-9a-fA-F]{4}|U000[0-9a-fA-F]{5})|\\N\{(?P<name>[^}]+)\}|\\[ -~]"
)


def remove_characters(text: Written, characters: str) -> Iterator[Splice]:
    start, end, style, _ = text.node
    is_raw = text.file.text[start : start + 2].lower().startswith(("r", "fr"))
    has_escapes = not is_raw if isinstance(text, Display) else style == '"'
    plain = f"[{re.escape(characters)}]"
    runs: list[Splice] = []
    for match in re.compile(f"{_ESCAPE}|{plain}" if has_escapes else plain).finditer(text.file.text, start, end):
        if _character(match) in characters:
            first = runs.pop().start if runs and runs[-1].end == match.start() else match.start()
            runs.append(Splice(first, match.end(), ""))
    return iter(runs)


def _character(match: re.Match[str]) -> str:
    match match.lastgroup:
        case "pair":
            return str(json.loads(f'"{match[0]}"'))
        case "code":
            return chr(int(match["code"][1:], 16))
        case "name":
            return unicodedata.lookup(match["name"])
    return match[0]
