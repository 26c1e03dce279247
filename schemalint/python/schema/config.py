"""A pydantic model's configuration, where it bears on the schema."""

from __future__ import annotations

import ast
from itertools import pairwise
from typing import TYPE_CHECKING

from schemalint.python.fields import Field, record_kind
from schemalint.python.operators import truth
from schemalint.python.values import Call, Class, Const, Dict, External, Value, text_of

if TYPE_CHECKING:
    from schemalint.python.interpreter import Interpreter


def config_of(interpreter: Interpreter, cls: Class) -> dict[str, Value]:
    config: dict[str, Value] = {}
    for base in reversed(cls.mro):
        if not isinstance(base, Class):
            continue
        declared = base.scope.names.get("model_config") or base.scope.names.get("Config")
        if isinstance(declared, External):
            config |= declared.keywords
        elif isinstance(declared, Class):
            config |= declared.scope.names
        elif isinstance(declared, Dict):
            config |= {str(key): value for key, (_, value) in declared.entries.items()}
        config |= base.keywords
    return config


def alias_of(interpreter: Interpreter, field: Field, options: dict[str, Value]) -> str:
    """The name that the field has in the schema."""
    alias = options.get("validation_alias") or options.get("alias")
    if isinstance(alias, External) and alias.arguments:
        alias = alias.arguments[0]
    if alias is None and field.owner and (generator := config_of(interpreter, field.owner).get("alias_generator")):
        if isinstance(generator, External) and generator.name.endswith(("to_camel", "to_pascal")):
            pascal = "".join(word.title() for word in field.name.split("_"))
            return pascal if generator.name.endswith("to_pascal") else pascal[:1].lower() + pascal[1:]
        alias = interpreter.call(generator, Call([Const(field.name)], {}, field.site))
    return text_of(alias) or field.name


def field_docstring(interpreter: Interpreter, field: Field, outside_models: bool) -> str | None:
    """The string below a field, in a class that is configured to use it."""
    if not field.owner:
        return None
    setting = config_of(interpreter, field.owner).get("use_attribute_docstrings")
    if not (truth(setting) if setting else outside_models and record_kind(field.owner) != "model"):
        return None
    body = field.owner.node.body
    for statement, following in pairwise(body):
        match statement, following:
            case ast.AnnAssign(target), ast.Expr(ast.Constant(str(text))) if target is field.site.node:
                return text
    return None
