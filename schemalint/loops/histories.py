"""The list of messages that a request sends."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from typing import TYPE_CHECKING

from schemalint.loops.definitions import option
from schemalint.loops.portions import portions_in
from schemalint.loops.protocol import ID_KEYS, answer_api, key_read
from schemalint.loops.symbols import VARIES, Portion, Role, Symbol, members, reach
from schemalint.python.index import functions_around

if TYPE_CHECKING:
    from schemalint.loops.trace import Request, Trace
    from schemalint.python.values import Site

_WHOLE_REPLY = {"chat": "message", "responses": "output", "gemini": "content"}
_CALL_LIST = {"chat": "tool_calls", "anthropic": "content", "gemini": "parts"}


class History:
    def __init__(self, request: Request, messages: Symbol) -> None:
        self.request = request
        self.api = request.api
        self.members = members(messages)
        # `extend` copies the items that a list has when it is walked, and the next turn finds more there.
        cut = [each.whole for each in self.members if isinstance(each, Portion) and each.kind == "tail"]
        self.members = list(dict.fromkeys([*self.members, *(each for whole in cut for each in members(whole))]))
        self.answers = dict.fromkeys(answers_among(self.members, request.api))
        self.continues = option(request, "previous_response_id", "conversation") is not None
        """The provider holds the earlier messages."""

    def whole_replies(self, trace: Trace, calls: ast.expr, source: Symbol) -> Iterator[Symbol]:
        """The messages that repeat every call of a reply. `calls` is how the code that answers writes their list."""
        for each in self.members:
            if each.role is Role.REPLY and not each.options:
                is_own = each.request is None or each.request in trace.requests
                if is_own and key_read(each) == _WHOLE_REPLY.get(self.api):
                    yield each
            listed = each.fields.get(_CALL_LIST.get(self.api, ""))
            if listed and each in trace.messages and self._is_complete(listed, calls, source):
                yield each

    def _is_complete(self, listed: Symbol, calls: ast.expr, source: Symbol) -> bool:
        key = _CALL_LIST[self.api]
        match listed.site and listed.site.node:
            case ast.ListComp(_, [ast.comprehension(_, iterated, [])]):
                return ast.unparse(iterated) == ast.unparse(calls) or getattr(iterated, "attr", "") == key
        is_read = listed.role in (Role.CALL, Role.REPLY) and key_read(listed) == key
        return not portions_in(listed) and (is_read or listed is source)

    @property
    def user_texts(self) -> list[Symbol]:
        said = [each.fields.get("content") for each in self.members if each.fields and each.text("role") == "user"]
        return [text for text in said if text and not any(each.items for each in text.each())]

    @property
    def is_scripted(self) -> bool:
        """Whether the code spells out all that the user says, as an example does."""
        texts = self.user_texts
        is_given = any(not (each.site or each.known or each.options or each.parts) for each in self.members)
        return bool(texts) and not is_given and all(text.constant is not VARIES and not text.parts for text in texts)


def histories_in(traces: list[Trace]) -> list[History]:
    """Those that hold a tool's result."""
    requests = dict.fromkeys(request for trace in traces for request in trace.requests if not request.is_guess)
    if not any(trace.answers for trace in traces):
        return []
    sent = ((request, option(request, "messages", "input", "contents")) for request in requests)
    return [history for request, messages in sent if messages and (history := History(request, messages)).answers]


def answers_among(messages: list[Symbol], api: str) -> Iterator[Symbol]:
    for message in messages:
        blocks = message.fields.get("content") or message.fields.get("parts")
        for each in (message, *(members(blocks) if blocks and api in ("anthropic", "gemini") else ())):
            found = each.fields.get("function_response") or each
            if found.site and (found.fields or found.label) and answer_api(found) == api:
                yield found


def origins(answer: Symbol, api: str) -> list[Symbol]:
    """The values that lead from a reply to the id in this result."""
    call_id = answer.field(ID_KEYS[api]) or answer.field("name")
    return list(reach([call_id], lambda each: each.label == "reply")) if call_id else []


def code_around(site: Site) -> ast.AST:
    """The innermost function, or else the module."""
    tree = site.module.tree
    return next(reversed(functions_around(tree, [getattr(site.node, "lineno", 0)])), tree)
