"""What library calls do with a tool argument: `rules/models/*.toml`, and the `models` setting."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache, cached_property, partial
from typing import Any, Generic, Literal, NamedTuple, TypeVar, get_args

from schemalint.catalog import list_folder, read_toml
from schemalint.model.sinks import SinkKind

Selectors = Sequence[int | str]
"""Positions and keywords, or the forms that `docs/models.md` lists, such as `self` and `*.key`."""

Result = Literal[
    "none",
    "same",
    "wrapped",
    "text",
    "part",
    "decoded",
    "answer",
    "list",
    "path",
    "joined",
    "resolved",
    "normalised",
    "absolute",
    "expanded",
    "folder",
    "base-name",
    "words",
    "command-line",
    "shell-quoted",
    "sql-quoted",
    "backslashed",
    "url-quoted",
    "url-joined",
    "url-parts",
    "address",
]


class Sink(NamedTuple):
    calls: Sequence[str]
    kind: SinkKind
    arguments: Selectors = (0,)
    help: str = ""
    when: Sequence[str] = ()
    """One of these must hold: `keyword=True`, or the dotted name of what some argument is."""
    unless: Sequence[str] = ()
    looks_like: str = ""
    """A regular expression that the fixed text of the argument must match."""
    receivers: Sequence[str] = ()
    """The receiver's variable must end in one of these words."""
    parameters: Sequence[str] = ()
    """The name of the tool's parameter must end in one of these words."""
    imports: Sequence[str] = ()
    """The file that holds the call must import one of these packages."""
    program: str = ""
    """The program that the arguments are given to, where the call does not name it."""
    splits: bool = False
    """A command that is one string is split into words, without a shell."""
    fallback: bool = False
    """It applies only to a call that no other model knows for a sink."""
    dialect: str = ""
    """The language of the text, where the library's name does not tell."""
    searches: bool = False
    """A whole query is the tool's job: only an argument that stands where a value belongs can do harm."""
    folder: bool = False
    """The path may name a folder, so `..` alone leads outside."""
    redirects: bool = False
    """The request follows redirects, unless the call or its client says otherwise."""
    runs_in: str = ""
    """The place apart from the server's machine where it is run, such as a sandbox."""
    paramstyle: str = ""
    safe_twin: str = ""

    @property
    def is_guess(self) -> bool:
        return bool(self.fallback or self.looks_like or self.receivers or self.parameters)


class Guard(NamedTuple):
    calls: Sequence[str]
    kinds: Sequence[str]
    arguments: Selectors = (0,)
    by: Literal["returning", "raising", "verdict"] = "returning"


class Pass(NamedTuple):
    calls: Sequence[str]
    arguments: Selectors = (0,)
    result: Result = "text"


class Runner(NamedTuple):
    """Calls the function that it is given, with the arguments that follow it or those in `args` and `kwargs`."""

    calls: Sequence[str]
    function: Selectors = (0,)
    over_items: bool = False
    gives_self: bool = False
    """The function first gets an object like the receiver, such as a transaction."""
    forwards_keywords: bool = False
    """Keywords such as `args` and `target` are the function's own."""


class Program(NamedTuple):
    names: Sequence[str]
    takes_value: Sequence[str] = ()
    """If given, every other option is a flag."""
    flags: Sequence[str] = ()
    runs: Mapping[str, SinkKind] = {}
    """Options whose value is itself run."""
    script: SinkKind | Literal[""] = ""
    """The kind of code in the file that it is given, or on its standard input. By default, the first in `runs`."""
    joins: bool = False
    """The arguments after such a value are run with it."""
    launches: bool = False
    """An operand may name another program, which reads the rest."""
    ends_in_command: bool = False
    """What follows `--` is another command."""
    runs_after: int = 0
    """A shell runs whatever follows this many operands."""
    harmful: bool = False
    """An option runs, writes, reads or redirects something. `runs` and `launches` imply it."""
    harmful_in: Sequence[str] = ()
    """If given, the only subcommands with such an option, apart from those that have an entry of their own."""
    ends_at_script: bool = False
    """What follows its first operand is for that script."""
    inert: bool = False
    """None of its options can do harm."""
    ignores_separator: bool = False
    """It still reads options after `--`."""
    harmless_alone: bool = False
    """No option does harm as the last argument, where it has no value after it and displaces the operand."""
    needs_operands: bool = False
    """It refuses to run without each operand, so an option in the place of one does nothing."""
    help: str = ""
    """How to keep a value from being read as one of its options."""


