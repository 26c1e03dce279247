"""Limits on names and descriptions."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from schemalint.catalog.providers import Limit
from schemalint.catalog.words import split_words, words
from schemalint.checks.prose.explanations import is_needed
from schemalint.checks.prose.setters import is_free_object
from schemalint.checks.schema.compatibility.subject import Subject, Test
from schemalint.checks.schema.faults import Fault
from schemalint.checks.schema.subschemas import Subschema
from schemalint.model.parameter import parameters
from schemalint.model.tool import Tool

_NAME = Subschema({}, ("name",))
_DESCRIPTION = Subschema({}, ("description",))
# `## Title`, `Title:` or an underlined title, on a line of its own.
_HEADING = r"(?m)^([ \t]*)(?:#{2,4} .+|\**[A-Z][\w /()-]{0,40}(?:\**:\**|\n[ \t]*-{3,}))[ \t]*$"
_STRESSED = r"\b(?:WARNING|CAUTION|CRITICAL|IMPORTANT|MUST|NEVER|ALWAYS|DO NOT|(?i:(?:warning|caution|caveat)s?:))"
_HEADER = "x-mcp-header"
_HTTP_TOKEN = r"[!#$%&'*+.^_`|~0-9A-Za-z-]+"


def _name_characters(subject: Subject, limit: Limit) -> Iterator[Fault]:
    name = subject.tool.name
    if not name:
        yield Fault(_NAME, (), "has no name", "name the action and its object, as in `get_invoice`")
    elif refused := tuple(dict.fromkeys(re.sub(limit.pattern, "", name))):
        plain = re.sub(r"[^A-Za-z0-9_-]+", "_", name).strip("_")
        is_usable = name.isascii() and plain
        help = f"rename it to `{plain}`" if is_usable else "use only ASCII letters, digits, `_` and `-`"
        problem = "has spaces in its name" if refused == (" ",) else "has {terms} in its name"
        yield Fault(_NAME, (), problem, help, terms=tuple(repr(character)[1:-1] for character in refused))


def _name_start(subject: Subject, limit: Limit) -> Iterator[Fault]:
    if subject.tool.name and not re.match(limit.pattern, subject.tool.name):
        yield Fault(_NAME, (), f"has a name that starts with `{subject.tool.name[0]}`", "start it with a letter")


def _name_length(subject: Subject, limit: Limit) -> Iterator[Fault]:
    if (length := len(subject.tool.name)) > limit.maximum:
        help = f"shorten it to {limit.maximum} characters, less the server prefix that MCP clients add"
        yield Fault(_NAME, (), f"has a name of {length} characters", help)


def _description_length(subject: Subject, limit: Limit) -> Iterator[Fault]:
    text = subject.tool.description or ""
    if len(text) > limit.maximum:
        from inspect import cleandoc

        help = "put what the model must know first, and move the text about each parameter to that parameter"
        may_fit = subject.tool.profile.reads_docstring and len(cleandoc(text)) <= limit.maximum
        problem = f"has a description of more than {limit.maximum:,} characters"
        help = f"it fits where Python 3.13 or later strips the indentation; otherwise {help}" if may_fit else help
        # Where the text is cut and not refused, the harm depends on what is lost.
        is_slight = limit.severity != "error" and not _loses_guidance(subject.tool, text, limit.maximum)
        problem += ", with examples or the result past that" if is_slight else ""
        yield Fault(_DESCRIPTION, (), problem, help, severity="note" if may_fit or is_slight else "error")


def _loses_guidance(tool: Tool, text: str, kept: int) -> bool:
    """The cut falls before the examples and the result, or takes parameters' text or a stressed instruction."""
    headings = list(re.finditer(_HEADING, text))
    margin = min((len(found[1]) for found in headings if found.start()), default=0)
    sections = [found for found in headings if len(found[1]) <= margin]
    lost = sections[max(sum(found.start() <= kept for found in sections) - 1, 0) :]
    if not lost or lost[0].start() > kept or words("grammar.closing_sections").isdisjoint(split_words(lost[0][0])):
        return True
    titles = {word for found in lost[1:] for word in split_words(found[0])}
    if not titles.isdisjoint(words("references.parameter_sections")) or re.search(_STRESSED, text[kept:]):
        return True
    # Examples alone show the keys of such an object.
    return any(is_needed(it) and (is_free_object(it) or not it.types) for it in parameters(tool))


def _empty_description(subject: Subject, limit: Limit) -> Iterator[Fault]:
    if subject.tool.description == "":
        yield Fault(_DESCRIPTION, (), "has an empty description", "say what the tool does and when to use it")


def _parameter_names(subject: Subject, limit: Limit) -> Iterator[Fault]:
    return _property_names(subject.roots, limit, "has a parameter name with refused characters or length")


def _nested_names(subject: Subject, limit: Limit) -> Iterator[Fault]:
    return _property_names(subject.nodes[1:], limit, "has a nested name with refused characters or length")


def _property_names(nodes: Iterable[Subschema], limit: Limit, problem: str) -> Iterator[Fault]:
    for node in nodes:
        for name in node.properties:
            if not re.fullmatch(limit.pattern, str(name)):
                yield Fault(node.member(name), (), problem, f"rename it to match `{limit.pattern}`")


def _header_parameters(subject: Subject, limit: Limit) -> Iterator[Fault]:
    taken: set[str] = set()
    for node in subject.nodes:
        if _HEADER not in node.schema:
            continue
        header = node.schema[_HEADER]
        if not isinstance(header, str) or not re.fullmatch(_HTTP_TOKEN, header):
            yield Fault(node, (_HEADER,), f"has an `{_HEADER}` that is no header name", "use letters, digits and `-`")
        elif header.lower() in taken:
            yield Fault(node, (_HEADER,), f"repeats the `{_HEADER}` `{header}`", "give each parameter its own header")
        elif set(node.pointer[1::2]) != {"properties"} or not _is_plain_value(node):
            help = "keep it to a string, integer or boolean that is reached through `properties` alone"
            yield Fault(node, (_HEADER,), f"has an `{_HEADER}` where none is allowed", help)
        taken.add(str(header).lower())


def _is_plain_value(node: Subschema) -> bool:
    types = set(node.types) - {"null"}
    return bool(types) and types <= {"string", "integer", "boolean"}


TESTS: dict[str, Test] = {
    "name-characters": _name_characters,
    "name-start": _name_start,
    "name-length": _name_length,
    "description-length": _description_length,
    "empty-description": _empty_description,
    "parameter-names": _parameter_names,
    "nested-names": _nested_names,
    "header-parameters": _header_parameters,
}
