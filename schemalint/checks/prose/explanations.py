"""What the model is told about each parameter, in the schema or in the tool's description."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from functools import cache, lru_cache

from schemalint.catalog.words import fold, is_noun, lemmas, phrases, singulars, split_words, words
from schemalint.checks.context import Context
from schemalint.checks.prose.descriptions import is_placeholder
from schemalint.model.parameter import Parameter, forms_of
from schemalint.model.tool import Server, Tool

# `name: text`, `- **name** (str) - text`, `:param str name: text`, at the start of a line or after a sentence.
_ENTRY = (
    r"(?:^(?P<margin>[ \t]*(?:[-*•+] +)?)"
    r"(?:\d+[.)] |[:@](?:param(?:eter)?|arg(?:ument)?|key(?:word)?) (?:\S+ (?=\w+:))?)?|(?<=[.:;,] ))"
    r"[`*'\"]{0,3}(?P<name>[^\W\d][\w-]{0,60})[`*'\"]{0,3}(?: ?\([^\n]{0,80}?\)[`*]*)?(?: ?[:：](?!//)| [-–—=] )"
)
# `width, height: text`, `- x/y (int) - text`, at the start of a line.
_SHARED_ENTRY = (
    r"(?m)^[ \t]*(?:[-*•+] +)?([\w`*]{1,60}(?:(?:,? and |, ?| ?[/&] ?)[\w`*]{1,60}){1,12})"
    r"(?: ?\([^\n]{0,80}?\))?(?: ?[:：]| [-–—] )(.*)"
)
_PARAGRAPH_END = r"\n[ \t]*\n(?![ \t]*[-*•])"
_CONTEXT_BEFORE = 20
_CONTEXT_AFTER = 1000
_LONGEST_SEARCHED = 4000
_WORD = re.compile(r"[A-Za-z0-9_]+")


@cache
def entry_pattern() -> re.Pattern[str]:
    return re.compile(_ENTRY, re.MULTILINE)


def leaf_name(parameter: Parameter) -> str:
    return str(parameter.pointer[-1])


def head_word(parameter: Parameter) -> str:
    """The last word of the name, which says what kind of thing it is: `type` in `object_type`."""
    return _head(parameter.pointer[-1])


@lru_cache(maxsize=2048)
def _head(name: str) -> str:
    return "".join(split_words(str(name))[-1:]).rstrip("0123456789")


def is_needed(parameter: Parameter) -> bool:
    """A strict schema requires every property, and marks the optional ones by admitting null."""
    return parameter.required and "null" not in parameter.types and not parameter.has("default")


def own_description(parameter: Parameter) -> str:
    """The parameter's description, unless it is a placeholder or the bare name, as some frameworks fill in."""
    text, name = parameter.description, leaf_name(parameter)
    return "" if text in (name, f"Parameter {name}") or is_placeholder(text) else text


def entry(tool: Tool, parameter: Parameter, context: Context) -> str:
    """The parameter's entry in the tool's description, as in an `Args:` section."""
    parsed, key = context.derive(_entries_by_tool), (id(tool), parameter.is_nested)
    if key not in parsed:
        names = frozenset(map(leaf_name, context.parameters(tool, nested=parameter.is_nested)))
        parsed[key] = _entries(tool.description or "", names)
    return parsed[key].get(leaf_name(parameter), "")


def _entries_by_tool(server: Server) -> dict[tuple[int, bool], Mapping[str, str]]:
    """Filled as tools are asked about: most parameters have a description of their own."""
    return {}


def explanation(tool: Tool, parameter: Parameter, context: Context) -> str:
    return own_description(parameter) or entry(tool, parameter, context)


def whole_text(tool: Tool, context: Context) -> str | None:
    """All the prose and examples in a definition. None if a part is unresolved, and so might say anything."""
    if any(part == "description" or re.fullmatch("inputSchema/.*description", part) for part in tool.unresolved):
        return None
    forms = (variant for found in context.parameters(tool, nested=True) for variant in found.variants)
    said = (variant.get(key) for variant in (tool.input_schema, *forms) for key in ("description", "examples"))
    return "\n".join(str(text) for text in (tool.description, *said, *tool.input_examples) if text)


def is_beside_the_point(tool: Tool, parameter: Parameter) -> bool:
    """Whether another rule has the cause: the tool's whole docstring is lost, or the function ignores the value."""
    unused = tool.handler.unused_parameters if tool.handler and not tool.handler.is_stub else ()
    is_lost = not tool.description and any(loss.part == "description" for loss in tool.losses)
    return is_lost or any(label.message == parameter.name for label in unused)


def unexplained(tool: Tool, context: Context) -> list[Parameter]:
    """The top-level parameters of which the model is certainly told nothing."""
    if tool.profile.fixes_parameters or not tool.is_resolved("description"):
        return []
    # The texts are in a schema that the framework refuses, which handler-mismatch reports.
    if any(loss.part == "schema" for loss in tool.losses):
        return []
    return [
        parameter
        for parameter in context.parameters(tool)
        if parameter.variants
        and not own_description(parameter)
        and tool.is_resolved(*parameter.pointer, "description")
        and not _is_explained(tool, parameter, context)
    ]


