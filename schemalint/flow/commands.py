"""How a program reads the list of arguments that it is started with."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from schemalint.catalog.models import Models, matches
from schemalint.flow import marks
from schemalint.flow.containers import as_sequence
from schemalint.flow.data import HOLE, TAINTED, Data, Foreign, constant
from schemalint.flow.files import Files
from schemalint.flow.merging import map_taints, with_marks
from schemalint.flow.safety import is_by_design, is_harmless
from schemalint.flow.strings import text_data
from schemalint.flow.taint import Guards, Taint
from schemalint.model.lazy_pattern import lazy_pattern
from schemalint.model.sinks import SinkKind

Exposure = tuple[SinkKind, Taint, bool]
"""A kind of sink, an argument that can do harm there, and whether that is by design."""

_END_OF_OPTIONS = ("--", "--end-of-options")
_PYTHON = "sys.executable"
_NOT_IN_NAMES = lazy_pattern(r"\W")


def exposures(kind: SinkKind, data: Data, guards: Guards) -> Iterator[Exposure]:
    # What a library's object was built from is not the text of a statement.
    for taint in data.taints if data.refs and data.names else data.all_taints():
        # pandas and its kin read addresses as well as files.
        harm = "url" if kind == "path" and taint.before.startswith(("http://", "https://")) else kind
        if taint.parameter and not is_harmless(harm, taint, taint.proved(guards), data):
            yield harm, taint, is_by_design(harm, taint)


def words_of(command: Data) -> list[Data]:
    """A lone string is the name of a program."""
    if command.items is None:
        return [command]
    listed = as_sequence(command)
    return [*(listed.items or ()), *listed.rest]


def spelled(words: Sequence[Data]) -> tuple[str, ...]:
    """A command as the constants of the process that it starts, which so remembers what reads its input."""
    return tuple(_PYTHON if _PYTHON in word.names else word.texts[0] if word.texts else HOLE for word in words)


def command_of(process: Data) -> list[Data]:
    """The words that `spelled` has kept. A lone string is a command line."""
    kept = next((ref.constants for ref in process.refs if type(ref) is Foreign and ref.constants), ())
    texts = str(kept[0]).split() if len(kept) == 1 else map(str, kept)
    return [constant("python") if text == _PYTHON else text_data([text]) for text in texts]


def command_exposures(
    words: Sequence[Data], fed: Data | None, files: Files, models: Models, guards: Guards
) -> Iterator[Exposure]:
    """`fed` is the program's standard input."""
    if not words:
        return
    chosen = [it for it in words[0].all_taints() if not it.before and _is_free(it, it.proved(guards), is_first=True)]
    if chosen:
        # Whoever picks the program has no need of its options.
        taints = (taint for word in words for taint in word.all_taints())
        yield from (("argv", taint, True) for taint in taints if _is_free(taint, taint.proved(guards), is_first=True))
        return
    name = _program_name(words[0])
    # As `[os.environ["SHELL"], "-c", line]` is.
    is_unknown = (name == "*" or name not in models.programs) and not words[0].text
    is_shell = is_unknown and [it.text for it in words[1:-1]] == ["-c"]
    reader = _Reader("sh" if is_shell else name, models, guards)
    for position, word in enumerate(words[1:], 1):
        if word.text == "--" and reader.ends_in_command:
            yield from command_exposures(words[position + 1 :], fed, files, models, guards)
            return
        yield from reader.as_script(files.content_of(word))
        yield from reader.read(word)
    yield from reader.as_script(fed)