class Dialect(NamedTuple):
    """How a language quotes a value."""

    names: Sequence[str]
    """The libraries and programs that speak it; `*` where none is known."""
    kind: SinkKind
    special: str = ""
    """The characters that end a value outside quotes."""
    quotes: str = ""
    doubles: str = ""
    """The closing quotes that stand for themselves when written twice."""
    escape: str = "\\"
    escapes_in: str = ""
    """The quotes within which `escape` takes away the meaning of the next character."""
    active: Mapping[str, str] = {}
    """For a quote, the other characters that keep a meaning within it."""
    triples: bool = False
    """Three quotes in a row open a string that only three close."""
    comments: Mapping[str, str] = {}
    """For a pattern that starts a comment, the text that ends it."""
    help: str = ""


Model = TypeVar("Model", Sink, Guard, Pass, Runner)
_SECTIONS: dict[str, Any] = {
    "sinks": Sink,
    "guards": Guard,
    "passes": Pass,
    "runners": Runner,
    "programs": Program,
    "dialects": Dialect,
}
_LATE_FILES = ("programs.toml", "dialects.toml")
"""Most servers need neither, so they are read on demand."""
_WILDCARD_OR_DOT = re.compile(r"[.*{]")
_ALTERNATIVES = re.compile(r"\{([^{}]*)\}")


class _Index(Generic[Model]):
    """Models by the last part of their names. Earlier ones come first."""

    def __init__(self, models: list[Model]) -> None:
        self._by_method: dict[str, list[tuple[str, Model]]] = {}
        for model in models:
            for pattern in model.calls:
                owner, _, methods = pattern.rpartition(".")
                for method in expand(methods):
                    self._by_method.setdefault(method, []).append((owner, model))

    def find(self, name: str) -> list[Model]:
        owner, _, method = name.rpartition(".")
        candidates = self._by_method.get(method, []) + self._by_method.get("*", [])
        return [model for pattern, model in candidates if matches(pattern, owner)]


class Models:
    def __init__(self, tables: Sequence[Mapping[str, Any]]) -> None:
        self._tables = tables
        section = partial(_section, tables)
        sinks = section("sinks")
        self.sinks_for = cache(_Index[Sink](sinks).find)
        self.guards_for = cache(_Index[Guard](section("guards")).find)
        self.passes_for = cache(_Index[Pass](section("passes")).find)
        self.runners_for = cache(_Index[Runner](section("runners")).find)
        self.has_sinks = cache(self._has_sinks)
        self.has_sure_sinks = cache(self._has_sure_sinks)
        self.runs_code = cache(self._runs_code)
        self.shaping = cache(self._shaping)
        self.dialects_for = cache(self._dialects_for)
        starts = (_WILDCARD_OR_DOT.split(pattern, 1)[0] for sink in sinks for pattern in sink.calls)
        self.libraries = tuple({start for start in starts if start})
        """How the names of the libraries that have sinks start."""

    @cached_property
    def programs(self) -> dict[str, Program]:
        return {name: program for program in reversed(self._late("programs")) for name in program.names}

    @cached_property
    def program_sinks_for(self) -> Callable[[str], list[Sink]]:
        return _Index[Sink](
            [it for it in self._late("sinks", "programs") if any(name.startswith("program.") for name in it.calls)]
        ).find

    @cached_property
    def dialects(self) -> list[Dialect]:
        return self._late("dialects")

    def _dialects_for(self, kind: str, names: tuple[str, ...]) -> list[Dialect]:
        """Those of the libraries or programs that these names start with."""
        return [it for it in self.dialects if it.kind == kind and any(n.startswith(tuple(it.names)) for n in names)]

    def _late(self, section: str, file: str = "") -> list[Any]:
        return _section([*self._tables, read_toml("models", f"{file or section}.toml")], section)

    def _has_sinks(self, names: tuple[str, ...]) -> bool:
        return any(map(self.sinks_for, names))

    def _has_sure_sinks(self, names: tuple[str, ...]) -> bool:
        return any(not sink.is_guess for name in names for sink in self.sinks_for(name))

    def _runs_code(self, names: tuple[str, ...]) -> bool:
        sinks = (sink for name in names for sink in self.sinks_for(name) if not sink.receivers)
        return any(sink.kind in ("shell", "argv", "eval") for sink in sinks)

    def _shaping(self, names: tuple[str, ...]) -> list[str]:
        """Those with a model that says what the call gives or proves."""
        return [name for name in names if self.guards_for(name) or self.passes_for(name) or self.runners_for(name)]


def _section(tables: Sequence[Mapping[str, Any]], name: str) -> list[Any]:
    return [_SECTIONS[name](**entry) for table in tables for entry in table.get(name, ())]


