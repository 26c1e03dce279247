"""Strings, numbers and the environment."""

from __future__ import annotations

import json
import os
import re
import warnings
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from schemalint.python.budget import ITEMS_PER_STEP
from schemalint.python.formatting import format_template, formatted
from schemalint.python.library.files import path_of
from schemalint.python.limits import MAX_ITEMS, MAX_TEXT_LENGTH
from schemalint.python.operators import computed, iterate, uncertain_keys
from schemalint.python.plain import combine, join_text
from schemalint.python.values import UNKNOWN, Call, Const, Seq, Text, Value, key_of, one_of, text_of

if TYPE_CHECKING:
    from schemalint.python.interpreter import Interpreter

_MAX_MATCHED = 64
"""The length of a pattern or its text. Backtracking over a name's worth of characters stays quick."""


def string_method(receiver: Value, name: str, call: Call) -> Value:
    text = text_of(receiver)
    if text is None:
        return receiver if isinstance(receiver, Text) and name.endswith("strip") and not call.arguments else UNKNOWN
    if name == "format":
        return format_template(text, call)
    if name == "join":
        joined = call.argument(0) or UNKNOWN
        items, complete = iterate(joined)
        parts = [part for item in (items if complete else [*items, UNKNOWN]) for part in (receiver, item)]
        # The order of a set differs from one start of the program to the next.
        is_unordered = isinstance(joined, Seq) and joined.kind is set and len(items) > 1
        text_so_far = join_text(parts[1:])
        return one_of([text_so_far, UNKNOWN]) if is_unordered or uncertain_keys(joined) else text_so_far
    if name in ("format_map", "expandtabs", "translate") or _would_explode(text, name, call):
        return UNKNOWN
    result = combine(call.arguments, lambda *given: computed(getattr(text, name), *given, **call.keywords))
    # Trimmed text is still the text written there.
    if isinstance(result, Const) and isinstance(receiver, Const) and name.endswith("strip"):
        result.site = receiver.site
    return result


def _would_explode(text: str, name: str, call: Call) -> bool:
    given = [key_of(argument) for argument in call.arguments]
    if name == "replace" and len(given) > 1 and isinstance(given[0], str) and isinstance(given[1], str):
        return text.count(given[0]) * len(given[1]) > MAX_TEXT_LENGTH
    return any(isinstance(argument, int) and argument > MAX_ITEMS for argument in given)


def _pure(function: Callable[..., Any]) -> Callable[[Interpreter, Call], Value | None]:
    def run(interpreter: Interpreter, call: Call) -> Value | None:
        # What `json.loads` makes may be nested, and so larger than it looks.
        interpreter.budget.steps += len(text_of(call.argument(0)) or "") // ITEMS_PER_STEP
        result = combine(call.arguments, lambda *given: computed(function, *given, **call.keywords))
        return None if result is UNKNOWN else result

    return run


def _reindented(module: str, function: str) -> Callable[[Interpreter, Call], Value]:
    def run(interpreter: Interpreter, call: Call) -> Value:
        # `inspect` is slow to import, and few projects need it.
        reindent = getattr(__import__(module), function)
        text = call.argument(0) or UNKNOWN
        if isinstance(text, Const) and isinstance(text.value, str):
            return Const(reindent(text.value), text.site)
        return text if isinstance(text, Text) else UNKNOWN

    return run


def _from_environment(interpreter: Interpreter, call: Call) -> Value | None:
    default = call.argument(1, "default")
    return default and one_of([default, UNKNOWN])


def _as_text(value: Value) -> Value:
    path = path_of(value)
    return formatted(value) if path is None else Const(path)


def may_backtrack(pattern: str, text: str) -> bool:
    """Whether a match could take long."""
    repeats = re.findall(r"(?<![(\\])[*+?{]", pattern.replace("\\\\", "x"))
    return max(len(pattern), len(text)) > _MAX_MATCHED or len(repeats) > 2 or bool(re.search(r"\)[*+{]", pattern))


def _substitute(pattern: str, replacement: str, text: str) -> Any:
    """Enough to turn a class name into a tool name. Anything that could backtrack for long stays unknown."""
    if may_backtrack(pattern, text):
        return ...
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return re.sub(pattern, replacement, text)
    except re.error:
        return ...


def _parse_json(text: str) -> Any:
    try:
        return json.loads(text)
    except RecursionError:
        return ...


def _dumps(interpreter: Interpreter, call: Call) -> Value | None:
    interpreter.on_text(call.argument(0) or UNKNOWN, call.site.module)
    return _pure(json.dumps)(interpreter, call)


FUNCTIONS: dict[str, Callable[[Interpreter, Call], Value | None]] = {
    "builtins.str": lambda _, call: combine(call.arguments[:1] or [Const("")], _as_text),
    "builtins.repr": lambda _, call: formatted(call.argument(0) or UNKNOWN, "r"),
    "builtins.int": _pure(int),
    "builtins.float": _pure(float),
    "builtins.min": _pure(min),
    "builtins.max": _pure(max),
    "builtins.abs": _pure(abs),
    "json.dumps": _dumps,
    "json.loads": _pure(_parse_json),
    "os.path.dirname": _pure(os.path.dirname),
    "os.path.basename": _pure(os.path.basename),
    "os.path.splitext": _pure(os.path.splitext),
    "re.sub": _pure(_substitute),
    "os.getenv": _from_environment,
    "os.environ.get": _from_environment,
    "textwrap.dedent": _reindented("textwrap", "dedent"),
    "inspect.cleandoc": _reindented("inspect", "cleandoc"),
}