class _Reader:
    """Goes through the arguments as the program would."""

    def __init__(self, name: str, models: Models, guards: Guards) -> None:
        self._models = models
        self._known = models.programs
        self._guards = guards
        self._option = ""
        self._joined: SinkKind | None = None
        """The kind of code that all further words become a part of."""
        self._start(name)

    def _start(self, name: str) -> None:
        self._name = name
        self._program = self._known.get(name, self._known["*"])
        self._has_options = not self._program.inert
        self._operands = 0
        self._has_script = False

    @property
    def ends_in_command(self) -> bool:
        return self._program.ends_in_command

    def read(self, word: Data) -> Iterator[Exposure]:
        program, option, self._option = self._program, self._option, ""
        if self._joined:
            yield from exposures(self._joined, with_marks(word, marks.EMBEDDED), self._guards)
        elif kind := self._runs(option):
            yield from exposures(kind, word if word.texts else map_taints(word, _decoded), self._guards)
            self._joined = kind if program.joins or (program.runs_after and kind == "shell") else None
            # `powershell -Command -` reads its input.
            self._has_options, self._has_script = False, word.text != "-"
        else:
            text = word.texts[0] if len(word.texts) == 1 and not word.refs else ""
            is_value = self._takes_value(option) and not (text.startswith("-") or self._runs(text))
            if word.level == TAINTED:
                as_option = list(_as_option(word, is_value, self._guards)) if self._has_options else []
                as_operand = list(self._as_operand(word, option if is_value else "", text))
                is_run = any(kind not in ("path", "url") for kind, _, _ in as_operand)
                yield from as_operand if is_run else as_option or as_operand
            if not is_value:
                self._advance(word, text)

    def _as_operand(self, word: Data, option: str, text: str) -> Iterator[Exposure]:
        """What the program opens or runs. Its models name that as a call of `program.NAME`."""
        if text.startswith("-") or self._has_script:
            return
        selectors = {option} if option else {"*", self._operands}
        for sink in self._models.sinks_for(f"program.{_NOT_IN_NAMES.sub('_', self._name)}"):
            if not selectors.isdisjoint(sink.arguments):
                yield from exposures(sink.kind, word, self._guards)

    def as_script(self, code: Data | None) -> Iterator[Exposure]:
        """An interpreter runs the first file that it is given, or else its input."""
        if code and self._program.runs and not self._has_script:
            yield from exposures(next(iter(self._program.runs.values())), code, self._guards)

    def _runs(self, option: str) -> SinkKind | None:
        if self._program.runs_after and self._operands >= self._program.runs_after:
            return next(iter(self._program.runs.values()), "shell")
        return next((kind for pattern, kind in self._program.runs.items() if matches(pattern, option)), None)

    def _takes_value(self, option: str) -> bool:
        if self._program.takes_value:
            return option in self._program.takes_value or self._ends_in_value(option)
        if not option.startswith("-") or "=" in option or option in _END_OF_OPTIONS:
            return False
        # A single letter means something else to every program.
        common = [flag for flag in self._known["*"].flags if flag.startswith("--")]
        flags = [*self._program.flags, *common] if self._program.flags else self._known["*"].flags
        return not any(matches(flag, option) for flag in flags)

    def _ends_in_value(self, cluster: str) -> bool:
        """`-rne`. An earlier letter that takes a value would take the rest of the word."""
        if not (cluster.startswith("-") and cluster[1:].isalpha()):
            return False
        *earlier, last = (f"-{letter}" in self._program.takes_value for letter in cluster[1:])
        return last and not any(earlier)

    def _advance(self, word: Data, text: str) -> None:
        self._option = text
        if text in _END_OF_OPTIONS:
            self._has_options = False
        if text.startswith("-") or self._has_script or self._runs(text):
            return
        name = _program_name(word)
        other = self._known.get(name) if name != "*" else None
        if f"{self._name} {text}" in self._known:
            self._start(f"{self._name} {text}")
        elif other and (self._program.launches or other.runs):
            self._start(name)
        elif self._program.launches and self._program.runs:
            # An interpreter hands the rest to its script.
            self._start("*")
        else:
            self._operands += 1
            # The operand of a database client is a database.
            self._has_script = any(kind != "sql" for kind in self._program.runs.values())


def _decoded(taint: Taint) -> Taint:
    """Code that is nothing but Base64 is for the program to decode, as with `powershell -EncodedCommand`."""
    if not taint.is_free or taint.origin[-1] != "<b64encode>":
        return taint
    return taint._replace(marks=taint.marks & ~marks.SAFE_FOR_ALL)


def _as_option(word: Data, is_value: bool, guards: Guards) -> Iterator[Exposure]:
    for taint in word.all_taints():
        proved = taint.proved(guards)
        if not _is_free(taint, proved):
            continue
        if taint.marks & marks.WORDS:
            yield "argv", taint, not taint.marks & marks.EMBEDDED or is_by_design("shell", taint)
        elif (not is_value or taint.marks & marks.SPREAD) and not taint.before.strip("-"):
            yield "argv", taint, False


def _is_free(taint: Taint, proved: int, is_first: bool = False) -> bool:
    harmless = marks.SAFE_FOR["argv"] if is_first or taint.before else marks.SAFE_FOR["argv"] | marks.NO_DASH
    return bool(taint.parameter) and not proved & harmless


def _program_name(word: Data) -> str:
    if _PYTHON in word.names:
        return "python"
    return word.texts[0].replace("\\", "/").rpartition("/")[2].removesuffix(".exe") if word.texts else "*"
