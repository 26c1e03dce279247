"""Code that looks at code: attribute scans, type tests and dynamic imports."""

from __future__ import annotations

import ast
import os
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from schemalint.python.attributes import find_attribute, set_attribute
from schemalint.python.hints import union_members
from schemalint.python.imports import import_module
from schemalint.python.library.files import path_of
from schemalint.python.modules import Module
from schemalint.python.operators import boolean, is_named, iterate, truth
from schemalint.python.plain import combine, dict_of
from schemalint.python.values import (
    NONE,
    UNKNOWN,
    Call,
    Class,
    Const,
    Dict,
    External,
    Function,
    Instance,
    Modelled,
    Native,
    Partial,
    Seq,
    Text,
    Value,
    text_of,
)

if TYPE_CHECKING:
    from schemalint.python.interpreter import Interpreter

_OBJECTS = (Const, Text, Seq, Dict, Function, Partial, Class, Instance, Module, Modelled)


def _member_names(owner: Value, inherited: bool) -> list[str] | None:
    if isinstance(owner, Module):
        return list(owner.scope.names)
    if isinstance(owner, Instance):
        return [*owner.attributes, *((_member_names(owner.cls, True) or []) if inherited else [])]
    if isinstance(owner, Class):
        bases = owner.mro if inherited else [owner]
        return [name for base in bases if isinstance(base, Class) for name in base.scope.names]
    return None


def namespace(interpreter: Interpreter, owner: Value, inherited: bool = False) -> Value:
    """What `vars(owner)` holds."""
    names = _member_names(owner, inherited)
    return UNKNOWN if names is None else dict_of({name: interpreter.attribute(owner, name) for name in names})


def _dir(interpreter: Interpreter, call: Call) -> Value:
    names = _member_names(call.argument(0) or UNKNOWN, inherited=True)
    return UNKNOWN if names is None else Seq(list, [Const(name) for name in sorted(set(names))])


def _members(interpreter: Interpreter, call: Call) -> Value:
    members, test = namespace(interpreter, call.argument(0) or UNKNOWN, inherited=True), call.argument(1, "predicate")
    if not isinstance(members, Dict):
        return UNKNOWN
    pairs = [members.entries[name] for name in sorted(members.entries, key=str)]
    kept = [pair for pair in pairs if not test or truth(interpreter.call(test, Call([pair[1]], {}, call.site)))]
    return Seq(list, [Seq(tuple, list(pair)) for pair in kept])


def _find(interpreter: Interpreter, owner: Value, name: Value) -> Value | None:
    text = text_of(name)
    if text is None or isinstance(owner, Native):
        return UNKNOWN
    # Marks that the project's decorators set are never on a library's own objects and classes.
    if isinstance(owner, External) and text.startswith("_"):
        return owner.attributes.get(text)
    found = find_attribute(interpreter, owner, text)
    is_inherited = isinstance(owner, Class) and isinstance(found, External) and owner.find(text) is None
    return None if is_inherited and text.startswith("_") else found


def _getattr(interpreter: Interpreter, call: Call) -> Value:
    default = call.argument(2) or UNKNOWN
    if len(call.arguments) < 2:
        return UNKNOWN
    return combine(call.arguments[:2], lambda owner, name: _find(interpreter, owner, name) or default)


def _hasattr(interpreter: Interpreter, call: Call) -> Value:
    def verdict(owner: Value, name: Value) -> Value:
        found = _find(interpreter, owner, name)
        return boolean(None if found is UNKNOWN or isinstance(found, External) else found is not None)

    return combine(call.arguments, verdict) if len(call.arguments) == 2 else UNKNOWN


def _setattr(interpreter: Interpreter, call: Call) -> Value:
    if len(call.arguments) == 3 and (name := text_of(call.arguments[1])):
        set_attribute(interpreter, call.arguments[0], name, call.arguments[2])
    return NONE


