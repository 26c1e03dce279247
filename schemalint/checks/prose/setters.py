"""Recognises tools in which the caller chooses both what is written and where."""

from __future__ import annotations

from typing import NamedTuple

from schemalint.catalog.words import is_noun, split_words, words
from schemalint.checks.context import Context
from schemalint.checks.prose.explanations import head_word, is_needed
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
    is_table: bool = False
    """The target is a table or a kind of record, and no field."""


def is_free_object(parameter: Parameter) -> bool:
    """An object that declares neither its keys nor the type of its values."""
    if "object" not in parameter.types or parameter.has("patternProperties", "propertyNames", "enum", "const"):
        return False
    return not any(
        variant.get("properties") or variant.get("additionalProperties", True) not in (True, {})
        for variant in parameter.variants
    )


def find_setter(tool: Tool, context: Context) -> Setter | None:
    if found := _from_code(tool, context):
        return found
    # `config(key, value)` has no verb, and needs none.
    is_configuration = is_noun("".join(split_words(tool.name)[-1:]), "setters.configurations")
    verb = tool_verb(tool) or (Verb("set", "update") if is_configuration else None)
    if not verb or verb.kind not in ("update", "create") or verb.word in words("setters.other_verbs"):
        return None
    parameters = [parameter for parameter in context.parameters(tool) if not _picks_rows(parameter)]
    free = [parameter for parameter in parameters if _is_unrestricted(tool, parameter)]
    return (
        _field_setter(tool, verb, [*free, *filter(_is_field_number, parameters)], parameters)
        or _table_writer(tool, free, parameters)
        or _field_map(verb, parameters)
    )


def _picks_rows(parameter: Parameter) -> bool:
    """`key_column` and `where_field` say how a record is found, and not what is written."""
    first, thing = "".join(split_words(parameter.name)[:1]), named_thing(parameter)
    return first != thing and first in words("setters.selectors") and is_noun(thing, "setters.fields")


def _is_field_number(parameter: Parameter) -> bool:
    """`parameter_index` picks a field as freely as `parameter_name` does."""
    is_number = not parameter.types.isdisjoint(("integer", "number")) and not parameter.has("enum", "const")
    return is_number and len(split_words(parameter.name)) > 1 and is_noun(named_thing(parameter), "setters.fields")


def _field_map(verb: Verb, parameters: list[Parameter]) -> Setter | None:
    """The keys of `column_values` pick the fields."""
    for parameter in filter(_is_mapping, parameters if verb.kind == "update" else ()):
        *_, kind, last = ["", "", *split_words(parameter.name)]
        if is_noun(kind, "setters.fields") and is_noun(last, "setters.values"):
            return Setter(parameter, parameter)
    return None


def _is_named_for_settings(tool: Tool) -> bool:
    return any(is_noun(word, "setters.settings") for word in split_words(tool.name))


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
            return Setter(target, value, _takes_id(tool, context) or not _is_plain_store(tool, target), write.span)
    return None


def _takes_id(tool: Tool, context: Context) -> bool:
    """A tool that takes an id changes a record, and is no plain store."""
    return any(head_word(found) in words("records.ids") and is_needed(found) for found in context.parameters(tool))


def _field_setter(tool: Tool, verb: Verb, free: list[Parameter], parameters: list[Parameter]) -> Setter | None:
    values = list(filter(_holds_value, parameters))
    for target in free:
        candidates = [value for value in values if value is not target]
        if head_word(target) in words("records.ids"):
            # Beside `variable_id`, a `default_value` is one fixed field of that record, and so is an optional `value`.
            candidates = [value for value in candidates if _is_any_value(value, target) and is_needed(value)]
        if is_noun(named_thing(target), "setters.fields"):
            # In `set_layer_expression(property, expression)` the value is named after the tool.
            if verb.word in words("setters.assigning"):
                candidates += [other for other in free if other is not target and _is_named_after(tool, other)]
        elif verb.kind == "update":
            is_path = target.name in words("setters.paths") and _is_named_for_settings(tool)
            is_slot = verb.word in words("setters.slot_verbs") and is_noun(named_thing(target), "setters.slots")
            candidates = [value for value in candidates if is_path or is_slot or _is_key_of(target, value)]
        else:
            continue
        if candidates:
            return Setter(target, candidates[0], verb.kind == "update" and not _is_plain_store(tool, target))
    return None


def _holds_value(parameter: Parameter) -> bool:
    """As `value` and `new_text` do; `new_type` says what is written."""
    is_new_content = "_".join(split_words(parameter.name)) in words("setters.new_content")
    return is_new_content or is_noun(head_word(parameter), "setters.values")


