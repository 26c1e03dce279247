"""A rule that the model is told to keep, and that the code does not enforce."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from schemalint.catalog.words import has_phrase, is_triggered, lemmas, phrases, split_words
from schemalint.checks.authority.acts import (
    IRREVERSIBLE,
    effects_of,
    evidence,
    followed_in_full,
    irreversible_act,
    waits_for_consent,
)
from schemalint.checks.context import Context
from schemalint.checks.text import excerpt, sentences
from schemalint.checks.verbs import WRITING_KINDS, name_verb, tool_verb
from schemalint.model.finding import Finding
from schemalint.model.handler import Handler
from schemalint.model.span import Span
from schemalint.model.tool import Server, Tool

_SUBJECTS = ("amount_limits", "consents", "audiences", "policies")
_LIST_MARKER = r"(?m)^[ \t]*(?:[-*•]|\d+[.)])[ \t]+"
_CONDITION = r"(?<=[\w`)]) (?:if|when|once|after|unless|until|without)\b"
_PARAMETER_SECTION = r"(?m)^[ \t]*(?:Args|Arguments|Parameters|Returns|:param)\b"


class _Rule(NamedTuple):
    sentence: str
    subject: str
    """The phrase list that it matches."""
    span: Span
    source: str
    heading: str = ""
    """The line that opens the list which it stands in."""
    tools: tuple[str, ...] = ()
    """Those that it restricts by name."""


def check_tool(tool: Tool, context: Context) -> Iterator[Finding]:
    if (handler := followed_in_full(tool)) is None:
        return
    effects, verb = effects_of(tool, *IRREVERSIBLE, "write"), tool_verb(tool)
    changes = (verb.kind in WRITING_KINDS if verb else bool(effects)) or (effects and effects[0].certain)
    description = re.split(_PARAMETER_SECTION, tool.description or "", maxsplit=1)[0]
    # Only a rule about who may call it binds a tool that changes nothing.
    may_state_rule = changes or is_triggered("authority.audiences", description)
    own = [*_rules(description, tool.span_of("description"), "its description")] if may_state_rule else []
    rules = (rule for rule in (*own, *_ordered(tool, context)) if changes or rule.subject == "audiences")
    rule = next((rule for rule in rules if not _is_enforced(rule, tool, handler, context)), None)
    if rule is None:
        return
    # "Requires admin rights" on a wrapper of a remote service tells of a check that the service makes.
    is_remote = any(effect.kind == "network" or not effect.certain for effect in handler.effects + handler.opaque_calls)
    is_remark = (
        is_remote
        and rule.subject in ("audiences", "policies")
        and not phrases("authority.orders").search(rule.sentence)
    )
    # For a slight change, a request to ask first is guard enough, and shared words may tie a rule to the wrong tool.
    is_loose = rule.subject == "consents" or not (rule in own or rule.tools)
    is_minor = is_remark or handler.approval_mark or (is_loose and not _is_grave(tool, is_own=rule in own))
    yield Finding(
        f'`{tool.name}` does not check what {rule.source} demands: "{excerpt(rule.sentence, 90)}"; '
        "a persuaded model can ignore that",
        rule.span,
        help="put the call behind approval"
        if rule.subject == "consents"
        else "test the condition in the function before it acts, and refuse with the reason",
        severity="note" if is_minor else "warning",
        related=evidence(next((effect for effect in effects if not effect.is_incidental), None)),
    )


def _is_grave(tool: Tool, *, is_own: bool) -> bool:
    """A program whose own tool asks for consent is taken to do something grave."""
    act = irreversible_act(tool)
    return bool(act and act.certain) or (is_own and any(not it.is_query for it in effects_of(tool, "execute")))


def _is_enforced(rule: _Rule, tool: Tool, handler: Handler, context: Context) -> bool:
    if tool.needs_approval or handler.asks_user:
        return True
    if rule.subject == "consents":
        return waits_for_consent(tool) or tool.annotations.get("destructiveHint") is True
    if rule.subject in ("audiences", "policies"):
        return any(condition.reads_state for condition in handler.conditions)
    parameters = context.parameters(tool, nested=True)
    amounts = {parameter.name.partition("/")[0] for parameter in parameters if parameter.types & {"number", "integer"}}
    return any(parameter.has("maximum", "exclusiveMaximum") for parameter in parameters) or any(
        condition.reads_state or amounts.intersection(condition.parameters) for condition in handler.conditions
    )


def _rules(text: str, span: Span, source: str) -> Iterator[_Rule]:
    if not is_triggered("authority.restrictions", text):
        return
    for heading, sentence in _statements(text):
        if has_phrase("authority.restrictions", sentence) and not has_phrase("authority.remarks", sentence):
            subject = next((name for name in _SUBJECTS if has_phrase(f"authority.{name}", sentence)), None)
            if subject:
                yield _Rule(sentence, subject, span, source, heading)


def _statements(text: str) -> Iterator[tuple[str, str]]:
    """Each sentence, with the heading of its list. An item of a list ends a sentence, with or without a full stop."""
    heading = ""
    for paragraph in re.split(r"\n\s*\n", text):
        for item in re.split(_LIST_MARKER, paragraph):
            found = sentences(item)
            yield from ((heading, sentence) for sentence in found)
            if found and found[-1].endswith(":"):
                heading = found[-1]
        heading = heading if paragraph.rstrip().endswith(":") else ""


def _ordered(tool: Tool, context: Context) -> list[_Rule]:
    """The rules of the system prompt that are about this tool."""
    index = context.derive(_rules_by_word)
    name, verb = split_words(tool.name), name_verb(tool.name)
    if not index or not name:
        return []
    # "Refund only if ..." is about `issue_refund`; "update" alone could be about any tool.
    needed = [verb.word] if verb and verb.kind in IRREVERSIBLE else name
    rules = (rule for rule in index.get(needed[0], ()) if all(rule in index.get(word, ()) for word in needed))
    return [rule for rule in rules if not rule.tools or tool.name in rule.tools]


def _rules_by_word(server: Server) -> dict[str, list[_Rule]]:
    index: dict[str, list[_Rule]] = defaultdict(list)
    for prompt in server.prompts:
        for rule in _rules(prompt.message, prompt.span, "the system prompt"):
            # A heading ties its items to a tool only where it is that tool's name, as in "2. issue_refund:".
            heading = rule.heading if " " not in rule.heading else ""
            text = f"{heading} {rule.sentence}"
            named = rule._replace(tools=_restricted_tools(text, server))
            for lemma in {lemma for word in split_words(text) for lemma in lemmas(word)}:
                index[lemma].append(named)
    return index


def _restricted_tools(text: str, server: Server) -> tuple[str, ...]:
    """The first tools that it names. Later ones are conditions or alternatives: "only after `check_stock`"."""
    # A name of one word cannot be told from prose.
    names = {tool.name for tool in server.tools if len(split_words(tool.name)) > 1}
    found: list[str] = []
    for word in re.findall(r"[\w-]+|;", re.split(_CONDITION, text, maxsplit=1)[0]):
        if word in names:
            found.append(word)
        elif found and word not in ("and", "or", "nor"):
            break
    return tuple(found)
