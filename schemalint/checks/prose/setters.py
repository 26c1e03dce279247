"""Recognises tools in which the caller chooses both what is written and where."""

from __future__ import annotations

from typing import NamedTuple

from schemalint.catalog.words import is_listed, split_words, words
from schemalint.checks.context import Context
from schemalint.checks.prose.explanations import head_word
from schemalint.checks.prose.names import object_words
from schemalint.checks.prose.value_sets import is_free_string
from schemalint.checks.verbs import Verb, tool_verb
from schemalint.model.parameter import Parameter
from schemalint.model.span import Span
from schemalint.model.tool import Tool


class Setter(NamedTuple):
    target: Parameter
    """Names the field, setting or table."""
    value: Parameter
    is_certain: bool = True
    write: Span | None = None


def is_free_object(parameter: Parameter) -> bool:
    """An object that declares neither its keys nor the type of its values."""
    if "object" not in parameter.types or parameter.has("patternProperties", "propertyNames", "enum", "const"):
        return False
    return not any(
        variant.get("properties") or variant.get("additionalProperties", True) not in (True, {})
        for variant in parameter.variants
    )


def find_setter(tool: Tool, context: Context) -> Setter | None:
    parameters = context.parameters(tool)
    if found := _from_code(tool, context):
        return found
    verb = tool_verb(tool)
    if not verb or verb.kind not in ("update", "create") or verb.word in words("setters.other_verbs"):
        return None
    free = [parameter for parameter in parameters if _is_unrestricted(tool, parameter)]
    return _field_setter(tool, verb, free, parameters) or _table_writer(tool, free, parameters)


def _is_unrestricted(tool: Tool, parameter: Parameter) -> bool:
    is_free = is_free_string(parameter) or not (parameter.types or parameter.has("enum", "const"))
    choices = tool.handler.choices if tool.handler else ()
    is_checked = any(choice.closed and choice.parameter == parameter.name for choice in choices)
    return is_free and not is_checked and tool.is_resolved(*parameter.pointer, "enum")


def _from_code(tool: Tool, context: Context) -> Setter | None:
    for write in tool.handler.field_writes if tool.handler else ():
        by_name = {parameter.name: parameter for parameter in context.parameters(tool, nested=True)}
        target, value = by_name.get(write.field_parameter), by_name.get(write.value_parameter)
        if target and value and (_is_unrestricted(tool, target) or _is_mapping(target)):
            return Setter(target, value, not _is_plain_store(tool, target), write.span)
    return None


def _field_setter(tool: Tool, verb: Verb, free: list[Parameter], parameters: list[Parameter]) -> Setter | None:
    values = [parameter for parameter in parameters if is_listed(head_word(parameter), "setters.values")]
    for target in free:
        named = _named_thing(target)
        others = [value for value in values if value is not target]
        if is_listed(named, "setters.fields", "setters.keys") and (verb.kind == "update" or "key" not in named):
            if not others and verb.word in words("setters.assigning") and is_listed(named, "setters.fields"):
                others = [other for other in free if other.required and _repeats_object(tool, other, target)]
            if others and _is_bare(target):
                return Setter(target, others[0], verb.kind == "update" and not _is_plain_store(tool, target))
        # `pv_name` and `pv_value`, or a bare `name` and `value` in a tool that sets settings.
        if verb.kind == "update" and head_word(target) in words("setters.name_suffixes"):
            stem = split_words(target.name)[:-1]
            paired = [value for value in others if split_words(value.name)[:-1] == stem]
            if paired and (stem or any(is_listed(word, "setters.fields") for word in split_words(tool.name))):
                return Setter(target, paired[0])
    return None


def _named_thing(parameter: Parameter) -> str:
    """`field` for `field`, `field_name` and `fieldPath`."""
    said = split_words(parameter.name)
    return "".join(said[-2:-1] if len(said) > 1 and said[-1] in words("setters.name_suffixes") else said[-1:])


def _is_bare(target: Parameter) -> bool:
    """`issue_key` and `api_key` identify something, and do not pick a field."""
    return not is_listed(_named_thing(target), "setters.keys") or len(split_words(target.name)) == 1


def _repeats_object(tool: Tool, parameter: Parameter, target: Parameter) -> bool:
    return parameter is not target and split_words(parameter.name)[:1] == split_words(tool.name)[-1:]


def _is_plain_store(tool: Tool, target: Parameter) -> bool:
    """Putting a value under a key is what a cache or a notebook is for."""
    if is_listed(_named_thing(target), "setters.fields", "setters.tables"):
        return False
    said = split_words(f"{tool.name} {(tool.description or '')[:80]}")
    return not any(is_listed(word, "setters.settings") for word in said)


def _table_writer(tool: Tool, free: list[Parameter], parameters: list[Parameter]) -> Setter | None:
    changed = "".join(object_words(tool.name)[-1:])
    if is_listed(changed, "setters.tables", "setters.structure"):
        return None
    payloads = [
        parameter
        for parameter in parameters
        if is_listed(head_word(parameter), "setters.payloads", "setters.values") and _is_open_payload(parameter)
    ]
    for target in free if payloads else ():
        said = split_words(target.name)
        is_table = is_listed(_named_thing(target), "setters.tables") or "".join(said) in words("setters.tables")
        is_table_id = said[-1:] == ["id"] and is_listed("".join(said[-2:-1]), "setters.tables")
        # A path into a document database picks the collection as well as the record.
        is_path = said[-1:] == ["path"] and _is_mapping(payloads[0]) and is_listed(said[0], "setters.records")
        if is_table or is_table_id or is_path:
            return Setter(target, payloads[0])
    return None


def _is_mapping(parameter: Parameter) -> bool:
    return "object" in parameter.types and not any(variant.get("properties") for variant in parameter.variants)


def _is_open_payload(parameter: Parameter) -> bool:
    items = [variant["items"] for variant in parameter.variants if isinstance(variant.get("items"), dict)]
    has_open_items = any(item.get("type") == "object" and not item.get("properties") for item in items)
    is_json_text = is_free_string(parameter) and "json" in parameter.description.lower()
    return _is_mapping(parameter) or has_open_items or is_json_text or not parameter.types
