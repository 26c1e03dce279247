"""How a program reads the list of arguments that it is started with."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

from schemalint.catalog.models import Program
from schemalint.flow import marks
from schemalint.flow.containers import as_sequence
from schemalint.flow.data import TAINTED, Data
from schemalint.flow.merging import with_marks
from schemalint.flow.safety import is_by_design, is_harmless
from schemalint.flow.taint import Guards, Taint
from schemalint.model.sinks import SinkKind

Exposure = tuple[SinkKind, Taint, bool]
"""A kind of sink, an argument that can do harm there, and whether that is by design."""

_END_OF_OPTIONS = ("--", "--end-of-options")


def exposures(kind: SinkKind, data: Data, guards: Guards) -> Iterator[Exposure]:
    # What a library's object was built from is not the text of a statement.
    for taint in data.taints if data.refs and data.names else data.all_taints():
        if taint.parameter and not is_harmless(kind, taint, taint.proved(guards), data):
            yield kind, taint, is_by_design(kind, taint)


def words_of(command: Data) -> list[Data]:
    """A lone string is the name of a program."""
    if command.items is None:
        return [command]
    listed = as_sequence(command)
    return [*(listed.items or ()), *listed.rest]


def command_exposures(words: Sequence[Data], programs: Mapping[str, Program], guards: Guards) -> Iterator[Exposure]:
    if not words:
        return
    chosen = [it for it in words[0].all_taints() if not it.before and _is_free(it, it.proved(guards), is_first=True)]
    if chosen:
        # Whoever picks the program has no need of its options.
        taints = (taint for word in words for taint in word.all_taints())
        yield from (("argv", taint, True) for taint in taints if _is_free(taint, taint.proved(guards), is_first=True))
        return
    program = programs.get(_program_name(words[0]), programs["*"])
    option, has_options, operands = "", not program.inert, 0
    for word in words[1:]:
        if option in program.runs:
            yield from exposures(program.runs[option], word, guards)
            return
        is_value = _takes_value(option, program, programs["*"])
        if program.runs_after and operands >= program.runs_after:
            is_whole = operands == program.runs_after
            yield from exposures("shell", word if is_whole else with_marks(word, marks.EMBEDDED), guards)
        elif word.level == TAINTED and has_options:
            yield from _as_option(word, is_value, guards)
        option = word.texts[0] if len(word.texts) == 1 and not word.refs and not is_value else ""
        operands += not is_value and not option.startswith("-")
        if option in _END_OF_OPTIONS:
            has_options = False
        elif option in programs and option != "*" and programs[option].runs:
            # `sudo`, `docker exec` and their like start another program.
            program, has_options = programs[option], True


def _as_option(word: Data, is_value: bool, guards: Guards) -> Iterator[Exposure]:
    for taint in word.all_taints():
        proved = taint.proved(guards)
        if not _is_free(taint, proved):
            continue
        if taint.marks & marks.WORDS:
            yield "argv", taint, not taint.marks & marks.EMBEDDED or is_by_design("shell", taint)
        elif not is_value and not taint.before.strip("-"):
            yield "argv", taint, False


def _is_free(taint: Taint, proved: int, is_first: bool = False) -> bool:
    harmless = marks.SAFE_FOR["argv"] if is_first or taint.before else marks.SAFE_FOR["argv"] | marks.NO_DASH
    return bool(taint.parameter) and not proved & harmless


def _takes_value(option: str, program: Program, default: Program) -> bool:
    if program.takes_value:
        return option in program.takes_value
    is_option = option.startswith("-") and "=" not in option and option not in _END_OF_OPTIONS
    return is_option and option not in program.flags and option not in default.flags


def _program_name(word: Data) -> str:
    if "sys.executable" in word.names:
        return "python"
    return word.texts[0].replace("\\", "/").rpartition("/")[2].removesuffix(".exe") if word.texts else "*"
