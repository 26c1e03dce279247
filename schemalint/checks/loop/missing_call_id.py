"""A tool's result goes back without the id of the call that it answers."""

from __future__ import annotations

from collections.abc import Iterator

from schemalint.model.finding import Finding, Severity
from schemalint.model.loop import Answer, Loop
from schemalint.model.settings import Settings

_GEMINI = ("id", "`types.FunctionResponse(id=call.id, name=call.name, response=...)`")
_FORMS = {
    "chat": ("tool_call_id", '`{"role": "tool", "tool_call_id": call.id, "content": ...}`'),
    "responses": ("call_id", '`{"type": "function_call_output", "call_id": call.call_id, "output": ...}`'),
    "anthropic": ("tool_use_id", '`{"type": "tool_result", "tool_use_id": block.id, "content": ...}`'),
    "gemini": _GEMINI,
    "gemini-live": _GEMINI,
}


def check_loop(loop: Loop, settings: Settings) -> Iterator[Finding]:
    for answer in loop.answers:
        if answer.call_id != "given":
            key, form = _FORMS[answer.api]
            message, severity = _fault(answer, key)
            help = f"add the model's reply to the messages, then send {form}"
            help = help if answer.call_id == "retold" else f"send {form}"
            yield Finding(message, answer.span, help, severity, variant=f"{loop.name}:{answer.call_id}")


def _fault(answer: Answer, key: str) -> tuple[str, Severity]:
    if answer.call_id == "retold":
        return "a tool's result goes back as an ordinary message, and the model is not shown its own call", "note"
    if answer.call_id == "plain-message":
        return (
            f"a tool's result goes back as an ordinary message with no `{key}`, so its call stays unanswered",
            "warning",
        )
    fault = f"has no `{key}`" if answer.call_id == "missing" else f"has `{answer.code}` as its `{key}`, not the call's"
    if answer.api == "gemini":
        return f"this result {fault}, so only its order ties it to one of several calls of a tool", "note"
    return f"this result {fault}, so the provider refuses the next request", "error"
