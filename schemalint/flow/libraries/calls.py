"""Calls that leave the project: what the models in `rules/models/` say of them."""

from __future__ import annotations

import ast
from collections.abc import Iterator, Sequence

from schemalint.catalog.effects import call_group
from schemalint.catalog.models import Guard, Runner, Selectors
from schemalint.catalog.words import split_words, words
from schemalint.flow.exposure.commands import spelled, words_of
from schemalint.flow.frames.frame import FlowFrame
from schemalint.flow.guards.conditions import guard, varying, verdict
from schemalint.flow.libraries import builtins, catalogues, idioms, methods
from schemalint.flow.libraries.passing import passed
from schemalint.flow.limits import MAX_CASES
from schemalint.flow.summaries.events import Called
from schemalint.flow.values import marks, strings
from schemalint.flow.values.containers import (
    as_sequence,
    command_words,
    derived,
    element,
    entry,
    is_exact,
    mapping,
    sequence,
)
from schemalint.flow.values.data import (
    CLIENT_SWITCHES,
    HOLE,
    TAINTED,
    UNKNOWN_VALUE,
    Arguments,
    Bound,
    Closure,
    ExternalName,
    FlowValue,
    Ref,
    constant,
    holds_argument,
)
from schemalint.flow.values.merging import join_all, shallow
from schemalint.flow.values.strings import altered
from schemalint.flow.values.taint import NO_GUARDS, VALUE, Taint, distinct
from schemalint.flow.values.widening import holds_function
from schemalint.python.values import UNKNOWN, Function

_READING_METHODS = frozenset({*dir(str), "decode", "items", "keys", "values", "copy"})
_PREDICATES = ("is", "has", "exists", "count", "find", "rfind", "index", "rindex", "stat")
_FINDS_FILE = frozenset({"exists", "isfile", "isdir", "is_file", "is_dir"})
_CALLBACKS = ("func", "function", "fn", "target", "callback")
_MEANINGS = {**idioms.MEANINGS, **builtins.MEANINGS}


def call_function(
    frame: FlowFrame, callee: ExternalName, receiver: FlowValue | None, arguments: Arguments, node: ast.AST
) -> FlowValue:
    name = callee.name
    event = Called(
        frame.site(node), frame.block, (name,), name.rpartition(".")[2], receiver, arguments, frame.state.guards
    )
    meaning = _MEANINGS.get(name)
    result = meaning(frame, event) if meaning else None
    if result and name.startswith(("builtins.", "re.")):
        return result
    return frame.observed(event, result or _modelled(frame, event) or _unmodelled(frame, event, (callee,)))


def call_method(frame: FlowFrame, receiver: FlowValue, name: str, arguments: Arguments, node: ast.AST) -> FlowValue:
    callees: list[ExternalName] = []
    for ref in receiver.refs:
        if type(ref) is ExternalName:
            callees.append(ExternalName(f"{ref.name}.{name}", ref.constants))
    if len(callees) == 1 and callees[0].name in builtins.MEANINGS:
        return call_function(frame, callees[0], receiver, arguments, node)
    if name == "replace" and len(arguments.positional) > 1 and any(it.name.startswith("pathlib.") for it in callees):
        # It is a string that came from a path, whose own `replace` takes one argument and moves a file.
        callees = []
    names = tuple([callee.name for callee in callees]) if callees else (f"?.{name}",)
    event = Called(frame.site(node), frame.block, names, name, receiver, arguments, frame.state.guards)
    if not callees and _only_reads(event, receiver) and (result := methods.call(frame, event, receiver, name)):
        return result
    meaning = idioms.MEANINGS.get(names[0])
    result = (meaning(frame, event) if meaning else None) or _modelled(frame, event)
    if result is None and not (callees and _is_sink(frame, event)):
        result = methods.call(frame, event, receiver, name)
    if result is None and name in catalogues.METHODS:
        result = catalogues.looked_up(frame, event, receiver, _unmodelled(frame, event, callees))
    return frame.observed(event, result or _unmodelled(frame, event, callees))


