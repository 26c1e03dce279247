"""Docstrings in Google, NumPy and Sphinx style, split as the frameworks split them."""

from __future__ import annotations

import re
from typing import NamedTuple

_ARGUMENTS = frozenset(("args", "arguments", "params", "parameters"))
_RETURNS = frozenset(("returns", "return"))
_OTHER_TITLES = frozenset(("raises", "exceptions", "except", "attributes", "example", "examples", "yields"))
_GOOGLE_TITLE = re.compile(r"(\w[\w\s-]*):(\s+\S.*)?\s*")
_GOOGLE_ITEM = re.compile(r"\*{0,2}(\w+)\s*(?:\((.*?)\))?\s*:(.*)", re.DOTALL)
_UNDERLINE = re.compile(r"\s*-{3,}\s*")
_SPHINX_FIELD = re.compile(r":(\w+)((?: [^:]+)?):(.*)", re.DOTALL)
_SPHINX_KINDS = re.compile(r":(?:param|parameter|arg|argument|key|keyword|type|returns?|rtype|raises?|except)\b")


class Docstring(NamedTuple):
    summary: str
    """The prose before the first section."""
    parameters: dict[str, str]
    types: dict[str, str]
    returns: str | None = None
    return_type: str | None = None


def dedent(text: str) -> str:
    """As `inspect.cleandoc`, whose module is slow to import."""
    first, *rest = text.expandtabs().split("\n")
    margin = min((_indent(line) for line in rest if line.strip()), default=0)
    return "\n".join([first.lstrip(), *(line[margin:] for line in rest)]).strip("\n").rstrip()


def parse_docstring(text: str, *, exacting: bool) -> Docstring:
    """Parse in whichever style yields the most parameters.

    `exacting` is the way of Griffe: a Google section needs a blank line above it, and any titled block ends the prose.
    Otherwise, as in docstring-parser, only the well-known titles count, wherever they stand.
    """
    lines = dedent(text).split("\n")
    readings = [_google(lines, exacting)]
    if "---" in text:
        readings.append(_numpy(lines))
    if _SPHINX_KINDS.search(text):
        readings.append(_sphinx(lines))
    return max(readings, key=lambda reading: (len(reading.parameters), reading.returns is not None))


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _items(lines: list[str]) -> list[str]:
    """Each starts at the block's own indentation, and takes the deeper lines after it."""
    margin = next((_indent(line) for line in lines if line.strip()), 0)
    items: list[str] = []
    for line in lines:
        if line.strip() and _indent(line) <= margin:
            items.append(line.strip())
        elif items:
            items[-1] += "\n" + line.strip()
    return [item.strip() for item in items]


def _google_titles(lines: list[str], exacting: bool) -> list[tuple[int, str]]:
    titles = []
    in_code = False
    for number, line in enumerate(lines[:-1]):
        in_code ^= line.lstrip().startswith("```")
        match = None if in_code or ":" not in line else _GOOGLE_TITLE.fullmatch(line)
        if not match:
            continue
        title, below = match[1].lower(), lines[number + 1]
        if exacting:
            counts = (number == 0 or not lines[number - 1].strip()) and below.startswith(" ") and bool(below.strip())
        else:
            counts = not match[2] and (title in _ARGUMENTS or title in _RETURNS or title in _OTHER_TITLES)
        if counts:
            titles.append((number, title))
    return titles


def _google(lines: list[str], exacting: bool) -> Docstring:
    titles = _google_titles(lines, exacting)
    parsed = Docstring("\n".join(lines[: titles[0][0] if titles else None]).strip(), {}, {})
    for start, title in titles:
        ends = (number for number in range(start + 2, len(lines)) if lines[number][:1].strip())
        block = _items(lines[start + 1 : next(ends, len(lines))])
        if title in _ARGUMENTS:
            for match in filter(None, map(_GOOGLE_ITEM.fullmatch, block)):
                parsed.parameters[match[1]] = match[3].strip()
                if match[2]:
                    parsed.types[match[1]] = match[2].removesuffix(", optional")
        elif title in _RETURNS and block:
            typed = re.fullmatch(r"([^:\n]+):\s*(.*)", whole := "\n".join(block), re.DOTALL)
            parsed = parsed._replace(returns=typed[2] if typed else whole, return_type=typed[1] if typed else None)
    return parsed


def _numpy(lines: list[str]) -> Docstring:
    starts = [at for at in range(len(lines) - 1) if lines[at].strip() and _UNDERLINE.fullmatch(lines[at + 1])]
    parsed = Docstring("\n".join(lines[: starts[0] if starts else None]).strip(), {}, {})
    for start, end in zip(starts, [*starts[1:], len(lines)], strict=False):
        title = lines[start].strip().lower()
        for item in _items(lines[start + 2 : end]):
            heading, _, text = item.partition("\n")
            names, _, kind = (part.strip() for part in heading.partition(":"))
            if title in _ARGUMENTS:
                for name in names.split(","):
                    parsed.parameters[name.strip(" *")] = text
                    if kind:
                        parsed.types[name.strip(" *")] = kind.removesuffix(", optional")
            elif title in _RETURNS and parsed.returns is None:
                parsed = parsed._replace(returns=text, return_type=kind or names)
    return parsed


def _sphinx(lines: list[str]) -> Docstring:
    first = next((number for number, line in enumerate(lines) if _SPHINX_KINDS.match(line)), len(lines))
    parsed = Docstring("\n".join(lines[:first]).strip(), {}, {})
    for match in filter(None, map(_SPHINX_FIELD.fullmatch, _items(lines[first:]))):
        kind, words, text = match[1], match[2].split(), " ".join(match[3].split())
        if kind in ("param", "parameter", "arg", "argument", "key", "keyword") and words:
            parsed.parameters[words[-1]] = text
            if len(words) > 1:
                parsed.types[words[-1]] = " ".join(words[:-1])
        elif kind == "type" and words:
            parsed.types[words[-1]] = text
        elif kind in _RETURNS:
            parsed = parsed._replace(returns=text)
        elif kind == "rtype":
            parsed = parsed._replace(return_type=text)
    return parsed
