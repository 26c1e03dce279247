"""What code that was not followed may have done to the schemas and documents that it was given."""

from __future__ import annotations

import ast
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from schemalint.python.binding import Binding
from schemalint.python.limits import MAX_ITEMS, MAX_SEARCH_DEPTH
from schemalint.python.scope import Scope
from schemalint.python.values import UNKNOWN, Call, Dict, External, Function, OneOf, Seq, Value, text_of

PARSERS = ("json.", "orjson.", "json5.", "yaml.", "ruamel.")
_MAX_SEARCHED = 500
"""Containers, in the search for a schema. An application hands its whole state from call to call."""
_KEYED_METHODS = ("pop", "setdefault")
CHANGING_METHODS = (*_KEYED_METHODS, "update", "clear", "popitem", "append", "extend", "insert", "remove")
_SHARING_CALLS = (*_KEYED_METHODS, "get", "items", "values", "popleft", "list", "sorted", "enumerate", "deque")
"""What they give holds the very objects that they were given."""
_SCHEMA_KEYS = frozenset(("properties", "$ref", "anyOf", "oneOf", "allOf", "paths"))


class Change(NamedTuple):
    key: str | None
    """None if it is computed."""
    removes: bool = False


class Changes:
    def __init__(self) -> None:
        self.of_documents: dict[External, set[tuple[str | None, ...]]] = {}
        """For what a parser gave, the keys that lead to each part that was changed."""
        self._of_code: dict[tuple[ast.AST, str], set[Change]] = {}

    def note(self, part: Value, key: str | None) -> None:
        """`part[key]` is set or removed."""
        path = [key]
        while isinstance(part, External) and _is_document(part):
            self.of_documents.setdefault(part, set()).add(tuple(path))
            path += map(text_of, part.arguments[:1])
            part = part.parent or UNKNOWN

    def skip_call(self, function: Function, call: Call) -> None:
        """The call was left out, or not followed to its end."""
        for parameter, value in Binding(function.node.args, call.arguments, call.keywords).named:
            if value:
                self._forget(value, function.node, parameter.node.arg, function.scope, function)

    def skip_loop(self, loop: ast.stmt, names: Iterable[str], scope: Scope, source: Value = UNKNOWN) -> None:
        """Some of its rounds were left out. `names` hold what it goes through, which is `source`."""
        for name in names:
            if holder := scope.holder(name):
                self._forget(source if isinstance(source, External) else holder.names[name], loop, name, scope, None)

    def _forget(self, value: Value, code: ast.AST, name: str, scope: Scope, function: Function | None) -> None:
        changes = self._of_code.get((code, name))
        parts = _parts(value) if changes != set() else []
        if not parts:
            return
        changes = self._of_code[code, name] = changes or _changes(code, name, scope, function)
        for part in parts:
            for change in changes:
                if isinstance(part, Dict):
                    _forget_entries(part, change)
                else:
                    self.note(part, change.key)


def _is_document(value: External) -> bool:
    return value.name.startswith(PARSERS) and "(" in value.name


def _parts(value: Value) -> list[Value]:
    """The documents in a value, and the dictionaries at or below a schema. Those of settings are left as they are."""
    found: list[Value] = []
    pending, seen = [(value, 0)], {value}
    for part, depth in pending:
        inner: Iterable[Value] = ()
        if isinstance(part, Dict):
            # A negative depth stands for the inside of a schema, where no search is cut off.
            depth = -MAX_ITEMS if not _SCHEMA_KEYS.isdisjoint(part.entries) else depth
            if depth < 0:
                found.append(part)
            inner = (item for _, item in part.entries.values())
        elif isinstance(part, Seq | OneOf):
            inner = part.items if isinstance(part, Seq) else part.options
        elif isinstance(part, External) and _is_document(part):
            found.append(part)
        for each in inner if depth < 0 or (depth < MAX_SEARCH_DEPTH and len(seen) < _MAX_SEARCHED) else ():
            if isinstance(each, Dict | Seq | OneOf | External) and each not in seen:
                seen.add(each)
                pending.append((each, depth + 1))
    return found


def _forget_entries(schema: Dict, change: Change) -> None:
    """The names of the parameters stay, so that the tool's code is still checked."""
    is_table = bool(schema.entries) and all(isinstance(item, Dict) for _, item in schema.entries.values())
    if is_table and change.key is not None:
        return
    schema.complete &= change.removes
    for name, (key, item) in schema.entries.items():
        is_meant = name == change.key or (change.key is None and change.removes and not isinstance(item, Dict))
        if is_meant and isinstance(item, Dict):
            item.complete = False
        elif is_meant:
            schema.entries[name] = key, UNKNOWN