def is_mostly_described(context: Context) -> bool:
    """Whether most of the server's parameters have a text of their own."""
    return context.derive_for(context.server.tools[0], _is_mostly_described)


def _is_mostly_described(_: Tool, context: Context) -> bool:
    texts = [explanation(tool, found, context) for tool in context.server.tools for found in context.parameters(tool)]
    return 2 * sum(map(bool, texts)) > len(texts)


def _is_explained(tool: Tool, parameter: Parameter, context: Context) -> bool:
    """Whether the parameter has an entry or described fields, or is spoken of by name in the tool's description."""
    if entry(tool, parameter, context) or _has_described_fields(tool, parameter):
        return True
    name, text = leaf_name(parameter), tool.description or ""
    is_identifier = len(split_words(name)) > 1 or name in words("parameters.jargon")
    found = mentions(name, text)
    if found and name in _names_in_shared_entries(text):
        return True
    # Where the whole docstring is sent, the model reads an entry in any style.
    if found and (documented := tool.documented.get(name)) and _on_one_line(documented) in _on_one_line(text):
        return True
    for before, after in found:
        if is_identifier or (before[-1:] in tuple("`'\"*") and after[:1] == before[-1:]):
            return True
        if phrases("parameters.explains").match(after):
            return True
    return False


@lru_cache(maxsize=4)
def _names_in_shared_entries(description: str) -> frozenset[str]:
    heads = (head for head, text in re.findall(_SHARED_ENTRY, description) if text.strip() and not is_placeholder(text))
    return frozenset(name for head in heads for name in re.findall(r"\w+", head))


def _has_described_fields(tool: Tool, parameter: Parameter) -> bool:
    """Most of those of the object, or of the list's items."""
    items = (form for outer in parameter.variants for form in forms_of(tool.input_schema, outer.get("items")))
    tables = (form.get("properties") for form in (*parameter.variants, *items))
    fields = [field for table in tables if isinstance(table, dict) for field in table.values()]
    return 2 * sum(isinstance(field, dict) and bool(field.get("description")) for field in fields) > len(fields)


@lru_cache(maxsize=4)
def _on_one_line(text: str) -> str:
    return " ".join(text.split())


def mentions(name: str, text: str) -> list[tuple[str, str]]:
    """The text before and after each occurrence of a name as a whole word, in any case."""
    found = []
    for start in _occurrences(name.lower() if text.isascii() else name, text):
        end = start + len(name)
        before, after = text[max(start - _CONTEXT_BEFORE, 0) : start], text[end : end + _CONTEXT_AFTER]
        if not _is_in_word(before[-1:]) and not _is_in_word(after[:1]):
            found.append((before, after))
    return found


def mentioned(names: frozenset[str], text: str) -> list[str]:
    """Those of the names that the text mentions, without trying each of them."""
    by_word = _by_word(names)
    candidates = (name for word in {"", *_WORD.findall(text.lower())} for name in by_word.get(word, ()))
    return [name for name in candidates if mentions(name, text)]


@lru_cache(maxsize=8)
def _by_word(names: frozenset[str]) -> dict[str, list[str]]:
    by_word: dict[str, list[str]] = {}
    for name in names:
        by_word.setdefault("".join(_WORD.findall(name.lower())[-1:]), []).append(name)
    return by_word


def _occurrences(wanted: str, text: str) -> Iterator[int]:
    """Searching a long text anew for each of thousands of parameters would take quadratic time."""
    lowered, starts = _indexed(text) if len(text) > _LONGEST_SEARCHED else (_lowered(text), None)
    if starts is not None and (parts := list(_WORD.finditer(wanted))):
        rarest = min(parts, key=lambda part: len(starts.get(part[0], ())))
        places = (start - rarest.start() for start in starts.get(rarest[0], ()))
        yield from (start for start in places if start >= 0 and lowered.startswith(wanted, start))
        return
    start = lowered.find(wanted) if wanted else -1
    while start >= 0:
        yield start
        start = lowered.find(wanted, start + len(wanted))


@lru_cache(maxsize=4)
def _indexed(text: str) -> tuple[str, dict[str, list[int]]]:
    lowered = _lowered(text)
    starts: dict[str, list[int]] = {}
    for word in _WORD.finditer(lowered):
        starts.setdefault(word[0], []).append(word.start())
    return lowered, starts


def _lowered(text: str) -> str:
    """Beyond ASCII, lowering may change the length."""
    return text.lower() if text.isascii() else text


def _is_in_word(character: str) -> bool:
    return character == "_" or (character.isascii() and character.isalnum())


