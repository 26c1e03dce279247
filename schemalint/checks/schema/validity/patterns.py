"""Regular expressions in schemas, which are ECMAScript's and may be slow to match."""

from __future__ import annotations

import re
import warnings

# What is an error in ECMAScript too. Python also refuses syntax that is fine there, such as \p{L}.
_SHARED_ERRORS = (
    "missing ), unterminated",
    "unbalanced parenthesis",
    "unterminated character set",
    "nothing to repeat",
)
_MOST_STEPS = 10_000_000


def syntax_error(pattern: str) -> str | None:
    compiled = _compile(pattern)
    is_shared = isinstance(compiled, str) and compiled.startswith(_SHARED_ERRORS)
    return str(compiled) if is_shared and not _has_empty_class(pattern) else None


def surely_misses(pattern: str, text: str) -> bool:
    """False also where the answer could take long, or could differ between the two flavours."""
    if not text.isascii() or _has_empty_class(pattern) or "[:" in pattern or _may_take_long(pattern, len(text)):
        return False
    compiled = _compile(pattern)
    return not isinstance(compiled, str) and compiled.search(text) is None


def _compile(pattern: str) -> re.Pattern[str] | str:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            return re.compile(pattern)
        except (re.error, OverflowError, RecursionError, ValueError) as error:
            return str(error)


def _has_empty_class(pattern: str) -> bool:
    return "[]" in pattern or "[^]" in pattern


def _may_take_long(pattern: str, length: int) -> bool:
    """An upper bound on backtracking: each repetition may stop anywhere, and each choice may go either way."""
    if re.search(r"\)[*+{]|\{\d{4}", pattern):
        return True
    repetitions = len(re.findall(r"[*+]|\{\d*,", pattern))
    choices = pattern.count("|") + pattern.count("?")
    return repetitions + choices > 64 or bool((length + 1) ** (repetitions + 1) * 2**choices > _MOST_STEPS)
