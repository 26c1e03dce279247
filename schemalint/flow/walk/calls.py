"""Call expressions: finding what is called, and writing back what it changed."""

from __future__ import annotations

import ast
from functools import partial

from schemalint.catalog.words import split_words
from schemalint.flow.frames import members, records
from schemalint.flow.frames.binding import bound_arguments
from schemalint.flow.frames.frame import FlowFrame
from schemalint.flow.frames.state import State, outcome_of
from schemalint.flow.frames.targets import CHANGING_METHODS, update
from schemalint.flow.libraries import calls as library
from schemalint.flow.syntax import Definition, last_name
from schemalint.flow.values import marks
from schemalint.flow.values.containers import as_sequence, is_exact, updated, without_line
from schemalint.flow.values.data import (
    UNKNOWN_VALUE,
    Arguments,
    Bound,
    Closure,
    ExternalName,
    FlowValue,
    Object,
    Ref,
    holds_argument,
)
from schemalint.flow.values.merging import guarded, join_all, map_taints
from schemalint.flow.values.taint import Guards
from schemalint.flow.walk.functions import defer, enter
from schemalint.python.binding import Binding
from schemalint.python.values import NONE, Class, Const, Function

_BUILT_IN_METHODS = frozenset({*dir(str), *dir(list), *dir(dict), *dir(set), "read", "write", "close", "info", "error"})
_THREADS = ("threading.Thread", "multiprocessing.Process")
_MAX_GUESSES = 4
"""A name that more classes define is too common to say which of them an object is."""
_NO_ARGUMENTS = Arguments()


def evaluate_call(frame: FlowFrame, node: ast.Call) -> FlowValue:
    function = node.func
    if type(function) is ast.Name and getattr(frame.aliases.get(function.id), "attr", "") in CHANGING_METHODS:
        # `add = words.append`
        function = frame.aliases[function.id]
    given: list[tuple[ast.expr, FlowValue]] = []
    method = None
    if type(function) is not ast.Attribute:
        subject = frame.evaluate(function)
    elif type(function.value) is ast.Call and getattr(function.value.func, "id", "") == "super":
        subject = _inherited_method(frame, function.attr, given)
    else:
        subject, method = frame.evaluate(function.value), function.attr
        given.append((function.value, subject))
    arguments = _evaluate_arguments(frame, node, given) if node.args or node.keywords else _NO_ARGUMENTS
    outer, frame.changed = frame.changed, []
    result = call_method(frame, subject, method, arguments, node) if method else invoke(frame, subject, arguments, node)
    changes, frame.changed = frame.changed, outer
    for old, new in changes:
        for expression, data in given:
            if data is old:
                update(frame, expression, new, old)
    return result


def _evaluate_arguments(frame: FlowFrame, node: ast.Call, given: list[tuple[ast.expr, FlowValue]]) -> Arguments:
    positional: list[FlowValue] = []
    more: list[FlowValue] = []
    for argument in node.args:
        if type(argument) is ast.Starred:
            spread = as_sequence(without_line(frame.evaluate(argument.value)))
            (more if more else positional).extend(spread.items or ())
            more += spread.rest
        else:
            data = frame.evaluate(argument)
            given.append((argument, data))
            (more if more else positional).append(data)
    keywords: dict[str, FlowValue] = {}
    unknown: FlowValue | None = None
    for keyword in node.keywords:
        data = frame.evaluate(keyword.value)
        if keyword.arg:
            keywords[keyword.arg] = data
            given.append((keyword.value, data))
            continue
        keywords.update((key, value) for key, value in (data.fields or {}).items() if isinstance(key, str))
        if not is_exact(data):
            unknown = updated(unknown, data.but(fields={})) if unknown else data.but(fields={})
    return Arguments(tuple(positional), keywords, tuple(more), unknown)


def _inherited_method(frame: FlowFrame, name: str, given: list[tuple[ast.expr, FlowValue]]) -> FlowValue:
    function = frame.function
    if not isinstance(function, Function) or not function.owner or not function.node.args.args:
        return UNKNOWN_VALUE
    variable = function.node.args.args[0].arg
    receiver = frame.load(variable)
    given.append((ast.Name(variable), receiver))
    classes = (members.class_of(ref) for ref in receiver.refs)
    cls = next((cls for cls in classes if cls and function.owner in cls.mro), function.owner)
    methods = members.implementation(cls, name, after=function.owner)
    if not methods:
        return members.inherited(cls, name)
    return join_all(members.bind(frame, method, receiver, function.node) for method in methods)


