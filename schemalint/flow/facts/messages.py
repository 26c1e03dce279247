"""Whether a value tells of a failure, and in which words."""

from __future__ import annotations

from functools import lru_cache
from typing import NamedTuple

from schemalint.catalog.words import has_phrase, opens_with_phrase, words
from schemalint.flow.values.data import ARGUMENT_HOLE, HOLE, FlowValue
from schemalint.model import handler
from schemalint.python.values import NONE

FAILURE = "<failure>"
"""Starts the label of a failure that was turned into JSON text. Its message follows."""
EXCEPTION = "<exception>"
STRUCTURE = "<structure>"
ENVELOPE_FIELDS = frozenset(("type", "text", "content", "isError", "is_error"))
_FLAGS = ("isError", "is_error")
_WRAPPER_FIELDS = ("content", "text", "result")
_OPENING_LENGTH = 120
"""A message says within its first sentence that something failed."""


class Message(NamedTuple):
    text: str | None
    flagged: bool = False
    certain: bool = True
    is_field: bool = False
    has_stray_flag: bool = False


def failure_messages(value: FlowValue) -> list[Message]:
    """The failures that a result may be."""
    fields = value.fields or {}
    is_block = any(name.endswith(".TextContent()") for name in value.names)
    if is_block and any(fields[key].constants == (True,) for key in (*_FLAGS, "error") if key in fields):
        return [Message(text, has_stray_flag=True) for text in wordings(value)]
    if _is_flagged(value):
        return [Message(text, flagged=True) for text in wordings(value)]
    found = [message for text in _general_first(value.texts) if (message := _judge(text))]
    for taint in value.taints:
        if taint.origin[0].startswith(FAILURE):
            found.append(Message(taint.origin[0].removeprefix(FAILURE) or None, is_field=True))
    if _has_failed(value):
        # A declared result type with `success=False` may report how a build or a test went.
        is_certain = EXCEPTION in value.labels or not value.refs or value.names != []
        return found + [Message(text, certain=is_certain, is_field=True) for text in wordings(value)]
    wrapped = [fields[name] for name in _WRAPPER_FIELDS if name in fields] if len(fields) < 4 else []
    if value.items and len(value.items) == 1:
        wrapped += value.items
    return found + [message for inner in wrapped for message in failure_messages(inner)]


def wordings(value: FlowValue) -> list[str | None]:
    """What a failure's message may say, also where it stands in the fields of an object; None if unknown."""
    texts = _texts(value)
    bare = words("errors.success_keys", "errors.status_keys", "errors.code_keys")
    if not texts and value.fields and all(key in bare and inner.constants for key, inner in value.fields.items()):
        return [""]
    return [text if text.replace(handler.HOLE, "").strip() or not text else None for text in texts] or [None]


def _texts(value: FlowValue) -> list[str]:
    if value.texts:
        # Paths that end in one `return` are merged, and the words of the one that worked are not the failure's.
        texts = [text for text in _general_first(value.texts) if not _tells_of_success(text) or _judge(text)]
        texts = list(dict.fromkeys(handler.HOLE if _is_shortened(text) else text for text in texts))
        if len(texts) > 1:
            texts.sort(key=lambda text: _judge(text) is None)
        return (texts or [handler.HOLE]) + ([handler.HOLE] if set(value.refs) - {NONE} else [])
    told = words("errors.error_keys", "errors.message_keys")
    fields = value.fields or {}
    keys = sorted((key for key in fields if key in told), key=lambda key: key not in words("errors.error_keys"))
    parts = [fields[key] for key in keys] or list(value.items or ())
    told_parts = [_texts(inner) or [handler.HOLE] for inner in parts if inner.constants not in ((True,), (None,))]
    if len(told_parts) == 1:
        return told_parts[0]
    # A part that may be anything is not judged by its fallback.
    chosen = (handler.HOLE if handler.HOLE in texts else texts[0] for texts in told_parts)
    return ["\n\n".join(chosen)] if told_parts else []


@lru_cache(maxsize=1024)
def _general_first(texts: tuple[str, ...]) -> list[str]:
    """A default or a helper's constant fills a hole in some of the texts, even where a test has ruled it out."""
    return sorted(map(readable, texts), key=lambda text: any(_fills(text, other) for other in map(readable, texts)))


def _fills(text: str, template: str) -> bool:
    opening, hole, _ = template.partition(handler.HOLE)
    is_alike = text.startswith(opening) and text.endswith(template.rpartition(handler.HOLE)[2])
    return bool(opening and hole) and is_alike and (len(text) > len(template) or not text.startswith(opening + hole))


def _is_shortened(text: str) -> bool:
    """The words of `{}... [truncated]` are a helper's, and not the failure's."""
    return text.startswith(handler.HOLE) and not _judge(text) and has_phrase("errors.cuts", text)


def _tells_of_success(text: str) -> bool:
    return any(map(text.lower().__contains__, words("errors.successes")))


def caught_message(value: FlowValue) -> Message:
    """The words around a caught exception, wherever in a result they stand."""
    pending, is_field = [value], False
    for data in pending:
        is_field = is_field or STRUCTURE in data.labels or not ENVELOPE_FIELDS.issuperset(data.fields or ())
        if data.texts and any(taint.origin[0] == EXCEPTION for taint in data.taints):
            return Message(wordings(data)[0], is_field=is_field)
        pending += [inner for inner in data.contents() if inner.level]
    return Message(None, is_field=is_field)


def readable(text: str) -> str:
    return text.replace(HOLE, handler.HOLE).replace(ARGUMENT_HOLE, handler.HOLE)


def _is_flagged(value: FlowValue) -> bool:
    fields = value.fields or {}
    flag = fields.get("isError") or fields.get("is_error")
    if flag is not None:
        return True in (flag.constants or ())
    # Strands and LangChain mark a failure by the status beside its content.
    has_status = "content" in fields and "status" in fields and "error" in fields["status"].texts
    return has_status or any(name.endswith("ToolFailure()") for name in value.names)


def may_be_flagged(value: FlowValue) -> bool:
    """As `CallToolResult(isError=not outcome.ok)` is."""
    fields = value.fields or {}
    return any(key in fields and fields[key].constants not in ((False,), (None,)) for key in _FLAGS)


def _has_failed(value: FlowValue) -> bool:
    if value.fields and any(key in value.fields for key in _FLAGS):
        return False
    for key, inner in (value.fields or {}).items():
        if key in words("errors.error_keys"):
            is_set = any(inner.texts) or EXCEPTION in inner.labels or inner.constants == (True,)
            if is_set or (len(value.fields or ()) == 1 and inner.constants is None):
                return True
        elif key in words("errors.success_keys"):
            if inner.constants == (False,):
                return True
        elif key in words("errors.status_keys") and inner.text in words("errors.failed_states"):
            return True
    return False


@lru_cache(maxsize=4096)
def _judge(text: str) -> Message | None:
    opening = text.lstrip(" \n#*[!⚠️")[:_OPENING_LENGTH].partition("\n")[0].replace("]", ":", 1)
    if opening.startswith("❌"):
        return Message(text, certain=not has_phrase("errors.fair_answers", opening))
    if opens_with_phrase("errors.openings", opening):
        return Message(text)
    return Message(text, certain=False) if opens_with_phrase("errors.absences", opening) else None
