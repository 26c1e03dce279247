"""Facts about hand-written code that calls a model and runs its tool calls."""

from __future__ import annotations

from typing import Literal, NamedTuple

from schemalint.model.span import Label, Span

Api = Literal["chat", "responses", "anthropic", "gemini", "gemini-live"]
"""`chat` and `responses` are OpenAI's, and those of the providers that copy them."""

Passing = Literal["spread", "whole", "fields", "nothing"]
"""How the model's arguments reach a tool: `f(**arguments)`, `f(arguments)`, `f(arguments["city"])` or `f()`."""


class Dispatch(NamedTuple):
    """Code that the model picks by name, or writes, with no list of allowed names before it."""

    span: Span
    mechanism: Literal["namespace", "attribute", "import", "eval", "eval-arguments"]
    code: str
    """As the reader wrote it: `globals()`, `getattr(self, ...)`."""
    source: Span
    """Where the model's text enters."""


class Run(NamedTuple):
    """A call that runs a tool for the model."""

    span: Span
    callee: str
    passing: Passing
    validated: bool
    lax_tools: tuple[Label, ...]
    """The definitions that it may serve and that are known not to be strict, each labelled with its name."""
    unlisted_parameters: tuple[Label, ...]
    """Parameters of those tools' functions that their schemas do not offer."""
    takes_any_keyword: bool
    """The tools' functions have `**kwargs`, so an invented argument does not raise."""
    answered: bool
    """Its result goes back to the model."""
    recovery: Literal["sent", "dropped", "none"]
    """What becomes of an exception: it turns into a result, is caught and lost, or is not caught."""
    failure: Literal["likely", "possible", "contained"]
    """Whether the tool raises: the model's values can make it, or it is unknown; nothing shows that; it catches all."""
    evidence: tuple[Label, ...] = ()
    """A place in a tool that can raise, and the handler that drops the exception."""
    is_one_shot: bool = False
    """It is in a notebook, or a script whose only prompt is a constant."""
    has_strict_mode: bool = True
    """False for an API that is not known, such as Ollama's."""

    @property
    def ends_sessions(self) -> bool:
        """Whether its exceptions are likely, and cost a user the conversation."""
        return self.answered and self.recovery != "sent" and self.failure == "likely" and not self.is_one_shot


class Answer(NamedTuple):
    """A message that takes a tool's result to the model."""

    span: Span
    api: Api
    call_id: Literal["given", "missing", "wrong", "plain-message", "retold"]
    """`plain-message` is an ordinary user or assistant message, which has no place for an id.

    `retold` is one in a conversation that leaves out the call too."""
    code: str = ""
    """What stands in the place of a wrong id."""


class Promotion(NamedTuple):
    """A tool's result inside a system prompt."""

    span: Span
    api: Api
    run: Span
    offers_tools: bool
    """The request with that prompt offers tools, or may."""
    is_direct: bool
    """The loop itself joins what a tool's handler returned to the prompt."""


class Parse(NamedTuple):
    """JSON that is read from the text of a reply, or asked for, with no schema in the request."""

    span: Span
    api: Api
    request: Span
    json_mode: bool
    is_read: bool
    """False where JSON mode is on, and the code that parses the reply was not found."""
    validated: bool
    portable: bool
    """The request may go to a compatible provider, which need not offer schemas."""
    old_model: str = ""
    """The model that it names, if that takes no schema."""
    breaks: bool = False
    """A reply of another shape raises, nothing in sight catches that, and it is no one-shot script."""


Omission = Literal[
    "picked", "last", "stops", "early-request", "repeated-reply", "interrupted", "skipped", "unknown-name"
]


class Unanswered(NamedTuple):
    """A way for a request to hold a tool call that no result follows."""

    span: Span
    api: Api
    cause: Omission
    certain: bool
    """False where it takes an unusual reply, or the conversation may end there."""
    reply: Span
    """What puts all the calls into the conversation."""


class Orphan(NamedTuple):
    """A way for a request to hold a tool's result without the call that it answers."""

    span: Span
    api: Api
    cause: Literal["cut", "unsent-call"]
    code: str
    result: Span


class Loop(NamedTuple):
    name: str
    """The function where it starts, or `<module>`."""
    span: Span
    dispatches: tuple[Dispatch, ...] = ()
    runs: tuple[Run, ...] = ()
    answers: tuple[Answer, ...] = ()
    promotions: tuple[Promotion, ...] = ()
    parses: tuple[Parse, ...] = ()
    unanswered: tuple[Unanswered, ...] = ()
    orphans: tuple[Orphan, ...] = ()
    dependencies: frozenset[str] = frozenset()