def call_method(frame: FlowFrame, receiver: FlowValue, name: str, arguments: Arguments, node: ast.AST) -> FlowValue:
    if receiver.fields and receiver.refs and name in receiver.fields:
        return invoke(frame, receiver.fields[name], arguments, node)
    if members.PROJECT_REFS.isdisjoint(map(type, receiver.refs)):
        if receiver.is_opaque and (result := _call_namesakes(frame, name, arguments, node)):
            return result
        return library.call_method(frame, receiver, name, arguments, node).among(None)
    if name == "start" and _is_thread(receiver):
        name = "run"
    if result := records.call_generated(frame, receiver, name, arguments, node):
        return result
    call = partial(invoke, frame, members.attribute(frame, receiver, name, node), arguments, node, receiver)
    if receiver.items is not None or receiver.texts or _may_be_of_dict(receiver, name):
        return _any_of(frame, [call, partial(library.call_method, frame, receiver, name, arguments, node)])
    return call()


def _is_thread(receiver: FlowValue) -> bool:
    classes = map(members.class_of, receiver.refs)
    return any(cls and cls.inherits(*_THREADS) and not cls.find("start") for cls in classes)


def _may_be_of_dict(receiver: FlowValue, name: str) -> bool:
    """Whether this may be the method of a plain mapping, or one that a class inherits from `dict`."""
    if not hasattr(dict, name):
        return False
    if classes := list(filter(None, map(members.class_of, receiver.refs))):
        return any(cls.inherits("builtins.dict") and not cls.find(name) for cls in classes)
    return receiver.fields is not None


def _call_namesakes(frame: FlowFrame, name: str, arguments: Arguments, node: ast.AST) -> FlowValue | None:
    """An argument that is handed to an object of unknown type is followed into the project's methods of that name."""
    if name in _BUILT_IN_METHODS or not holds_argument(arguments.values()):
        return None
    classes = frame.walker.resolver.declarations.classes_defining(name, _MAX_GUESSES)
    found = [(cls, method) for cls in classes for method in members.implementation(cls, name)]
    if len(found) > _MAX_GUESSES:
        return None
    likely: list[Ref] = []
    for cls, method in (it for it in found if _takes(it[1], arguments)):
        receiver = FlowValue((Object(cls, exact=False),))
        if _is_likely(frame, cls, name, node):
            likely.append(Bound(FlowValue((method,)), (receiver,)))
        else:
            given = bound_arguments(frame, method, arguments._replace(positional=(receiver, *arguments.positional)))
            doubted = {key: _doubted(guarded(data, frame.state.guards)) for key, data in given.items()}
            defer(frame, method, doubted, next(iter(given), None), node)
    if not likely:
        return None
    own: list[tuple[FlowValue, Guards]] = []

    def of_project() -> FlowValue:
        result = invoke(frame, FlowValue(tuple(likely)), arguments, node)
        if frame.state.alive:
            own.append((result, frame.state.guards))
        return result

    def of_library() -> FlowValue:
        result = invoke(frame, FlowValue((ExternalName(f"?.{name}"),)), arguments, node)
        # That it may be a library's method after all must not undo the checks in the project's.
        for returned, guards in own:
            frame.prove(guards)
            result = _doubted(result) if set(result.parameters) <= set(returned.parameters) else result
        return result

    return _any_of(frame, [partial(of_project), partial(of_library)])


def _doubted(data: FlowValue) -> FlowValue:
    return map_taints(data, lambda it: it.marked(marks.DOUBTFUL) if it.is_free else it)


def _is_likely(frame: FlowFrame, cls: Class, method: str, node: ast.AST) -> bool:
    """Whether more than a common verb, such as `execute`, ties a receiver to this class."""
    module = cls.scope.module
    if len(split_words(method)) > 1 or method.startswith("_") or cls.node.name in frame.module.text:
        return True
    receiver = getattr(getattr(node, "func", None), "value", node)
    receiver = receiver.value if type(receiver) is ast.Subscript else receiver
    names = (module.name.rpartition(".")[2], *(base.node.name for base in cls.mro if type(base) is Class))
    own = [word for name in names for word in split_words(name)]
    return any(_abbreviates(word.removesuffix("s"), it) for word in split_words(last_name(receiver)) for it in own)