def _only_reads(event: Called, receiver: FlowValue) -> bool:
    """Most calls are of this kind, and no model or observer has a use for them."""
    if event.method != "get":
        return event.method in _READING_METHODS
    key = event.arguments.get(0)
    return not receiver.refs or bool(receiver.taints) or bool(key and key.text is not None and "/" not in key.text)


def name_in_models(function: Function | Closure) -> str:
    owner = f"{function.owner.node.name}()." if isinstance(function, Function) and function.owner else ""
    return f"{function.scope.module.name}.{owner}{getattr(function.node, 'name', '')}"


def call_modelled(
    frame: FlowFrame, function: Function | Closure, arguments: Arguments, node: ast.AST
) -> FlowValue | None:
    """The user's models can speak for the project's own functions, which are then not walked."""
    name, own = name_in_models(function), frame.walker.own_models
    if not (own.sinks_for(name) or own.guards_for(name) or own.passes_for(name)):
        return None
    has_receiver = isinstance(function, Function) and function.owner and function.binding != "static"
    receiver = arguments.get(0) if has_receiver else None
    given = arguments._replace(positional=arguments.positional[1:]) if receiver else arguments
    return call_function(frame, ExternalName(name), receiver, given, node)


def selected(event: Called, selectors: Selectors) -> list[FlowValue]:
    return list(_selected(event.receiver, event.arguments, selectors))


def _selected(receiver: FlowValue | None, arguments: Arguments, selectors: Selectors) -> Iterator[FlowValue]:
    for selector in selectors:
        if selector == "*":
            yield from arguments.positional + arguments.more
        elif selector == "**":
            yield from arguments.values()
        elif selector == "1:":
            yield from arguments.positional[1:] + arguments.more
        elif selector == "self":
            # The receiver of `os.path.realpath` is a module.
            if receiver and not (receiver.names and all("(" not in name for name in receiver.names)):
                yield receiver
        elif isinstance(selector, str):
            if selector in arguments.keywords:
                yield arguments.keywords[selector]
            elif selector.startswith("*."):
                yield from _entries(mapping(arguments.keywords, None, sequence(arguments.positional)), selector[2:])
            elif "." in selector:
                # An entry in a mapping of options.
                name, _, key = selector.partition(".")
                options = arguments.get(int(name) if name.isdecimal() else None, name)
                if options and options.level:
                    yield entry(options, constant(key))
        elif selector < len(arguments.positional):
            yield arguments.positional[selector]
        elif arguments.more:
            yield join_all(arguments.more)


def _entries(data: FlowValue, path: str) -> Iterator[FlowValue]:
    """What lies under these keys, at any depth."""
    key, _, rest = path.partition(".")
    if data.fields and key in data.fields:
        yield from _entries(data.fields[key], rest) if rest else [data.fields[key]]
    for inner in data.contents():
        if inner.depth and inner.level == TAINTED:
            yield from _entries(inner, path)


def _is_sink(frame: FlowFrame, event: Called) -> bool:
    return frame.walker.models.has_sure_sinks(event.names)


def _modelled(frame: FlowFrame, event: Called) -> FlowValue | None:
    models = frame.walker.models
    for name in models.shaping(event.names):
        result = None
        for model in models.guards_for(name):
            result = _guarded(frame, event, model) or result
        if result:
            return result
        for passing in models.passes_for(name):
            if passing.result == "none":
                return None
            given = selected(event, passing.arguments)
            if given and (result := passed(passing.result, given, name, event)):
                return result
        for runner in models.runners_for(name):
            if result := _run(frame, event, runner):
                return result
    return None