def _type_of(value: Value) -> Value:
    if isinstance(value, Instance):
        return value.cls
    if isinstance(value, Const) and value.value is None:
        return External("types.NoneType")
    if isinstance(value, Const | Seq | Dict | Text):
        plain = type(value.value) if isinstance(value, Const) else value.kind if isinstance(value, Seq) else None
        return External(f"builtins.{(plain or (dict if isinstance(value, Dict) else str)).__name__}")
    if isinstance(value, Class | Function):
        return External("builtins.type" if isinstance(value, Class) else "types.FunctionType")
    return UNKNOWN


def _candidates(wanted: Value) -> Sequence[Value]:
    return iterate(wanted)[0] if isinstance(wanted, Seq) else union_members(wanted) or [wanted]


def _descends(kind: Value, wanted: Value) -> bool | None:
    lineage = kind.mro if isinstance(kind, Class) else [kind]
    names = {base.api_name for base in lineage if isinstance(base, External)}
    verdicts: set[bool | None] = set()
    for candidate in _candidates(wanted):
        if isinstance(candidate, Class):
            verdicts.add(None if kind is UNKNOWN else candidate.mro[0] in lineage)
        elif isinstance(candidate, External) and candidate.api_name in names:
            verdicts.add(True)
        else:
            is_builtin = isinstance(candidate, External) and candidate.name.startswith(("builtins.", "types.None"))
            verdicts.add(False if is_builtin and kind is not UNKNOWN else None)
    return True if True in verdicts else None if None in verdicts else False


def _is_instance(value: Value, wanted: Value) -> Value:
    if isinstance(value, Modelled | Module) and isinstance(wanted, Class):
        return boolean(False)
    if isinstance(value, Modelled):
        kinds = (kind for kind in _candidates(wanted) if isinstance(kind, External))
        if any(value.is_of_class(kind.api_name) for kind in kinds):
            return boolean(True)
    if isinstance(value, External) and value.name.endswith("()") and value.parent and is_named(value.parent):
        return boolean(_descends(value.parent, wanted))
    return boolean(_descends(_type_of(value), wanted))


def _binary(test: Callable[[Value, Value], Value]) -> Callable[[Interpreter, Call], Value]:
    return lambda _, call: combine(call.arguments, test) if len(call.arguments) == 2 else UNKNOWN


def _predicate(test: Callable[[Value], bool]) -> Callable[[Interpreter, Call], Value]:
    def verdict(value: Value) -> Value:
        return boolean(test(value) if isinstance(value, _OBJECTS) else None)

    return lambda _, call: combine(call.arguments[:1] or [UNKNOWN], verdict)


def _is_coroutine_function(value: Value) -> bool:
    while isinstance(value, Partial):
        value = value.function
    return isinstance(value, Function) and isinstance(value.node, ast.AsyncFunctionDef)


def _is_callable(value: Value) -> bool:
    if isinstance(value, Instance):
        return value.cls.find("__call__") is not None
    return isinstance(value, Function | Partial | Class | Modelled)


def _is_abstract(value: Value) -> bool:
    if not isinstance(value, Class):
        return False
    methods = (value.find(name) for name in _member_names(value, inherited=True) or [])
    nodes = (method.node for method in methods if isinstance(method, Function))
    return any("abstract" in ast.unparse(item) for node in nodes for item in getattr(node, "decorator_list", ()))


def _get_doc(interpreter: Interpreter, call: Call) -> Value:
    text = interpreter.attribute(call.argument(0) or UNKNOWN, "__doc__")
    if isinstance(text, Const) and text.value is None:
        return text
    return interpreter.call(External("inspect.cleandoc"), Call([text], {}, call.site))


def _import_module(interpreter: Interpreter, call: Call) -> Value:
    def load(name: Value) -> Value:
        dotted = text_of(name)
        if not dotted:
            return UNKNOWN
        importer, level = call.site.module, len(dotted) - len(dotted.lstrip("."))
        package = text_of(call.argument(1, "package")) if level else None
        if dotted == importer.name:
            return importer
        if package and package != importer.name.rpartition(".")[0]:
            anchor = load(Const(package))
            importer = anchor if isinstance(anchor, Module) else importer
        return import_module(interpreter, dotted.lstrip("."), level, importer)[-1]

    return combine([call.argument(0, "name") or UNKNOWN], load)