def load_models(extra: Mapping[str, Any]) -> Models:
    """The built-in models, after the user's own, which `validate_models` must have accepted."""
    return Models([extra, *built_in_tables()]) if extra else _built_in_models()


@cache
def _built_in_models() -> Models:
    return Models(built_in_tables())


@cache
def built_in_tables() -> list[dict[str, Any]]:
    names = (name for name in list_folder("models") if name.endswith(".toml") and name not in _LATE_FILES)
    return [read_toml("models", name) for name in names]


@cache
def expand(pattern: str) -> tuple[str, ...]:
    """Spell out each `{a,b}`."""
    found = _ALTERNATIVES.search(pattern)
    if not found:
        return (pattern,)
    tails = expand(pattern[found.end() :])
    head = pattern[: found.start()]
    return tuple([head + option + tail for option in found[1].split(",") for tail in tails])


def matches(pattern: str, name: str) -> bool:
    """Whether the name fits a pattern with `{a,b}` and at most one `*`."""
    for spelled in expand(pattern):
        start, star, end = spelled.partition("*")
        if (name.startswith(start) and name[len(start) :].endswith(end)) if star else name == spelled:
            return True
    return False


_KINDS = get_args(SinkKind)
_CHOICES: dict[str, tuple[str, ...]] = {
    "kind": _KINDS,
    "kinds": (*_KINDS, "all"),
    "runs": _KINDS,
    "script": _KINDS,
    "by": ("returning", "raising", "verdict"),
    "result": get_args(Result),
    "paramstyle": ("qmark", "numeric", "named", "format", "plain_format", "pyformat", "dollar", "sqlalchemy"),
}


def validate_models(table: Mapping[str, Any]) -> None:
    """Raise `ValueError`, naming the entry and what is wrong with it."""
    for name, entries in table.items():
        if name not in _SECTIONS:
            raise ValueError(f"`models.{name}` is unknown; the sections are {', '.join(_SECTIONS)}")
        if not isinstance(entries, list | tuple) or not all(isinstance(entry, Mapping) for entry in entries):
            raise ValueError(f"`models.{name}` must be a list of tables, each headed `[[models.{name}]]`")
        for number, entry in enumerate(entries, 1):
            for fault in _faults(_SECTIONS[name], entry):
                raise ValueError(f"entry {number} of `models.{name}`: {fault}")


def _faults(model: Any, entry: Mapping[str, Any]) -> Iterator[str]:
    for key in entry:
        if key not in model._fields:
            yield f"`{key}` is unknown; the keys are {', '.join(model._fields)}"
    for key in model._fields:
        if key not in model._field_defaults and not entry.get(key):
            yield f"`{key}` is missing"
    for key, value in entry.items():
        yield from _type_faults(key, value, model._field_defaults.get(key, "" if key == "kind" else ()))
        given = [value] if isinstance(value, str) else value.values() if isinstance(value, Mapping) else value
        if key in _CHOICES:
            wrong = (choice for choice in given if choice not in _CHOICES[key])
            yield from (f"`{key}` cannot be {choice!r}; choose from {', '.join(_CHOICES[key])}" for choice in wrong)
    for pattern in entry.get("calls", ()):
        yield from _pattern_faults(pattern)
    try:
        re.compile(entry.get("looks_like", ""))
    except re.error as error:
        yield f"`looks_like` is not a regular expression: {error}"


def _type_faults(key: str, value: Any, default: Any) -> Iterator[str]:
    if not isinstance(default, tuple):
        if type(value) is not type(default):
            expected = {str: "a string", bool: "true or false", int: "a number", dict: "a table"}[type(default)]
            yield f"`{key}` must be {expected}"
        return
    allowed = (int, str) if key in ("arguments", "function") else (str,)
    if not isinstance(value, list | tuple) or not all(type(item) in allowed for item in value):
        yield f"`{key}` must be a list of {'positions and keywords' if int in allowed else 'strings'}"
    elif any(isinstance(item, int) and item < 0 for item in value):
        yield f"`{key}` counts positions from 0"


def _pattern_faults(pattern: str) -> Iterator[str]:
    owner, _, method = pattern.rpartition(".")
    if not owner or not all(name.isidentifier() or name in ("*", "?") for name in expand(method)):
        yield f"{pattern!r} must be a dotted name that ends in a function or method, such as `acme.Client().run`"
    elif any(name.count("*") > 1 or "{" in name or "}" in name for name in expand(owner)):
        yield f"{pattern!r} must have matching braces, and at most one `*` before its last dot"
