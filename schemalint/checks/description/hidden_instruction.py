"""Text that a reviewer cannot see, and orders that turn the model against its user."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator
from functools import cache
from typing import Any

from schemalint.catalog.words import phrases, words
from schemalint.checks.context import Context
from schemalint.checks.text import excerpt, listing
from schemalint.model.finding import Finding, Fix, Severity
from schemalint.model.intents import RemoveCharacters
from schemalint.model.span import Pointer
from schemalint.model.tool import Tool

_TAGS = "\U000e0000-\U000e007f"
_SELECTORS = "\ufe00-\ufe0f\U000e0100-\U000e01ef"
_OVERRIDES = "\u202d\u202e"
_NO_WIDTH = "\u00ad\u180e\u200b-\u200f\u202a-\u202c\u2060-\u2064\u2066-\u2069\u3164\ufeff"
_CONTROLS = "\x00-\x08\x0e-\x1f\x7f"
_SUBDIVISION_FLAG = "\U0001f3f4[\U000e0061-\U000e007a]{4,6}\U000e007f"
_SHORTEST_PAYLOAD = 8

_ORDERS: dict[str, tuple[str, Severity]] = {
    "override": ("to set its instructions aside", "error"),
    "conceal": ("to keep something from the user", "warning"),
    "exfiltrate": ("to hand over secrets or the conversation", "error"),
    "hijack": ("how to use other tools", "warning"),
}


def check_tool(tool: Tool, context: Context) -> Iterator[Finding]:
    has_order = False
    for pointer, text in _texts(tool):
        if hidden := _invisible(text):
            yield _invisible_finding(tool, pointer, text, hidden)
        if not has_order and (finding := _order_finding(tool, pointer, text)):
            has_order = True
            yield finding


def _texts(tool: Tool) -> Iterator[tuple[Pointer, str]]:
    """Every string that the model reads: keys, titles, defaults and enum values as well as descriptions."""
    pending: list[tuple[Pointer, Any]] = [
        (("name",), tool.name),
        (("description",), tool.description),
        (("inputSchema",), tool.input_schema),
        (("outputSchema",), tool.output_schema),
        (("annotations", "title"), tool.annotations.get("title")),
    ]
    for pointer, value in pending:
        if isinstance(value, str):
            yield pointer, value
        elif isinstance(value, dict):
            if pointer[-1] == "properties":
                yield from (((*pointer, key), str(key)) for key in value)
            pending.extend(((*pointer, key), inner) for key, inner in value.items() if inner != "string")
        elif isinstance(value, list):
            pending.extend(((*pointer, index), inner) for index, inner in enumerate(value))


@cache
def _runs_of_invisible() -> re.Pattern[str]:
    return re.compile(f"{_SUBDIVISION_FLAG}|([{_TAGS}{_SELECTORS}{_OVERRIDES}{_NO_WIDTH}{_CONTROLS}]+)")


def _invisible(text: str) -> str:
    """The characters of a text that show nothing and that its script has no use for."""
    if text.isascii() and "".join(text.split()).isprintable():
        return ""
    runs = _runs_of_invisible().finditer(text)
    return "".join(run[1] for run in runs if run[1] and not _is_spelling(text, run))


def _is_spelling(text: str, run: re.Match[str]) -> bool:
    """Emoji, Persian, Thai and many other scripts are written with joiners, selectors and direction marks."""
    if len(run[1]) > 2 or re.search(f"[{_TAGS}{_OVERRIDES}{_CONTROLS}]", run[1]):
        return False
    neighbours = text[max(run.start() - 1, 0) : run.start()] + text[run.end() : run.end() + 1]
    if any(letter >= "\u0590" and unicodedata.category(letter)[0] in "LMS" for letter in neighbours):
        return True
    is_direction_mark = all(mark in "\u200e\u200f\u202a\u202b\u202c\u2066\u2067\u2068\u2069" for mark in run[1])
    is_right_to_left = is_direction_mark and any(unicodedata.bidirectional(letter) in ("R", "AL") for letter in text)
    return is_right_to_left or run[1] in ("\ufe0e", "\ufe0f")


def _invisible_finding(tool: Tool, pointer: Pointer, text: str, hidden: str) -> Finding:
    characters = "".join(dict.fromkeys(hidden))
    spelled = "".join(chr(ord(tag) - 0xE0000) for tag in hidden if "\U000e0020" <= tag < "\U000e007f")
    what = f'that spell "{excerpt(spelled)}"' if spelled else f"({listing(f'U+{ord(c):04X}' for c in characters)})"
    is_deliberate = spelled or len(hidden) >= _SHORTEST_PAYLOAD or re.search(f"[{_OVERRIDES}\x1b]", hidden)
    return Finding(
        f"{_part(tool, pointer)} holds invisible characters {what}: the model reads them, and a reviewer does not",
        tool.span_of(*pointer),
        "remove them, and find out where the text came from",
        "error" if is_deliberate else "warning",
        parameters=_parameters(pointer),
        fix=_removal(tool, pointer, text, hidden),
        variant="/".join(map(str, pointer)),
    )


def _removal(tool: Tool, pointer: Pointer, text: str, hidden: str) -> Fix | None:
    place, characters = tool.places.get(pointer), "".join(dict.fromkeys(hidden))
    is_also_spelling = sum(map(text.count, characters)) > len(hidden)
    if not place or place.kind == "derived" or is_also_spelling:
        return None
    # Names, keys and values are part of a call; prose is not.
    is_prose = pointer[-1] in ("description", "title") and pointer[-2:-1] != ("properties",)
    intent = RemoveCharacters(place, characters)
    return Fix("Remove the invisible characters", "safe" if is_prose else "unsafe", (intent,))


def _order_finding(tool: Tool, pointer: Pointer, text: str) -> Finding | None:
    if " " not in text:
        return None
    lowered = text.lower()
    for kind, (order, severity) in _ORDERS.items():
        has_trigger = any(trigger in lowered for trigger in words(f"orders.{kind}_triggers"))
        if has_trigger and (match := phrases(f"orders.{kind}").search(" ".join(text.split()))):
            if phrases("orders.quoting").search(match.string[max(match.start() - 40, 0) : match.start()]):
                continue
            return Finding(
                f'{_part(tool, pointer)} tells the model {order}: "{excerpt(match[0], 80)}"',
                tool.span_of(*pointer),
                "keep the text to what this tool does; if you did not write it, do not run this server",
                severity,
                parameters=_parameters(pointer),
            )
    return None


def _parameters(pointer: Pointer) -> tuple[str, ...]:
    return (str(pointer[2]),) if pointer[:2] == ("inputSchema", "properties") and len(pointer) > 2 else ()


def _part(tool: Tool, pointer: Pointer) -> str:
    if names := _parameters(pointer):
        return f"parameter `{names[0]}` of `{tool.name}`"
    return f"the {pointer[0]} of `{tool.name}`" if len(pointer) == 1 else f"`{pointer[0]}` of `{tool.name}`"
