"""Types from the standard library and pydantic that have a fixed schema, by `External.api_name`."""

from typing import Any


def _string(format: str, **keywords: Any) -> dict[str, Any]:
    return {"type": "string", "format": format, **keywords}


_URL = _string("uri", minLength=1)

SCALARS: dict[str, dict[str, Any]] = {
    "builtins.str": {"type": "string"},
    "builtins.int": {"type": "integer"},
    "builtins.float": {"type": "number"},
    "builtins.bool": {"type": "boolean"},
    "builtins.bytes": _string("binary"),
    "builtins.object": {},
    "typing.Any": {},
    "typing.Text": {"type": "string"},
    "typing.LiteralString": {"type": "string"},
    "types.NoneType": {"type": "null"},
    "datetime.datetime": _string("date-time"),
    "datetime.date": _string("date"),
    "datetime.time": _string("time"),
    "datetime.timedelta": _string("duration"),
    "decimal.Decimal": {"anyOf": [{"type": "number"}, {"type": "string"}]},
    "uuid.UUID": _string("uuid"),
    "pathlib.Path": _string("path"),
    "pathlib.PurePath": _string("path"),
    "re.Pattern": _string("regex"),
    "ipaddress.IPv4Address": _string("ipv4"),
    "ipaddress.IPv6Address": _string("ipv6"),
    "ipaddress.IPv4Network": _string("ipv4network"),
    "pydantic.AnyUrl": _URL,
    "pydantic.AnyHttpUrl": _URL,
    "pydantic.FileUrl": _URL,
    "pydantic.HttpUrl": {**_URL, "maxLength": 2083},
    "pydantic.EmailStr": _string("email"),
    "pydantic.SecretStr": _string("password", writeOnly=True),
    "pydantic.FilePath": _string("file-path"),
    "pydantic.DirectoryPath": _string("directory-path"),
    "pydantic.UUID4": _string("uuid4"),
    "pydantic.IPvAnyAddress": _string("ipvanyaddress"),
    "pydantic.AwareDatetime": _string("date-time"),
    "pydantic.NaiveDatetime": _string("date-time"),
    "pydantic.PastDate": _string("date"),
    "pydantic.FutureDate": _string("date"),
    "pydantic.PastDatetime": _string("date-time"),
    "pydantic.FutureDatetime": _string("date-time"),
    "pydantic.FiniteFloat": {"type": "number"},
    "pydantic.JsonValue": {},
    "pydantic.StrictStr": {"type": "string"},
    "pydantic.StrictInt": {"type": "integer"},
    "pydantic.StrictFloat": {"type": "number"},
    "pydantic.StrictBool": {"type": "boolean"},
}
SIGNED = {
    f"pydantic.{sign}{kind.title()}": (f"builtins.{kind}", bound)
    for sign, bound in (("Positive", "gt"), ("NonNegative", "ge"), ("Negative", "lt"), ("NonPositive", "le"))
    for kind in ("int", "float")
}
"""Numbers with a bound at zero."""
CONSTRAINED = {
    "pydantic.constr()": "builtins.str",
    "pydantic.conint()": "builtins.int",
    "pydantic.confloat()": "builtins.float",
    "pydantic.conlist()": "builtins.list",
    "pydantic.conset()": "builtins.set",
}
"""Calls that make a type from keyword constraints."""

_CONTAINERS = {
    "array": ("list", "List", "Sequence", "MutableSequence", "Iterable", "Collection", "deque", "Deque"),
    "set": ("set", "Set", "frozenset", "FrozenSet", "AbstractSet", "MutableSet"),
    "tuple": ("tuple", "Tuple"),
    "object": ("dict", "Dict", "Mapping", "MutableMapping", "OrderedDict", "defaultdict", "DefaultDict"),
}
CONTAINERS = {
    f"{package}.{name}": kind
    for kind, names in _CONTAINERS.items()
    for name in names
    for package in ("builtins", "typing", "collections")
}
JSON_TYPES = {str: "string", bool: "boolean", int: "integer", float: "number", type(None): "null", list: "array"}
