"""Replies that are meant to be JSON although their request gives no schema."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from schemalint.loops.definitions import option
from schemalint.loops.histories import code_around
from schemalint.loops.scripts import is_one_shot
from schemalint.loops.symbols import Role, reach
from schemalint.loops.trace import CAUGHT, Request, Trace, span_of
from schemalint.model.loop import Parse

if TYPE_CHECKING:
    from schemalint.python.call_graph import CallGraph
    from schemalint.python.values import Site

_SCHEMA_OPTIONS = (
    *("response_schema", "response_json_schema", "text_format", "output_format", "output_config"),
    *("response_model", "extra_body"),
)
_OLD_MODEL = re.compile(r"gpt-3\.5.*|gpt-4(?:-.*)?|gpt-4o-2024-05-13|claude-(?:[23]|instant).*")
"""These are from before structured outputs."""


def parses_of(trace: Trace, read: set[ast.AST], graph: CallGraph) -> Iterator[Parse]:
    """`read` holds the requests whose reply is parsed anywhere."""
    checked = set(reach(trace.validated, lambda each: each.role is not Role.PARSED))
    for parsed in trace.parses:
        if (request := parsed.request) and parsed.site and (json_mode := _json_mode(request)) is not None:
            validated = any(each in checked for each in trace.parses if each.request is request)
            raises = (
                parsed.label != CAUGHT and not _is_caught(parsed.site) and (not json_mode or _is_indexed(parsed.site))
            )
            yield Parse(
                span_of(parsed.site),
                request.api,
                span_of(request.site),
                json_mode,
                True,
                validated,
                _is_portable(request) or _is_one_of_several_providers(request, trace),
                _old_model(request),
                raises and not is_one_shot(request, graph),
            )
    for request in trace.requests:
        if request.site.node not in read and _json_mode(request):
            span = span_of(request.site)
            yield Parse(span, request.api, span, True, False, False, _is_portable(request), _old_model(request))


def _old_model(request: Request) -> str:
    model = request.options.text("model") or ""
    return model if _OLD_MODEL.fullmatch(model) else ""


def _is_caught(parse: Site) -> bool:
    """Handlers for `JSONDecodeError` alone are not among those that the walk keeps."""
    attempts = (node for node in ast.walk(code_around(parse)) if isinstance(node, ast.Try))
    return any(
        parse.node in ast.walk(statement)
        for attempt in attempts
        if not all(isinstance(handler.body[-1], ast.Raise) for handler in attempt.handlers)
        for statement in attempt.body
    )


def _is_indexed(parse: Site) -> bool:
    """Whether its function reads a key of it with `[]`."""
    nodes = list(ast.walk(code_around(parse)))
    names = {
        ast.unparse(node.targets[0]) for node in nodes if isinstance(node, ast.Assign) and node.value is parse.node
    }
    holders = (node.value for node in nodes if isinstance(node, ast.Subscript) and isinstance(node.ctx, ast.Load))
    return any(holder is parse.node or getattr(holder, "id", "") in names for holder in holders)


def _json_mode(request: Request) -> bool | None:
    """Whether bare JSON is asked for; None where a schema is given, or may be."""
    holders = [request.options, option(request, "config", "generation_config")]
    is_unclear = any(each.is_open or not each.field_names() for each in holders[1:] if each) or request.options.is_open
    if is_unclear or request.is_guess or option(request, *_SCHEMA_OPTIONS):
        return None
    if request.api == "gemini":
        # The options of a model or chat that was made elsewhere are not known.
        if request.client.request is None and "model" not in request.options.field_names():
            return None
        mime_type = option(request, "response_mime_type")
        return mime_type is not None and mime_type.constant == "application/json"
    text = option(request, "text") if request.api == "responses" else None
    form = (text.field("format") or text) if text else option(request, "response_format")
    if form is None:
        return False
    return {"json_object": True, "text": False}.get(form.text("type") or "")


def _is_portable(request: Request) -> bool:
    text = request.site.module.text
    is_other_chat = request.api == "chat" and "openai" not in text.lower()
    return is_other_chat or "base_url" in text or "api_base" in text or "litellm" in text


def _is_one_of_several_providers(request: Request, trace: Trace) -> bool:
    """Whether the other arm of an `if` asks another provider, so that no one API's schema serves the parser."""
    others = {other.site.node for other in trace.requests if other.api != request.api}
    for branch in ast.walk(request.site.module.tree) if others else ():
        if isinstance(branch, ast.If) and branch.lineno <= span_of(request.site).line <= (branch.end_lineno or 0):
            arms = [{node for step in arm for node in ast.walk(step)} for arm in (branch.body, branch.orelse)]
            if any(request.site.node in own and others & other for own, other in (arms, arms[::-1])):
                return True
    return False
