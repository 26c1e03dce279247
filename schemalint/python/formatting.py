"""Values as they appear inside strings."""

from __future__ import annotations

from collections.abc import Callable

from schemalint.python.operators import HUGE_WIDTH, computed
from schemalint.python.plain import join_text
from schemalint.python.values import UNKNOWN, Call, Const, Instance, Seq, Text, Value, text_of

_CONVERSIONS: dict[str, Callable[[object], str]] = {"s": str, "r": repr, "a": ascii}


def formatted(value: Value, conversion: str | None = None, spec: str | None = "") -> Value:
    """What `f"{value!conversion:spec}"` gives. None stands for a spec that is not known."""
    if spec is None or (conversion and conversion not in _CONVERSIONS) or HUGE_WIDTH.search(f":{spec}"):
        return UNKNOWN
    if isinstance(value, Text) and not conversion and not spec:
        return value
    if isinstance(value, Instance) and value.is_member and not value.cls.inherits("enum.StrEnum", "enum.IntEnum"):
        if conversion == "r" or "__str__" in value.cls.scope.names:
            return UNKNOWN
        value = Const(f"{value.cls.node.name}.{text_of(value.attributes['name'])}")
    elif isinstance(value, Seq) and (value.kind is set or any(isinstance(item, Instance) for item in value.items)):
        return UNKNOWN
    return computed(lambda data: format(_CONVERSIONS[conversion](data) if conversion else data, spec), value)


def format_template(template: str, call: Call) -> Value:
    """`template.format(...)`, keeping the known text around unknown fields."""
    from string import Formatter

    parts: list[Value] = []
    unnumbered = 0
    try:
        fields = list(Formatter().parse(template))
    except ValueError:
        return UNKNOWN
    for literal, field, spec, conversion in fields:
        parts.append(Const(literal))
        if field is None:
            continue
        position = int(field) if field.isdecimal() else None if field else unnumbered
        unnumbered += not field
        parts.append(formatted(call.argument(position, field) or UNKNOWN, conversion, spec))
    return join_text(parts)
