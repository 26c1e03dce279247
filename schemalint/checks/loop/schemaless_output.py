"""JSON is expected from a reply that no schema constrains."""

from __future__ import annotations

from collections.abc import Iterator

from schemalint.model.finding import Finding
from schemalint.model.loop import Loop, Parse
from schemalint.model.settings import Settings
from schemalint.model.span import Label

_REMEDIES = {
    "chat": "call `chat.completions.parse(..., response_format=Model)`, or give a strict `json_schema` format",
    "responses": "call `responses.parse(..., text_format=Model)`, or give a strict `json_schema` as `text.format`",
    "anthropic": "call `messages.parse(..., output_format=Model)`, or give a `json_schema` as `output_config.format`",
    "gemini": 'set `response_mime_type="application/json"` and `response_schema=Model` in the configuration',
}


def check_loop(loop: Loop, settings: Settings) -> Iterator[Finding]:
    by_request: dict[object, Parse] = {}
    for parse in loop.parses:
        by_request.setdefault(parse.request, parse)
    for parse in by_request.values():
        is_doubtful = parse.portable or parse.old_model or not parse.breaks or (parse.json_mode and parse.validated)
        yield Finding(
            "JSON mode is on with no schema, so the model may leave out, rename or retype any key"
            if parse.json_mode
            else "JSON is parsed out of the model's prose, which may wrap it, break it or change its keys",
            parse.span,
            _remedy(parse),
            "note" if is_doubtful else "warning",
            related=(Label(parse.request, "this request gives no schema"),) if parse.is_read else (),
            variant=loop.name,
        )


def _remedy(parse: Parse) -> str:
    otherwise = "validate the reply, and ask again if it does not fit"
    if parse.old_model:
        return f"`{parse.old_model}` takes no schema: {otherwise}, or move to a model with structured outputs"
    if parse.portable:
        return f"if your provider has structured outputs, {_REMEDIES[parse.api]}; otherwise {otherwise}"
    return _REMEDIES[parse.api]