def _changes(code: ast.AST, name: str, scope: Scope, function: Function | None) -> set[Change]:
    """Those that the code, or a helper, makes to a variable's value or to any part of it."""
    found: set[Change] = set()
    pending = [(code, name, scope, function)]
    for code, name, scope, function in pending:
        own, calls = _uses(code, name)
        found |= own
        for call, given in calls:
            if callee := _callee(call.func, scope, function):
                receiver = [call] if callee.owner and callee.binding != "static" else []
                keywords = {each.arg: each.value for each in call.keywords if each.arg}
                for parameter, argument in Binding(callee.node.args, [*receiver, *call.args], keywords).named:
                    step = (callee.node, parameter.node.arg, callee.scope, callee)
                    if argument in given and step not in pending:
                        pending.append(step)
    return found


def _callee(written: ast.expr, scope: Scope, caller: Function | None) -> Function | None:
    found = None
    match written:
        case ast.Attribute(ast.Name("self" | "cls"), name) if owner := caller.owner if caller else scope.owner:
            found = owner.find(name)
        case ast.Name(name) if holder := scope.holder(name):
            found = holder.names[name]
        case ast.Attribute(ast.Name(outer), name) if holder := scope.holder(outer):
            inner = getattr(holder.names[outer], "scope", None)
            found = inner and inner.names.get(name)
    return found if isinstance(found, Function) else None


@lru_cache(maxsize=1024)
def _uses(code: ast.AST, name: str) -> tuple[set[Change], list[tuple[ast.Call, list[ast.expr]]]]:
    """The code's own changes, and its calls, each with the arguments that share parts with the variable."""
    nodes = list(ast.walk(code))
    flows = [flow for node in nodes for flow in _flows(node, nodes)]
    aliases, size = {name}, 0
    while len(aliases) > size:
        size = len(aliases)
        aliases.update(target for target, source in flows if not aliases.isdisjoint(roots(source)))
    changes, calls = set(), []
    for node in nodes:
        match node:
            case ast.Subscript(target, key, ast.Store() | ast.Del() as context) if aliases & roots(target):
                changes.add(Change(_key(key), isinstance(context, ast.Del)))
            case ast.Call(ast.Attribute(target, method)) if method in CHANGING_METHODS and aliases & roots(target):
                changes.update(_of_method(method, target, node))
            case ast.Call(_, arguments, keywords):
                if given := [each for each in (*arguments, *(it.value for it in keywords)) if aliases & roots(each)]:
                    calls.append((node, given))
    return changes, calls


def _flows(node: ast.AST, nodes: list[ast.AST]) -> Iterator[tuple[str, ast.expr]]:
    """Each variable that a node binds or fills, with where the value comes from."""
    pairs: list[tuple[ast.AST, ast.expr]] = []
    match node:
        case ast.Assign(targets, source):
            pairs = [(target, source) for target in targets if not isinstance(target, ast.Subscript | ast.Attribute)]
        case ast.For(target, source) | ast.comprehension(target, source) | ast.NamedExpr(target, source):
            pairs = [(target, source)]
        case ast.AnnAssign(ast.Name() as target, _, ast.expr() as source):
            pairs = [(target, source)]
        case ast.Call(ast.Attribute(ast.Name() as target, "append" | "extend"), [source]):
            pairs = [(target, source)]
        case ast.FunctionDef(name):
            calls = (each for each in nodes if isinstance(each, ast.Call) and getattr(each.func, "id", "") == name)
            pairs = [pair for call in calls for pair in zip(node.args.args, call.args, strict=False)]
    for bound, source in pairs:
        for part in ast.walk(bound):
            if isinstance(part, ast.Name | ast.arg):
                yield part.id if isinstance(part, ast.Name) else part.arg, source


def roots(node: ast.expr) -> set[str]:
    """The variables that a value may be a part of."""
    match node:
        case ast.Name(name):
            return {name}
        case ast.Subscript(inner) | ast.Starred(inner):
            return roots(inner)
        case ast.Call(ast.Attribute(inner, name)) | ast.Call(ast.Name(name), [inner, *_]) if name in _SHARING_CALLS:
            return roots(inner)
        case ast.BoolOp(_, parts) | ast.List(parts) | ast.Tuple(parts):
            return set[str]().union(*map(roots, parts))
    return set()


def _of_method(method: str, target: ast.expr, call: ast.Call) -> Iterator[Change]:
    if method in _KEYED_METHODS:
        # A number is a position in a work list.
        keys = (key for key in call.args[:1] if not isinstance(getattr(key, "value", None), int))
        yield from (Change(_key(key), method == "pop") for key in keys)
    elif method == "update":
        for source in call.args:
            yield from map(Change, map(_key, source.keys if isinstance(source, ast.Dict) else [None]))
        yield from (Change(each.arg) for each in call.keywords)
    elif method in ("clear", "popitem"):
        yield Change(None, removes=True)
    elif isinstance(target, ast.Subscript):
        yield Change(_key(target.slice))


def _key(node: ast.expr | None) -> str | None:
    return node.value if isinstance(node, ast.Constant) and isinstance(node.value, str) else None
