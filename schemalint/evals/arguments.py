"""Judges the arguments of a call: by the tool's schema, and by what a case expects."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from functools import cache
from typing import Any, NamedTuple

from jsonschema import Draft202012Validator, ValidationError, validators
from jsonschema.exceptions import best_match
from referencing import Registry

from schemalint.checks.schema.faults import show
from schemalint.checks.schema.validity.instances import fits_type
from schemalint.checks.schema.validity.patterns import surely_misses
from schemalint.checks.text import excerpt
from schemalint.evals.model import NoAnswer
from schemalint.model.parameter import forms_of
from schemalint.model.tool import Tool

Forms = list[dict[str, Any]]


class Objection(NamedTuple):
    parameter: str
    """A top-level name, where one is at fault."""
    reason: str


def objection_to(given: Any, wanted: Mapping[str, Any], tool: Tool) -> Objection | None:
    if not isinstance(given, dict):
        return Objection("", "the arguments are not a JSON object")
    schema = tool.input_schema
    forms, filled = forms_of(schema, schema), with_defaults(given, schema, schema)
    for name in given:
        # The schema may let it pass, but a server drops it, and with it what the model meant to say.
        if member_schema(forms, name) is None and not takes_any_key(forms):
            return Objection(name, f"`{name}` is not a parameter")
    # A default that its own schema refuses, as in `name: str = None`, is not the model's mistake.
    if _schema_error(filled, tool) and (error := _schema_error(given, tool)):
        path = [str(key) for key in error.absolute_path]
        if error.validator == "required":
            required: Any = error.validator_value
            path.append(next(key for key in required if key not in error.instance))
            return Objection(path[0], f"`{'/'.join(path)}` is required, and is missing")
        subject = f"`{'/'.join(path)}`" if path else "the arguments"
        return Objection(next(iter(path), ""), f"the schema refuses {subject}: {excerpt(error.message, 200)}")
    for name, value in wanted.items():
        if not (matches(value, filled.get(name)) or matches(value, given.get(name))):
            found = show(filled[name]) if name in filled else "missing"
            return Objection(name, f"`{name}` is {found}, not {_show_wanted(value)}")
    return None


def matches(wanted: Any, given: Any) -> bool:
    """A mapping asks for a subset, null for an absent value too, and text for no particular case or white space."""
    if isinstance(wanted, dict):
        if "one_of" in wanted:
            return any(matches(choice, given) for choice in wanted["one_of"])
        if "exactly" in wanted:
            return are_equal(wanted["exactly"], given)
        if "loosely" in wanted:
            return isinstance(given, str) and _letters(wanted["loosely"]) == _letters(given)
        return isinstance(given, dict) and all(matches(value, given.get(key)) for key, value in wanted.items())
    if isinstance(wanted, list):
        return isinstance(given, list) and len(wanted) == len(given) and all(map(matches, wanted, given))
    if isinstance(wanted, str) and isinstance(given, str):
        return "".join(wanted.casefold().split()) == "".join(given.casefold().split())
    return are_equal(wanted, given)


def _show_wanted(wanted: Any) -> str:
    if isinstance(wanted, dict) and "one_of" in wanted:
        return " or ".join(map(_show_wanted, wanted["one_of"]))
    return show(wanted.get("exactly", wanted.get("loosely", wanted)) if isinstance(wanted, dict) else wanted)


def are_equal(one: Any, other: Any) -> bool:
    """As in JSON, where 1 is 1.0 and is not true."""
    if isinstance(one, dict) and isinstance(other, dict):
        return one.keys() == other.keys() and all(are_equal(one[key], other[key]) for key in one)
    if isinstance(one, list) and isinstance(other, list):
        return len(one) == len(other) and all(map(are_equal, one, other))
    return bool(one == other) and isinstance(one, bool) == isinstance(other, bool)


def with_defaults(value: Any, schema: Any, root: dict[str, Any]) -> Any:
    forms = forms_of(root, schema)
    if isinstance(value, list):
        return [with_defaults(item, item_schema(forms), root) for item in value]
    if not isinstance(value, dict):
        return value
    filled = {key: with_defaults(inner, member_schema(forms, key), root) for key, inner in value.items()}
    shapes = [form["properties"] for form in forms if isinstance(form.get("properties"), dict)]
    # In a union of objects, one branch's defaults are not another's.
    is_union = len(shapes) > 1 and any("anyOf" in form or "oneOf" in form for form in forms)
    for key, member in () if is_union else (entry for shape in shapes for entry in shape.items()):
        for form in forms_of(root, member):
            if "default" in form:
                filled.setdefault(key, form["default"])
    return filled


def member_schema(forms: Forms, key: str) -> dict[str, Any] | None:
    shapes = (form["properties"] for form in forms if isinstance(form.get("properties"), dict))
    members = [shape[key] for shape in shapes if key in shape]
    return {"anyOf": members} if members else None


def item_schema(forms: Forms) -> dict[str, Any]:
    return {"anyOf": [form["items"] for form in forms if "items" in form and "prefixItems" not in form]}


def takes_any_key(forms: Forms) -> bool:
    if any(form.get("additionalProperties", False) is not False or "patternProperties" in form for form in forms):
        return True
    return not any("properties" in form or "additionalProperties" in form for form in forms)


def _letters(text: str) -> list[str]:
    return [character for character in text.casefold() if character.isalnum()]


def _schema_error(arguments: dict[str, Any], tool: Tool) -> Any:
    try:
        validator = _tolerant(validators.validator_for(tool.input_schema, default=Draft202012Validator))
        # With a registry of its own, jsonschema fetches no reference.
        errors = validator(tool.input_schema, registry=Registry()).iter_errors(arguments)
        # The default key raises for a type that jsonschema does not know.
        return best_match(errors, key=lambda error: (-len(error.path), error.validator == "type"))
    except Exception as error:  # What an invalid schema raises is not defined.
        cause = excerpt(str(error), 100)
        raise NoAnswer(f"the schema of `{tool.name}` cannot be applied ({cause}); see `schemalint check`") from None


@cache
def _tolerant(dialect: Any) -> Any:
    return validators.extend(dialect, {"type": _type, "pattern": _pattern})  # type: ignore[no-untyped-call]


def _type(validator: Any, stated: Any, value: Any, schema: dict[str, Any]) -> Iterator[ValidationError]:
    """Knows `nullable`, and Gemini's names in capitals."""
    if not fits_type(value, schema):
        yield ValidationError(f"{show(value)} is not of type {show(stated)}")


def _pattern(validator: Any, pattern: str, value: Any, schema: dict[str, Any]) -> Iterator[ValidationError]:
    """Passes over a pattern that Python cannot compile, or that may take long."""
    if isinstance(value, str) and surely_misses(pattern, value):
        yield ValidationError(f"{show(value)} does not match {show(pattern)}")
