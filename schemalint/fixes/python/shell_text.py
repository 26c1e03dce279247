"""Reads a command line as a POSIX shell does, far enough to split it or quote parts of it."""

from __future__ import annotations

import re
from typing import NamedTuple

from schemalint.fixes.python.templates import HOLE
from schemalint.fixes.text import Refusal

_TOKEN = re.compile(
    r"""(?P<space>[ \t]+) | (?P<redirect>\d?(?:>>|>&|<&|[<>])|&>) | (?P<separator>[|&;()\n]+)
    | '(?P<single>[^']*)' | "(?P<double>(?:[^"\\]|\\.)*)" | \\(?P<escaped>.) | (?P<plain>[^'"\\])""",
    re.VERBOSE | re.DOTALL,
)
_EXPANDS = "*?[]~${}#!"
_SHELL_WORDS = {
    *("cd", "export", "source", ".", ":", "set", "unset", "ulimit", "umask", "exit", "exec", "command", "type"),
    *("time", "if", "for", "while", "until", "case", "alias", "wait", "trap", "read"),
}
# These hand an argument to another interpreter, where quoting for this shell protects nothing.
_INTERPRETERS = re.compile(r"(?:ba|z|da|k|s)?sh|eval|su|watch|g?awk|sed|osascript|powershell|pwsh|cmd|start|dir")
_CODE_OPTIONS = re.compile(r"(?:python[\d.]*|node|perl|ruby|php|psql|mysql)")


class Word(NamedTuple):
    indices: list[int]
    """The characters of the line that make up its value, so without quotes and backslashes."""
    text: str


class CommandLine:
    def __init__(self, line: str) -> None:
        self.commands: list[list[Word]] = [[]]
        self.needs_shell = False
        self.quoted: dict[int, tuple[int, int]] = {}
        """For each hole inside quotes, where they open and close."""
        self._line = line
        self._word: list[int] | None = None
        # Substitutions and here-documents have quoting rules of their own.
        if re.search(rf"`|\$[({{'{HOLE}]|<<|\\{HOLE}|(?:^|\s)#", line):
            raise Refusal
        position = 0
        while position < len(line):
            token = _TOKEN.match(line, position)
            if token is None:
                raise Refusal
            self._take(token)
            position = token.end()
        self._end_word()
        program = self.commands[0][0].text if self.commands[0] else ":"
        self.needs_shell |= program in _SHELL_WORDS or "=" in program

    def _take(self, token: re.Match[str]) -> None:
        kind = token.lastgroup or ""
        if kind in ("space", "redirect", "separator"):
            self._end_word()
            self.needs_shell |= kind != "space"
            self.commands += [[]] * (kind == "separator")
            return
        indices = range(*token.span(kind))
        self._word = [*(self._word or ()), *indices]
        special = {"plain": _EXPANDS, "double": "$\\", "escaped": "\n"}.get(kind, "")
        self.needs_shell |= any(character in special for character in token[kind])
        if kind in ("single", "double"):
            self.quoted |= {index: (token.start(), token.end() - 1) for index in indices if self._line[index] == HOLE}

    def _end_word(self) -> None:
        if self._word is not None:
            self.commands[-1].append(Word(self._word, "".join(self._line[index] for index in self._word)))
        self._word = None

    def runs_as_code(self, hole: int) -> bool:
        """Whether the value there names the program, or is read as code by it."""
        for words in self.commands:
            for position, word in enumerate(words):
                if hole in word.indices:
                    names = [before.text.rpartition("/")[2] for before in words[:position]]
                    names = [name for name in names if "=" not in name and name not in ("sudo", "env", "exec", "time")]
                    if not names:
                        return "=" not in word.text.partition(HOLE)[0]
                    is_inline_code = names[-1] in ("-c", "-e") and any(map(_CODE_OPTIONS.fullmatch, names))
                    return is_inline_code or any(map(_INTERPRETERS.fullmatch, names))
        return False