def _abbreviates(short: str, word: str) -> bool:
    """As `db` does `database`, and `repo` does `repository`."""
    letters = iter(word)
    return len(short) > 1 and short[0] == word[:1] and all(letter in letters for letter in short)


def _takes(method: Ref, arguments: Arguments) -> bool:
    """A namesake that would refuse these arguments is not the method that is meant."""
    if type(method) is not Function or getattr(method.node, "decorator_list", None):
        return True
    signature = method.node.args
    binding = Binding(signature, (UNKNOWN_VALUE, *arguments.positional), arguments.keywords)
    return bool(signature.vararg or not binding.extra_positional) and bool(
        signature.kwarg or not binding.extra_keywords
    )


def invoke(
    frame: FlowFrame, callee: FlowValue, arguments: Arguments, node: ast.AST, receiver: FlowValue | None = None
) -> FlowValue:
    if len(callee.refs) == 1:
        return _invoke_one(frame, callee, callee.refs[0], arguments, node, receiver)
    refs = [ref for ref in callee.refs if type(ref) is not Const] or [NONE]
    return _any_of(frame, [partial(_invoke_one, frame, callee, ref, arguments, node, receiver) for ref in refs])


def _any_of(frame: FlowFrame, ways: list[partial[FlowValue]]) -> FlowValue:
    if len(ways) == 1:
        return ways[0]()
    start = frame.state
    endings: list[tuple[FlowValue, State]] = []
    for way in ways:
        frame.state = start.fork()
        result = way()
        if frame.state.alive:
            endings.append((result, frame.state))
    if not endings:
        return UNKNOWN_VALUE
    result, frame.state = outcome_of(endings)
    return result


def _invoke_one(
    frame: FlowFrame, callee: FlowValue, ref: Ref, arguments: Arguments, node: ast.AST, receiver: FlowValue | None
) -> FlowValue:
    if type(ref) is ExternalName:
        return library.call_function(frame, ref, callee if callee.taints else receiver, arguments, node).among(None)
    if type(ref) is Bound:
        keywords = {**dict(ref.keywords), **arguments.keywords} if ref.keywords else arguments.keywords
        complete = Arguments(ref.arguments + arguments.positional, keywords, arguments.more, arguments.more_keywords)
        result = invoke(frame, ref.function, complete, node)
        if receiver is not None and ref.arguments:
            # The method was bound to a copy of the receiver, narrowed to one of its classes.
            frame.changed[:] = [(receiver if old is ref.arguments[0] else old, new) for old, new in frame.changed]
        return result
    if type(ref) is Function or type(ref) is Closure:
        modelled = library.call_modelled(frame, ref, arguments, node) if frame.walker.has_own_models else None
        if not modelled and (overloads := _overloads(ref)):
            return _any_of(frame, [partial(enter, frame, it, arguments, node) for it in (ref, *overloads)])
        return modelled or enter(frame, ref, arguments, node)
    if type(ref) is Class:
        return records.construct(frame, ref, arguments, node)
    if members.has_method(FlowValue((ref,)), "__call__"):
        return invoke(frame, members.attribute(frame, callee, "__call__", node), arguments, node)
    method = node.func.attr if isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute) else "?"
    if receiver is not None and (guessed := _call_namesakes(frame, method, arguments, node)):
        return guessed
    return library.call_function(frame, ExternalName(f"?.{method}"), receiver, arguments, node)


def _overloads(function: Function | Closure) -> list[Function]:
    """What `singledispatch` may run in place of a function, as far as it is registered in the same module."""
    decorators = getattr(function.node, "decorator_list", ())
    if not any(last_name(decorator).startswith("singledispatch") for decorator in decorators):
        return []
    register = f"{getattr(function.node, 'name', '')}.register"
    return [
        Function(node, function.scope)
        for node in ast.walk(function.scope.module.tree)
        if isinstance(node, Definition) and any(ast.unparse(it).startswith(register) for it in node.decorator_list)
    ]
