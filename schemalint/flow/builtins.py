"""Built-ins and other standard calls whose meaning takes code, not a model. None leaves a call to the models."""

from __future__ import annotations

from collections.abc import Callable
from functools import reduce

from schemalint.flow import conditions, marks, matching, members, strings
from schemalint.flow.conditions import guard, verdict
from schemalint.flow.containers import as_sequence, element, mapping, sequence, updated, values
from schemalint.flow.data import ARGUMENT_HOLE, HOLE, NONE_DATA, TAINTED, UNKNOWN_DATA, Arguments, Bound, Data, Foreign
from schemalint.flow.events import Called, Read, Stored
from schemalint.flow.frame import Frame
from schemalint.flow.merging import join, join_all, settled, softened
from schemalint.flow.taint import NO_GUARDS, both
from schemalint.flow.targets import with_attribute
from schemalint.python.modules import Module
from schemalint.python.values import Class, Function

Meaning = Callable[[Frame, Called], Data | None]


def _first(event: Called) -> Data:
    return event.arguments.get(0) or UNKNOWN_DATA


def _text(frame: Frame, event: Called) -> Data:
    return strings.as_text(members.as_written(frame, _first(event), event.site.node), event.site)


def _boolean(frame: Frame, event: Called) -> Data:
    return verdict(_first(event).when_true, _first(event).when_false, _first(event))


def _listed(frame: Frame, event: Called) -> Data:
    return as_sequence(event.arguments.get(0) or sequence(()))


def _unordered(frame: Frame, event: Called) -> Data:
    listed = _listed(frame, event)
    return listed.but(items=(), rest=(*(listed.items or ()), *listed.rest))


def _dictionary(frame: Frame, event: Called) -> Data:
    arguments = event.arguments
    made = mapping({})
    for part in (arguments.get(0), mapping(arguments.keywords), arguments.more_keywords):
        made = updated(made, part) if part else made
    return made


def _length(frame: Frame, event: Called) -> Data:
    data = _first(event)
    number = strings.as_number(data)
    return number.but(when_false=data.when_false) if data.when_false and data.items is not None else number


def _any(frame: Frame, event: Called) -> Data:
    """One item that passes says nothing of the others, unless the items are the author's own."""
    item = element(_first(event))
    is_over_argument = any(taint.marks & marks.VARYING for taint in item.taints)
    if_none = reduce(both, (it.when_false or NO_GUARDS for it in _written(event)), item.when_false or NO_GUARDS)
    return verdict(NO_GUARDS if is_over_argument else item.when_true or NO_GUARDS, if_none, item)


def _all(frame: Frame, event: Called) -> Data:
    item = element(_first(event))
    is_over_argument = any(taint.marks & marks.VARYING for taint in item.taints)
    if_all = reduce(both, (it.when_true or NO_GUARDS for it in _written(event)), item.when_true or NO_GUARDS)
    return verdict(if_all, NO_GUARDS if is_over_argument else item.when_false or NO_GUARDS, item)


def _written(event: Called) -> tuple[Data, ...]:
    """The tests of `any([a, b])`, each of which is sure to be made."""
    return _first(event).items or ()


def _one_of(frame: Frame, event: Called) -> Data:
    """`min`, `max` and `next`."""
    given = event.arguments.positional
    if len(given) > 1 and event.method != "next":
        is_numeric = any(data.constants and not data.texts for data in given)
        return strings.as_number(join_all(given)) if is_numeric else join_all(given)
    default = event.arguments.get(1, "default")
    return join(element(_first(event)), default) if default else element(_first(event))


def _enumerate(frame: Frame, event: Called) -> Data:
    return sequence((), (sequence([UNKNOWN_DATA, element(_first(event))]),))


def _zip(frame: Frame, event: Called) -> Data:
    return sequence((), (sequence(map(element, event.arguments.positional)),))


def _filter(frame: Frame, event: Called) -> Data:
    item = element(event.arguments.get(1) or UNKNOWN_DATA)
    kept = frame.walker.invoke(frame, _first(event), Arguments((item,)), event.site.node)
    if _first(event).names and _first(event).names[0].startswith("builtins.str."):
        kept = conditions.character_test(item, _first(event).names[0].rpartition(".")[2])
    return sequence((), (settled(item, kept.when_true or NO_GUARDS),))


def _getattr(frame: Frame, event: Called) -> Data:
    owner, name, default = _first(event), event.arguments.get(1) or UNKNOWN_DATA, event.arguments.get(2)
    frame.run.events.append(Read(event.site, event.block, owner, name, required=default is None))
    names = [it for it in name.constants or _matching_names(owner, name) if isinstance(it, str)]
    found = join_all(members.attribute(frame, owner, it, event.site.node) for it in names)
    if not names and owner.level:
        found = values(owner)
    if not names and owner.names:
        found = Data(tuple(Foreign(f"{it}.?") for it in owner.names))
    if default is None or any(type(ref) in (Bound, Function) for ref in found.refs):
        return found
    return softened(default) if found is UNKNOWN_DATA and default.when_true is None and default.refs else found


