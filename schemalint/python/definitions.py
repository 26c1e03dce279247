"""`def`, `class` and `type` statements."""

from __future__ import annotations

import ast
from typing import TYPE_CHECKING, Any

from schemalint.python.expressions import define_function
from schemalint.python.plain import dict_of
from schemalint.python.scope import Scope
from schemalint.python.values import (
    UNKNOWN,
    Call,
    Class,
    Const,
    Deferred,
    External,
    Function,
    Instance,
    Partial,
    Seq,
    Site,
    Value,
    key_of,
    one_of,
    options,
)

if TYPE_CHECKING:
    from schemalint.python.interpreter import Interpreter

ENUMS = ("enum.Enum", "enum.StrEnum", "enum.IntEnum", "enum.Flag", "enum.IntFlag")
MAX_METACLASS_LINES = 30
"""A longer hook builds models or tables, and would cost much for every class."""


def run_function(interpreter: Interpreter, node: ast.FunctionDef | ast.AsyncFunctionDef, scope: Scope) -> None:
    if any(getattr(decorator, "attr", None) in ("setter", "deleter") for decorator in node.decorator_list):
        return
    function = define_function(interpreter, node, scope)
    function.owner = scope.owner if scope.is_class else None
    interpreter.bind(node.name, _decorated(interpreter, function, node.decorator_list, scope), scope)


def _decorated(interpreter: Interpreter, value: Value, decorators: list[ast.expr], scope: Scope) -> Value:
    """A decorator that cannot be followed is taken to leave the definition as it is, as nearly all do."""
    for node in reversed(decorators):
        decorator = interpreter.evaluate(node, scope)
        if isinstance(value, Class) and isinstance(decorator, External):
            value.decorators.append(decorator)
        result = interpreter.call(decorator, Call([value], {}, Site(scope.module, node)))
        followed = [option for option in options(result) if not (option is UNKNOWN or isinstance(option, External))]
        if not followed:
            interpreter.unfollowed[node] = scope.module
        value = one_of(followed) if followed else value
    return value


def run_class(interpreter: Interpreter, node: ast.ClassDef, scope: Scope) -> None:
    body = Scope(scope.module, _with_type_parameters(node, scope), is_class=True)
    bases = [options(interpreter.evaluate(base, body))[0] for base in node.bases]
    cls = body.owner = Class(node, body, bases)
    cls.keywords = {item.arg: interpreter.evaluate(item.value, scope) for item in node.keywords if item.arg}
    interpreter.execute(node.body, body)
    complete_class(cls)
    for base in bases:
        if isinstance(base, Class):
            base.subclasses.append(cls)
    interpreter.classes.append(cls)
    if hook := cls.find("__init_subclass__", after=cls):
        interpreter.call(Partial(hook, [cls], {}), Call([], cls.keywords, Site(scope.module, node)))
    _run_metaclass(interpreter, cls, Site(scope.module, node))
    interpreter.bind(node.name, _decorated(interpreter, cls, node.decorator_list, scope), scope)


def _run_metaclass(interpreter: Interpreter, cls: Class, site: Site) -> None:
    """For its effects alone, such as adding the class to a registry."""
    named = (base.keywords.get("metaclass") for base in cls.mro if isinstance(base, Class))
    metaclass = next(filter(None, named), None)
    if not isinstance(metaclass, Class):
        return
    arguments = [cls, Const(cls.node.name), Seq(tuple, list(cls.bases)), dict_of(cls.scope.names)]
    for hook in map(metaclass.find, ("__new__", "__init__")):
        if isinstance(hook, Function) and (hook.node.end_lineno or 0) - hook.node.lineno <= MAX_METACLASS_LINES:
            interpreter.call(hook, Call(list(arguments), {}, site))


def complete_class(cls: Class) -> Class:
    cls.mro += _ancestors(cls.bases)
    if cls.inherits(*ENUMS):
        _make_members(cls)
    return cls


def _ancestors(bases: list[Value]) -> list[Class | External]:
    """Depth first, keeping the last of each repeat: the C3 order for all but contrived hierarchies."""
    found: dict[object, Class | External] = {}
    for base in bases:
        if isinstance(base, External):
            lineage: list[Class | External] = [base.parent if base.name.endswith("[]") and base.parent else base]
        else:
            lineage = base.mro if isinstance(base, Class) else []
        for ancestor in lineage:
            found.pop(key_of(ancestor), None)
            found[key_of(ancestor)] = ancestor
    return list(found.values())


def _make_members(cls: Class) -> None:
    by_value: dict[object, Instance] = {}
    number = 0
    for name, value in cls.scope.names.items():
        if name.startswith("_") or isinstance(value, (Function, Class)):
            continue
        if isinstance(value, External) and value.name == "enum.auto()":
            value = Const(name.lower() if cls.inherits("enum.StrEnum") else number + 1)
        key = key_of(value)
        number = key if isinstance(key, int) else number
        if key not in by_value or value is UNKNOWN:
            by_value[key] = Instance(cls, is_member=True)
            by_value[key].attributes.update(name=Const(name), value=value)
            cls.members.append(by_value[key])
        cls.scope.names[name] = by_value[key]


def run_type_alias(interpreter: Interpreter, node: Any, scope: Scope) -> None:
    """The value may name what is defined later, or the alias itself."""
    inner = _with_type_parameters(node, scope)
    alias = External("typing.TypeAliasType()", arguments=[Const(node.name.id)], site=Site(scope.module, node))
    alias.arguments.append(Deferred(lambda: interpreter.annotation(node.value, inner)))
    interpreter.bind(node.name.id, alias, scope)


def _with_type_parameters(node: ast.AST, scope: Scope) -> Scope:
    parameters = getattr(node, "type_params", None)
    if not parameters:
        return scope
    inner = Scope(scope.module, scope)
    inner.names = {item.name: External("typing.TypeVar()", arguments=[Const(item.name)]) for item in parameters}
    return inner
