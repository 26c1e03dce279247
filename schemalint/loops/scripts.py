"""Loops that a person runs once and watches, where a traceback does little harm."""

from __future__ import annotations

from typing import TYPE_CHECKING

from schemalint.loops.definitions import option
from schemalint.loops.histories import History, code_around
from schemalint.loops.protocol import SYSTEM_OPTIONS
from schemalint.loops.symbols import Symbol
from schemalint.loops.trace import Request
from schemalint.sources import is_notebook

if TYPE_CHECKING:
    from schemalint.python.call_graph import CallGraph
    from schemalint.python.values import Site


def is_one_shot(request: Request, graph: CallGraph) -> bool:
    """Whether it stands in a notebook, or its prompts are constants."""
    if is_notebook(request.site.module.path):
        return True
    if (messages := option(request, "messages", "input", "contents")) is None:
        return False
    if isinstance(messages.constant, str):
        return _is_only_prompt(messages, request.site, graph)
    history = History(request, messages)
    system = [each.fields.get("content") for each in history.members if each.fields and each.text("role") == "system"]
    # The task's data may come in by the system prompt.
    if any(text and text.parts for text in (*system, option(request, *SYSTEM_OPTIONS))):
        return False
    return history.is_scripted and all(_is_only_prompt(text, request.site, graph) for text in history.user_texts)


def _is_only_prompt(text: Symbol, request: Site, graph: CallGraph) -> bool:
    """A demonstration under `__main__` says nothing of what other files give the same function."""
    code = code_around(request)
    if text.site and code_around(text.site) is code:
        return True
    return set(graph.files_naming(getattr(code, "name", ""))) <= {request.module.path}