def _is_any_value(value: Parameter, target: Parameter) -> bool:
    return words("names.qualifiers").issuperset(set(split_words(value.name)[:-1]) - set(split_words(target.name)))


def _is_key_of(target: Parameter, value: Parameter) -> bool:
    """As `key` is to `value`, and `pv_name` to `pv_value`; an `issue_key` only says which record is meant."""
    *stem, last = split_words(target.name) or [""]
    if not stem:
        # A `min_value` beside a `name` is one more field of the record.
        is_bare = words("names.qualifiers").issuperset(split_words(value.name)[:-1])
        return last in words("setters.keys") or (last in words("records.names") and is_bare and is_needed(target))
    return last in words("setters.keys", "records.names") and split_words(value.name)[:-1] == stem


def named_thing(parameter: Parameter) -> str:
    """`field` for `field`, `field_name` and `fieldPath`."""
    said = split_words(parameter.name)
    return "".join(said[-2:-1] if len(said) > 1 and said[-1] in words("setters.name_suffixes") else said[-1:])


def _is_named_after(tool: Tool, parameter: Parameter) -> bool:
    return (
        head_word(parameter) not in words("records.ids", "names.kinds")
        and split_words(parameter.name)[:1] == split_words(tool.name)[-1:]
    )


def _is_plain_store(tool: Tool, target: Parameter) -> bool:
    """Putting a value under a key or a name is what a cache or a notebook is for."""
    if is_noun(named_thing(target), "setters.fields", "setters.tables"):
        return False
    said = split_words(f"{tool.name} {(tool.description or '')[:80]}")
    if _is_named_for_settings(tool):
        return False
    if any(is_noun(word, "setters.stores") for word in said):
        return True
    return target.name in words("records.names") and not any(is_noun(word, "setters.settings") for word in said)


def _table_writer(tool: Tool, free: list[Parameter], parameters: list[Parameter]) -> Setter | None:
    # In `create_table` or `update_index`, the table is what is changed, and not where a record goes.
    if is_noun("".join(object_words(tool.name)[-1:]), "setters.tables", "setters.structure"):
        return None
    payload = next(filter(_is_open_payload, parameters), None)
    targets = (found for found in free if _picks_table(found) or _picks_kind_of_record(tool, found))
    target = next((found for found in targets if found is not payload), None)
    if not (target and payload):
        return None
    # In `create_workflow(name, table=None, attributes=None)`, both are extras of one kind of record.
    is_extra = not (is_needed(target) or is_needed(payload)) and any(map(is_needed, parameters))
    return None if is_extra else Setter(target, payload, is_table=True)


def _picks_kind_of_record(tool: Tool, parameter: Parameter) -> bool:
    kind, *rest = split_words(parameter.name) or [""]
    is_loose_table = kind in words("setters.loose_tables") and rest in ([], ["name"], ["type"], ["slug"])
    is_type = [kind, *rest][-2:] == ["type", "id"] or parameter.name in words("names.kinds")
    is_kind = is_loose_table or is_type
    return is_kind and is_noun("".join(object_words(tool.name)[-1:]), "setters.any_records")


def _picks_table(parameter: Parameter) -> bool:
    said = split_words(parameter.name)
    return is_noun(named_thing(parameter), "setters.tables") or "_".join(said[-2:]) in words("setters.tables")


def _is_mapping(parameter: Parameter) -> bool:
    return "object" in parameter.types and not any(variant.get("properties") for variant in parameter.variants)


def _is_open_payload(parameter: Parameter) -> bool:
    items = [variant["items"] for variant in parameter.variants if isinstance(variant.get("items"), dict)]
    if "_".join(split_words(parameter.name)) in words("setters.flat_payloads"):
        is_flat_list = "array" in parameter.types and not any(item.keys() & {"properties", "$ref"} for item in items)
        if is_flat_list or is_free_string(parameter):
            return True
    *_, before, last = ["", "", *split_words(parameter.name)]
    if last == "json" and is_noun(before, "setters.payloads", "setters.values"):
        return is_free_string(parameter) or _is_mapping(parameter) or not parameter.types
    if not is_noun(head_word(parameter), "setters.payloads", "setters.values"):
        return False
    has_any_items = "array" in parameter.types and not any(items)
    has_open_items = has_any_items or any(item.get("type") == "object" and not item.get("properties") for item in items)
    is_json_text = is_free_string(parameter) and "json" in parameter.description.lower()
    return _is_mapping(parameter) or has_open_items or is_json_text or not parameter.types
