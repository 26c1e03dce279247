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


# Programs that take `--` for the end of their options, each with its short options that take a value.
_VALUE_OPTIONS = {
    **dict.fromkeys(("cat", "wc", "rm", "rmdir", "md5sum", "sha1sum", "sha256sum", "realpath"), ""),
    **dict.fromkeys(("cp", "mv", "ln"), "St"),
    **dict.fromkeys(("head", "tail"), "cns"),
    **dict.fromkeys(("grep", "egrep", "zgrep"), "ABCDdefm"),
    "ls": "ITw",
    "du": "BXdt",
    "df": "Btx",
    "mkdir": "m",
    "touch": "drt",
    "stat": "cf",
    "sort": "STkot",
    "file": "FPefm",
    "gzip": "S",
    "tar": "CFHIKLNTVXbfg",
    "ping": "FIMQSTWceilmpstw",
    "host": "NRWcmpt",
}


class Word(NamedTuple):
    start: int
    indices: list[int]
    """The characters of the line that make up its value, so without quotes and backslashes."""
    text: str
    is_redirected: bool


class CommandLine:
    def __init__(self, line: str) -> None:
        self.commands: list[list[Word]] = [[]]
        self.needs_shell = False
        self.quoted: dict[int, tuple[int, int]] = {}
        """For each hole inside quotes, where they open and close."""
        self._line = line
        self._word: Word | None = None
        self._follows_redirect = False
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
            self._follows_redirect |= kind == "redirect"
            if kind == "separator":
                self.commands.append([])
            return
        indices = range(*token.span(kind))
        word = self._word or Word(token.start(), [], "", self._follows_redirect)
        self._word = word._replace(indices=[*word.indices, *indices], text=word.text + token[kind])
        self._follows_redirect = False
        special = {"plain": _EXPANDS, "double": "$\\", "escaped": "\n"}.get(kind, "")
        self.needs_shell |= any(character in special for character in token[kind])
        if kind in ("single", "double"):
            self.quoted |= {index: (token.start(), token.end() - 1) for index in indices if self._line[index] == HOLE}

    def _end_word(self) -> None:
        if self._word is not None:
            self.commands[-1].append(self._word)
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


def first_operand(command: list[Word]) -> Word | None:
    """The word before which `--` keeps a value from being read as an option, if that is sure to change nothing else."""
    words = [word for word in command if not word.is_redirected]
    takes_value = _VALUE_OPTIONS.get(words[0].text.rpartition("/")[2]) if words else None
    if takes_value is None:
        return None
    # `tar xf NAME` has options without a dash.
    if words[0].text == "tar" and not any(word.text.startswith("-") for word in words[1:2]):
        return None
    for index, word in enumerate(words[1:], 1):
        before = words[index - 1].text
        is_long_option = before.startswith("--")
        if before == "--" or (is_long_option and "=" not in before and not word.text.startswith("-")):
            return None
        is_value = before.startswith("-") and not is_long_option and before[-1] in takes_value
        # BSD programs read no option after the first operand, and would take a later `--` for a file.
        if not (is_value or word.text.startswith("-")):
            starts = {operand.text[:1] for operand in words[index:]}
            return word if HOLE in starts and "-" not in starts else None
    return None