def _guarded(frame: FlowFrame, event: Called, model: Guard) -> FlowValue | None:
    proved = marks.HARMLESS if "all" in model.kinds else sum(marks.SAFE_FOR[kind] for kind in set(model.kinds))
    given = join_all(selected(event, model.arguments))
    if model.by == "raising":
        frame.prove(guard(given, proved))
        return None
    if model.by == "verdict":
        return verdict(guard(given, proved), NO_GUARDS, given)
    # A cleaned name stays clean when it is trimmed, unlike one that has only passed a check.
    return altered(given, f"<{event.method}>", proved | marks.NO_TWO_DOTS * ("path" in model.kinds))


def _run(frame: FlowFrame, event: Called, runner: Runner) -> FlowValue | None:
    arguments = event.arguments
    function = next(iter(selected(event, runner.function)), None)
    if function is None or function.is_opaque:
        return None
    position = next((selector for selector in runner.function if isinstance(selector, int)), 0)
    given = arguments._replace(positional=arguments.positional[position + 1 :])
    if not runner.forwards_keywords and ("args" in arguments.keywords or "target" in arguments.keywords):
        spread = as_sequence(arguments.keywords.get("args") or sequence(()))
        named = arguments.keywords.get("kwargs", UNKNOWN_VALUE).fields or {}
        given = Arguments(spread.items or (), {str(key): data for key, data in named.items()}, spread.rest)
    if runner.gives_self and event.receiver:
        given = given._replace(positional=(event.receiver, *given.positional))
    if runner.over_items and function.names == ["builtins.str"] and given.positional and given.positional[0].items:
        return given.positional[0].copy()
    if runner.over_items and len(given.positional) == 1 and _is_row(given.positional[0]):
        # `first, second = map(tidy, (first, second))`
        row = given.positional[0].items or ()
        results = [frame.walker.invoke(frame, function, Arguments((item,)), event.site.node) for item in row]
        return sequence(results)
    if runner.over_items and len(given.positional) == 1 and (listed := command_words(given.positional[0])):
        results = [frame.walker.invoke(frame, function, Arguments((item,)), event.site.node) for item in listed]
        return sequence((), tuple(results))
    if runner.over_items:
        items = Arguments(tuple(map(element, given.positional)))
        result = frame.walker.invoke(frame, function, items, event.site.node)
        return sequence((), (varying(result) if holds_argument(items.positional) else result,))
    start = frame.state.guards
    result = frame.walker.invoke(frame, function, given, event.site.node)
    if event.method[:1].isupper():
        # A check that fails in a thread stops only that thread.
        frame.state.guards, frame.state.alive = start, True
    return result


def _is_row(data: FlowValue) -> bool:
    return data.level == TAINTED and is_exact(data) and 1 < len(data.items or ()) <= MAX_CASES


def _unmodelled(frame: FlowFrame, event: Called, callees: Sequence[ExternalName]) -> FlowValue:
    """Unknown code is no sanitiser: its result is made from what it was given, unless it fetches something."""
    arguments, receiver = event.arguments, event.receiver
    given = arguments.values()
    refs = tuple([_called(frame, event, it) for it in callees if not it.name.startswith("?")]) or (UNKNOWN,)
    called_back = _call_back(frame, event, given)
    if called_back and len(given) == 1 and not event.method[:1].isupper() and event.names[0].endswith(("()", "?")):
        # A decorator from a library leaves the function as it is.
        return given[0]
    if event.method[:1].isupper() and not _is_sink(frame, event):
        fields = {name: shallow(data) for name, data in arguments.keywords.items()}
        return FlowValue(refs, items=tuple(map(shallow, arguments.positional)) or None, fields=fields or None)
    if event.method in _FINDS_FILE and event.names[0].startswith(("os.path.", "pathlib.", "anyio.")):
        path = join_all(selected(event, ("self", 0)))
        return FlowValue(refs, when_true=guard(path, marks.EXISTS))
    if event.method.startswith(_PREDICATES) and not event.method.startswith("iso"):
        return FlowValue(refs)
    is_sink = _is_sink(frame, event)
    held = [it for it in receiver.taints if not (is_sink and it.parameter)] if receiver else []
    kept = [taint.part(VALUE, f"{event.method}()").marked(taint.marks & marks.ASKED) for taint in held]
    if holds_argument(event.inputs()) and not is_sink and not _fetches(frame, event):
        kept += _handed_on(event)
    return FlowValue(refs, taints=distinct(kept))


