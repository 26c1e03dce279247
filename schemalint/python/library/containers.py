"""Lists, tuples, sets and dictionaries."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from schemalint.python.limits import MAX_ITEMS, MAX_NESTING
from schemalint.python.operators import (
    boolean,
    computed,
    equal,
    is_known,
    merged,
    sequence,
    subscript,
    truth,
    uncertain_keys,
    with_uncertainty,
)
from schemalint.python.plain import dict_of, plain_or
from schemalint.python.values import NONE, UNKNOWN, Call, Const, Dict, Seq, Value, key_of, one_of, options

if TYPE_CHECKING:
    from schemalint.python.interpreter import Interpreter

_EMPTY = Seq(tuple, [])


def sequence_method(interpreter: Interpreter, target: Seq, name: str, call: Call) -> Value:
    first = call.argument(0) or UNKNOWN
    if name in ("append", "add", "insert", "extend", "update"):
        added, complete = interpreter.iterate(first) if name in ("extend", "update") else (call.arguments[-1:], True)
        position = plain_or(first) if name == "insert" else None
        at = position if isinstance(position, int) else len(target.items)
        target.complete &= complete and len(target.items) + len(added) <= MAX_ITEMS
        for item in added:
            interpreter.undo_log.note_addition(target, key_of(item))
        if name in ("extend", "update"):
            with_uncertainty(target, first)
        target.items[at:at] = added[: MAX_ITEMS - len(target.items)]
    elif name in ("remove", "discard", "clear"):
        _remove(interpreter, target, None if name == "clear" else first)
    elif name in ("copy", "union"):
        return _chain(interpreter, call._replace(arguments=[target, *call.arguments]), target.kind)
    elif name == "pop":
        target.complete = False
        return one_of(target.items)
    elif name in ("difference_update", "intersection_update"):
        target.uncertain.update(map(key_of, target.items))
    elif name == "reverse":
        target.items.reverse()
    elif name == "sort":
        target.items = _sorted(interpreter, call._replace(arguments=[target])).items
    else:
        return UNKNOWN
    return NONE


def _remove(interpreter: Interpreter, target: Seq, unwanted: Value | None) -> None:
    """None stands for every item. One that is only removed under some condition stays, as uncertain."""
    verdicts = [(item, unwanted is None or equal(item, unwanted)) for item in target.items]
    is_certain = interpreter.undo_log.is_certain_for(target)
    target.items = [item for item, matches in verdicts if not (matches and is_certain)]
    target.uncertain.update(key_of(item) for item, matches in verdicts if matches is not False)


def dict_method(interpreter: Interpreter, target: Dict, name: str, call: Call) -> Value:
    if name in ("keys", "values", "items"):
        pairs = target.entries.values()
        items = [Seq(tuple, list(pair)) if name == "items" else pair[name == "values"] for pair in pairs]
        view = Seq(list, items, target.complete)
        if target.uncertain:
            view.uncertain = {
                key_of(item) for key, item in zip(target.entries, items, strict=True) if key in target.uncertain
            }
        return view
    if name in ("get", "pop", "setdefault"):
        return one_of(_entry(interpreter, target, name, key, call) for key in options(call.argument(0) or UNKNOWN))
    if name == "update":
        for source in (*call.arguments, dict_of(call.keywords)):
            interpreter.update(target, source)
        return NONE
    if name == "clear":
        for key in list(target.entries):
            interpreter.undo_log.write_entry(target, key, None)
    elif name == "popitem":
        target.uncertain.update(target.entries)
    return merged(target) if name == "copy" else UNKNOWN


def _entry(interpreter: Interpreter, target: Dict, name: str, key: Value, call: Call) -> Value:
    found, default = target.get(key_of(key)), call.argument(1) or NONE
    may_be_absent = key_of(key) in target.uncertain
    if name == "setdefault" and not found:
        interpreter.put(target, key, default)
        return default
    if name == "pop":
        interpreter.remove(target, key)
    if not is_known(key):
        return one_of([subscript(target, key), default])
    if found and may_be_absent:
        return one_of([found, default])
    return found or (default if target.complete else one_of([default, UNKNOWN]))


def _chain(interpreter: Interpreter, call: Call, kind: type = list) -> Seq:
    parts = [interpreter.iterate(argument) for argument in call.arguments]
    items = [item for found, _ in parts for item in found]
    made = sequence(kind, items, call.complete and all(complete for _, complete in parts))
    return with_uncertainty(made, *call.arguments)


def _flatten(interpreter: Interpreter, call: Call) -> Seq:
    parts, complete = interpreter.iterate(call.argument(0) or UNKNOWN)
    return _chain(interpreter, call._replace(arguments=parts, complete=complete))


def _dict(interpreter: Interpreter, call: Call) -> Value:
    made = Dict(call.complete, call.site)
    for source in (*call.arguments, dict_of(call.keywords)):
        interpreter.update(made, source)
    interpreter.on_dict(made)
    return made


def _from_keys(interpreter: Interpreter, call: Call) -> Value:
    keys = _chain(interpreter, call._replace(arguments=call.arguments[:1]))
    made = Dict(keys.complete)
    for key in keys.items:
        interpreter.put(made, key, call.argument(1) or NONE)
    made.uncertain = keys.uncertain
    return made


def _default_dict(interpreter: Interpreter, call: Call) -> Value:
    made = Dict(call.complete and len(call.arguments) == 1 and not call.keywords)
    made.factory = call.argument(0)
    return made


def _sorted(interpreter: Interpreter, call: Call) -> Seq:
    made = _chain(interpreter, call)
    ordering = call.keywords.get("key")
    ranked = [interpreter.call(ordering, Call([item], {}, call.site)) if ordering else item for item in made.items]
    keys = [key_of(item.items[0] if isinstance(item, Seq) and item.items else item) for item in ranked]
    if all(isinstance(key, str) for key in keys) or all(isinstance(key, int | float) for key in keys):
        order = sorted(range(len(keys)), key=keys.__getitem__, reverse=bool(plain_or(call.keywords.get("reverse"))))  # type: ignore[arg-type]
        made.items = [made.items[position] for position in order]
    return made


def _reversed(interpreter: Interpreter, call: Call) -> Value:
    made = _chain(interpreter, call)
    made.items.reverse()
    return made


def _enumerate(interpreter: Interpreter, call: Call) -> Value:
    items, complete = interpreter.iterate(call.argument(0) or UNKNOWN)
    start = plain_or(call.argument(1, "start"), 0)
    if not isinstance(start, int):
        return UNKNOWN
    return Seq(list, [Seq(tuple, [Const(number), item]) for number, item in enumerate(items, start)], complete)


def _zip(interpreter: Interpreter, call: Call) -> Seq:
    parts = [interpreter.iterate(argument) for argument in call.arguments]
    rows: list[Value] = [Seq(tuple, list(row)) for row in zip(*(items for items, _ in parts), strict=False)]
    return Seq(list, rows, all(complete for _, complete in parts))


def _map(interpreter: Interpreter, call: Call) -> Value:
    items, complete = interpreter.iterate(call.argument(1) or UNKNOWN)
    function = call.argument(0) or UNKNOWN
    return Seq(list, [interpreter.call(function, Call([item], {}, call.site)) for item in items], complete)


def _filter(interpreter: Interpreter, call: Call) -> Value:
    items, complete = interpreter.iterate(call.argument(1) or UNKNOWN)
    test = call.argument(0) or UNKNOWN
    verdicts = [item if key_of(test) is None else interpreter.call(test, Call([item], {}, call.site)) for item in items]
    judged = [(item, truth(kept)) for item, kept in zip(items, verdicts, strict=True)]
    made = Seq(list, [item for item, kept in judged if kept is not False], complete)
    made.uncertain.update(key_of(item) for item, kept in judged if kept is None)
    return with_uncertainty(made, *call.arguments[1:])


def _quantifier(decisive: bool) -> Callable[[Interpreter, Call], Value]:
    def run(interpreter: Interpreter, call: Call) -> Value:
        items, complete = interpreter.iterate(call.argument(0) or UNKNOWN)
        uncertain = uncertain_keys(call.argument(0) or UNKNOWN)
        verdicts = {None if truth(item) is decisive and key_of(item) in uncertain else truth(item) for item in items}
        return boolean(decisive if decisive in verdicts else None if None in verdicts or not complete else not decisive)

    return run


def _length(interpreter: Interpreter, call: Call) -> Value:
    value = call.argument(0) or UNKNOWN
    items, complete = interpreter.iterate(value)
    if uncertain_keys(value):
        return one_of([Const(len(items)), UNKNOWN])
    return Const(len(items)) if complete else computed(len, value)


def _range(interpreter: Interpreter, call: Call) -> Value:
    return computed(lambda *bounds: list(range(*bounds)) if len(range(*bounds)) <= MAX_ITEMS else ..., *call.arguments)


def _next(interpreter: Interpreter, call: Call) -> Value:
    """Any item may be the first: a filter that could not be decided has kept them all."""
    items, complete = interpreter.iterate(call.argument(0) or UNKNOWN)
    return one_of(items if complete else [*items, UNKNOWN]) if items or not complete else call.argument(1) or UNKNOWN


def _shallow_copy(interpreter: Interpreter, call: Call) -> Value:
    value = call.argument(0) or UNKNOWN
    if isinstance(value, Seq):
        return with_uncertainty(Seq(value.kind, list(value.items), value.complete, value.site), value)
    if isinstance(value, Dict):
        made = merged(value)
        made.site = value.site
        return made
    return value


def _deep_copy(interpreter: Interpreter, call: Call) -> Value:
    copies: dict[Value, Value] = {}

    def copy(value: Value, depth: int) -> Value:
        if value in copies or depth > MAX_NESTING:
            return copies.get(value, UNKNOWN)
        interpreter.budget.steps += 1
        if isinstance(value, Seq):
            items = [copy(item, depth + 1) for item in value.items]
            listed = copies[value] = Seq(value.kind, items, value.complete, value.site)
            listed.uncertain = {
                key_of(copies.get(item, item)) for item in value.items if key_of(item) in value.uncertain
            }
        elif isinstance(value, Dict):
            made = copies[value] = Dict(value.complete, value.site)
            for key, item in value.entries.values():
                interpreter.put(made, key, copy(item, depth + 1))
            made.uncertain = set(value.uncertain)
        return copies.get(value, value)

    return copy(call.argument(0) or UNKNOWN, 0)


FUNCTIONS: dict[str, Callable[[Interpreter, Call], Value | None]] = {
    "builtins.list": _chain,
    "builtins.iter": _chain,
    "builtins.tuple": lambda interpreter, call: _chain(interpreter, call, tuple),
    "builtins.set": lambda interpreter, call: _chain(interpreter, call, set),
    "builtins.frozenset": lambda interpreter, call: _chain(interpreter, call, set),
    "builtins.dict": _dict,
    "builtins.sorted": _sorted,
    "builtins.reversed": _reversed,
    "builtins.enumerate": _enumerate,
    "builtins.zip": _zip,
    "builtins.map": _map,
    "builtins.filter": _filter,
    "builtins.any": _quantifier(True),
    "builtins.all": _quantifier(False),
    "builtins.len": _length,
    "builtins.range": _range,
    "builtins.next": _next,
    "builtins.bool": lambda _, call: boolean(truth(call.argument(0) or _EMPTY)),
    "builtins.dict.fromkeys": _from_keys,
    "collections.OrderedDict": _dict,
    "collections.defaultdict": _default_dict,
    "types.MappingProxyType": _dict,
    "itertools.chain": _chain,
    "itertools.chain.from_iterable": _flatten,
    "copy.copy": _shallow_copy,
    "copy.deepcopy": _deep_copy,
}