def _matching_names(owner: Data, name: Data) -> list[str]:
    """The methods that `getattr(self, f"handle_{action}")` may give."""
    if name.level != TAINTED:
        return []
    start = min(strings.texts_of(name), key=len).split(ARGUMENT_HOLE)[0].split(HOLE)[0]
    holders = [members.class_of(ref) or ref for ref in owner.refs]
    scopes = [it.scope for holder in holders for it in getattr(holder, "mro", [holder]) if type(it) in (Class, Module)]
    defined = (key for scope in scopes for key, value in scope.names.items() if isinstance(value, Function))
    return [key for key in defined if key.startswith(start) and not key.startswith("__")]


def _setattr(frame: Frame, event: Called) -> Data:
    if len(event.arguments.positional) == 3:
        owner, name, value = event.arguments.positional
        frame.run.events.append(Stored(event.site, event.block, owner, name, value))
        if name.text and value.level:
            frame.changed.append((owner, with_attribute(owner, name.text, value)))
    return NONE_DATA


def _fields(frame: Frame, event: Called) -> Data:
    data = _first(event)
    return mapping(data.fields) if data.fields else mapping({}, UNKNOWN_DATA, values(data))


def _globals(frame: Frame, event: Called) -> Data:
    names = frame.module.scope.names
    functions = {name: Data((value,)) for name, value in names.items() if isinstance(value, Function)}
    return mapping(functions, UNKNOWN_DATA, UNKNOWN_DATA)


def _partial(frame: Frame, event: Called) -> Data:
    arguments = event.arguments
    return Data((Bound(_first(event), arguments.positional[1:], tuple(arguments.keywords.items())),))


def _setting(frame: Frame, event: Called) -> Data:
    return softened(event.arguments.get(1, "default") or NONE_DATA)


def _exit(frame: Frame, event: Called) -> Data:
    frame.state.alive = False
    return NONE_DATA


def _is_absolute(frame: Frame, event: Called) -> Data:
    return verdict(guard(_first(event), marks.NO_DASH), guard(_first(event), marks.RELATIVE), _first(event))


def _type_of(frame: Frame, event: Called) -> Data | None:
    classes = tuple(filter(None, map(members.class_of, _first(event).refs)))
    return Data(classes) if classes else None


def _from_keys(frame: Frame, event: Called) -> Data:
    return mapping({}, element(_first(event)), UNKNOWN_DATA)


def _buffer(frame: Frame, event: Called) -> Data | None:
    """An empty buffer collects what is written to it."""
    return None if event.arguments.positional else sequence(())


MEANINGS: dict[str, Meaning] = {
    "builtins.str": _text,
    "builtins.len": _length,
    "builtins.hasattr": lambda frame, event: UNKNOWN_DATA,
    "builtins.bool": _boolean,
    **dict.fromkeys(("builtins.list", "builtins.tuple", "builtins.set", "builtins.frozenset"), _listed),
    "collections.deque": _listed,
    "builtins.sorted": _unordered,
    **dict.fromkeys(("builtins.dict", "collections.OrderedDict"), _dictionary),
    "collections.defaultdict": lambda frame, event: mapping({}, UNKNOWN_DATA, UNKNOWN_DATA),
    "builtins.dict.fromkeys": _from_keys,
    "builtins.any": _any,
    "builtins.all": _all,
    **dict.fromkeys(("builtins.min", "builtins.max", "builtins.next"), _one_of),
    "builtins.enumerate": _enumerate,
    "builtins.zip": _zip,
    "builtins.filter": _filter,
    "builtins.isinstance": lambda frame, event: conditions.instance_test(
        _first(event), event.arguments.get(1) or UNKNOWN_DATA
    ),
    "builtins.getattr": _getattr,
    "builtins.setattr": _setattr,
    "builtins.type": _type_of,
    **dict.fromkeys(("builtins.vars", "dataclasses.asdict"), _fields),
    "builtins.globals": _globals,
    "builtins.locals": lambda frame, event: mapping(frame.state.variables),
    "functools.partial": _partial,
    "io.StringIO": _buffer,
    "itertools.chain": lambda frame, event: sequence((), tuple(map(element, event.arguments.positional))),
    **dict.fromkeys(("os.getenv", "os.environ.get"), _setting),
    **dict.fromkeys(("sys.exit", "builtins.exit", "os._exit", "flask.abort"), _exit),
    "os.path.isabs": _is_absolute,
    **dict.fromkeys((f"re.{name}" for name in matching.METHODS), lambda frame, event: matching.call_function(event)),
}