def is_vaguely_named(parameter: Parameter) -> bool:
    """Whether the name could stand for anything, and neither values nor fields make up for it."""
    if _is_shown_by_schema(parameter):
        return False
    # As with `kind="Deployment"`, a default shows what sort of value is meant.
    if isinstance(default := parameter.schema.get("default"), str) and default:
        return False
    if "boolean" in parameter.types and leaf_name(parameter) not in words("parameters.vague"):
        return False
    said = [word.rstrip("0123456789") for word in split_words(leaf_name(parameter))]
    if len(said) == 1 and len(said[0]) == 1 and said[0].isascii():
        return parameter.types.isdisjoint(("number", "integer")) and said[0] != "q"
    return bool(said) and all(not word or is_noun(word, "parameters.vague") for word in said)


def _is_shown_by_schema(parameter: Parameter) -> bool:
    items = (variant.get("items") for variant in parameter.variants)
    if any(isinstance(item, dict) and item.keys() & {"properties", "$ref", "enum", "anyOf"} for item in items):
        return True
    return parameter.has("enum", "const", "properties", "format", "pattern", "examples")


def is_self_evident(tool: Tool, parameter: Parameter) -> bool:
    """Whether the model is likely to get the parameter right from its name, its schema and the tool's description."""
    said, head = split_words(leaf_name(parameter)), head_word(parameter)
    if _is_shown_by_schema(parameter) or "boolean" in parameter.types or not head.isascii() or len(head) <= 1:
        return True
    # In a map of `ports`, nothing says which side is the key.
    if any(isinstance(variant.get("additionalProperties"), dict) for variant in parameter.variants):
        return is_noun(head, "parameters.open_by_nature") or is_spoken_of(tool, parameter)
    if said[0] in words("parameters.counting") or not words("parameters.notations").isdisjoint(said):
        return True
    # A word of the tool's own domain, such as `spender` or `station`, is as clear to the model as to its author.
    if not is_noun(head, "parameters.needs_format"):
        return True
    # An integer may count cents; a number with decimals is in the currency's main unit.
    if is_noun(head, "parameters.money") and "number" in parameter.types:
        return True
    if head == "pattern" and not words("parameters.pattern_kinds").isdisjoint(_told(f"{tool.name} {tool.description}")):
        return True
    return is_shown_by_default(tool, parameter) or _has_stated_form(tool, parameter)


def is_shown_by_default(tool: Tool, parameter: Parameter) -> bool:
    """A default shows the format or the scale, unless it is empty or zero."""
    return bool(parameter.schema.get("default")) or not tool.is_resolved(*parameter.pointer, "default")


def is_spoken_of(tool: Tool, parameter: Parameter) -> bool:
    """Whether the tool's description has the word that says what kind of thing the parameter is."""
    return not _told(tool.description or "").isdisjoint(lemmas(head_word(parameter)))


def _has_stated_form(tool: Tool, parameter: Parameter) -> bool:
    """Whether another parameter picks its unit, or the description gives the unit or format after its name."""
    name, properties = leaf_name(parameter), tool.input_schema.get("properties")
    others = properties if isinstance(properties, dict) else {}
    spellings = (f"{stem}_{word}" for stem in singulars(name) for word in words("parameters.unit_pickers"))
    if any(other != name and other in others for other in (*spellings, *words("parameters.unit_parameters"))):
        return True
    found = mentions(head_word(parameter), tool.description or "")
    return any(phrases("parameters.forms").match(after) for _, after in found)


@lru_cache(maxsize=8)
def _told(text: str) -> frozenset[str]:
    return frozenset(base for word in split_words(text) for base in lemmas(word))


def _entries(description: str, names: frozenset[str]) -> Mapping[str, str]:
    is_unnamed = len(description) <= _LONGEST_SEARCHED and not any(name in description for name in names)
    if is_unnamed or not any(mark in description for mark in ":：-–—="):
        return {}
    heads = _heads(list(entry_pattern().finditer(description)), names)
    ends = [*(match.start() for match in heads[1:]), len(description)]
    found: dict[str, str] = {}
    for match, end in zip(heads, ends, strict=False):
        text = re.split(_PARAGRAPH_END, description[match.end() : end], maxsplit=1)[0].strip()
        if not is_placeholder(text):
            found.setdefault(match["name"], text)
    return found


def _heads(matches: list[re.Match[str]], names: frozenset[str]) -> list[re.Match[str]]:
    """Those that begin an entry or a section, and not a line or a remark inside an entry."""
    own_lines = [match for match in matches if match["margin"] is not None and match["name"] in names]
    named_on_own_line = {match["name"] for match in own_lines}
    margin_of_entries = min((match["margin"] for match in own_lines), key=len, default="")

    def is_head(match: re.Match[str]) -> bool:
        name, margin = match["name"], match["margin"]
        if margin is None:
            return name in names and name not in named_on_own_line
        if margin == margin_of_entries:
            return name in names or bool(margin) or _is_section(name)
        is_quoted_value = match[0].startswith(("'", '"'), len(margin))
        return not is_quoted_value and (name in names or _is_section(name))

    return list(filter(is_head, matches))


def _is_section(name: str) -> bool:
    return name[0].isupper() and fold(name) in words("grammar.sections")