def _fetches(frame: FlowFrame, event: Called) -> bool:
    """What comes back from a service, a database or a file is not the argument that asked for it."""
    if any(model.result == "none" for name in event.names for model in frame.walker.models.passes_for(name)):
        return True
    is_remote = any(call_group(name) not in (None, "inert") for name in event.names)
    return is_remote or not words("code.fetching").isdisjoint(split_words(event.method))


def _handed_on(event: Called) -> Iterator[Taint]:
    """The library may have cut or joined the text, so only what is known of its characters still holds."""
    is_method = "(" in event.names[0] or event.names[0].startswith("?")
    built_from = event.receiver.contents() if event.receiver and event.receiver.names else []
    front, added = "", marks.ASKED if is_method else 0
    for data in event.arguments.values() + built_from:
        for taint in data.all_taints():
            if taint.is_free:
                changed = taint.altered(f"<{event.method}>").unescaped()
                changed = changed._replace(marks=changed.marks & ~marks.TEXT | added, before=front + taint.before)
                yield changed.stepped(event.site, f"{strings.UNKNOWN_STEP} `{event.method}`")
        if data.texts:
            front, added = HOLE, added | marks.EMBEDDED


def _called(frame: FlowFrame, event: Called, callee: ExternalName) -> Ref:
    """What a call gives remembers a little of how it was made: a process its command, a file its path."""
    for sink in frame.walker.models.sinks_for(callee.name):
        if sink.kind in ("argv", "shell") and not (sink.program or sink.is_guess or sink.when):
            command = [word for given in selected(event, sink.arguments) for word in words_of(given)]
            return ExternalName(f"{callee.name}()", spelled(command))
    if "(" in callee.name and not event.method.endswith("open"):
        return derived(callee, "()")
    given = event.arguments.values()
    constants = [found for data in given for found in (data.texts if len(data.texts) == 1 else data.names)]
    if event.method.endswith("open"):
        path = event.receiver if callee.name.startswith("pathlib.Path()") else event.arguments.get(0, "file")
        return ExternalName(f"{callee.name}()", (strings.texts_of(path or UNKNOWN_VALUE)[0], *constants))
    switches = (name for name, data in event.arguments.keywords.items() if data.when_true is not None)
    return ExternalName(
        f"{callee.name}()", (*constants, *(f"{name}=True" for name in switches if name in CLIENT_SWITCHES))
    )


def _call_back(frame: FlowFrame, event: Called, given: list[FlowValue]) -> bool:
    """A library is taken to call a function that holds an argument, or that it is given in front of one."""
    functions = list(filter(holds_function, given))
    start = frame.state
    for function in functions:
        if function.level == TAINTED:
            frame.state = start.fork()
            frame.walker.invoke(frame, function, Arguments(), event.site.node)
    if len(given) > 1 and holds_argument(given):
        for selector, data in (*enumerate(event.arguments.positional), *event.arguments.keywords.items()):
            if (type(selector) is int or selector in _CALLBACKS) and _is_callable(frame, data):
                frame.state = start.fork()
                _run(frame, event, Runner(event.names, (selector,)))
                break
    frame.state = start
    return bool(functions)


def _is_callable(frame: FlowFrame, data: FlowValue) -> bool:
    if data.level == TAINTED or any(name.endswith(")") for name in data.names):
        return False
    is_own = any(type(ref) in (Function, Closure, Bound) for ref in data.refs)
    return is_own or frame.walker.models.has_sure_sinks(tuple(data.names))