def _module_from_spec(interpreter: Interpreter, call: Call) -> Value | None:
    spec = call.argument(0, "spec")
    is_of_file = isinstance(spec, External) and spec.name == "importlib.util.spec_from_file_location()"
    path = path_of(spec.arguments[1]) if isinstance(spec, External) and is_of_file and spec.arguments[1:] else None
    if not path or not path.endswith(".py"):
        return None
    found = interpreter.finder.child(*os.path.split(path.removesuffix(".py")))
    return interpreter.module(found) if found else None


def _modules_in(recursive: bool) -> Callable[[Interpreter, Call], Value]:
    def listed(interpreter: Interpreter, folder: str, prefix: str) -> list[Value]:
        found: list[Value] = []
        for name in interpreter.finder.children(folder):
            inner = os.path.join(folder, name)
            is_package = interpreter.finder.is_package(inner)
            found.append(ModuleInfo(prefix + name, is_package))
            if is_package and recursive:
                found += listed(interpreter, inner, f"{prefix}{name}.")
        return found

    def run(interpreter: Interpreter, call: Call) -> Value:
        folders = [path_of(item) for item in iterate(call.argument(0, "path") or UNKNOWN)[0]]
        prefix = text_of(call.argument(1, "prefix") or Const(""))
        if not folders or None in folders or prefix is None:
            return UNKNOWN
        return Seq(list, [info for folder in folders if folder for info in listed(interpreter, folder, prefix)])

    return run


class ModuleInfo(Seq):
    """What `pkgutil` yields: a tuple whose items have names."""

    __slots__ = ()
    FIELDS = ("module_finder", "name", "ispkg")

    def __init__(self, name: str, is_package: bool) -> None:
        super().__init__(tuple, [UNKNOWN, Const(name), Const(is_package)])


FUNCTIONS: dict[str, Callable[[Interpreter, Call], Value | None]] = {
    "builtins.getattr": _getattr,
    "builtins.hasattr": _hasattr,
    "builtins.setattr": _setattr,
    "builtins.object.__setattr__": _setattr,
    "builtins.dir": _dir,
    "builtins.vars": lambda interpreter, call: namespace(interpreter, call.argument(0) or UNKNOWN),
    "builtins.type": lambda _, call: _type_of(call.arguments[0]) if len(call.arguments) == 1 else None,
    "builtins.isinstance": _binary(_is_instance),
    "builtins.issubclass": _binary(lambda kind, wanted: boolean(_descends(kind, wanted))),
    "builtins.callable": _predicate(_is_callable),
    "builtins.__import__": _import_module,
    "importlib.import_module": _import_module,
    "importlib.util.module_from_spec": _module_from_spec,
    "sys.modules.get": _import_module,
    "pkgutil.iter_modules": _modules_in(recursive=False),
    "pkgutil.walk_packages": _modules_in(recursive=True),
    "inspect.getmembers": _members,
    "inspect.getdoc": _get_doc,
    "inspect.isfunction": _predicate(lambda value: isinstance(value, Function)),
    "inspect.ismethod": _predicate(lambda value: isinstance(value, Partial) and value.is_method),
    "inspect.isroutine": _predicate(lambda value: isinstance(value, Function | Partial)),
    "inspect.isclass": _predicate(lambda value: isinstance(value, Class)),
    "inspect.ismodule": _predicate(lambda value: isinstance(value, Module)),
    "inspect.isabstract": _predicate(_is_abstract),
    "inspect.iscoroutinefunction": _predicate(_is_coroutine_function),
    "asyncio.iscoroutinefunction": _predicate(_is_coroutine_function),
}
