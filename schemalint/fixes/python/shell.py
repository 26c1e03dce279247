"""Turns a shell command into an argument list, or quotes the values in it where it needs the shell."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator

from schemalint.fixes.python.calls import redirect
from schemalint.fixes.python.imports import reference
from schemalint.fixes.python.shell_text import CommandLine, Word
from schemalint.fixes.python.source import PythonFile, keyword, last_name
from schemalint.fixes.python.templates import Hole, Template, Wrap
from schemalint.fixes.python.variables import Variables
from schemalint.fixes.text import Refusal, Step, insert
from schemalint.model.intents import AvoidShell

# A value with such a name holds several words, and would stop working as one.
_SEVERAL_WORDS = re.compile(r"(?:^|_)(?:args|arguments|argv|flags|opts|options|params|cmd|command|extra)$")


def avoid_shell(file: PythonFile, intent: AvoidShell) -> Iterator[Step]:
    call = file.find(intent.call, ast.Call)
    variables = Variables(file, file.function_of(call))
    argument = next(
        iter([*call.args, *(given.value for given in call.keywords if given.arg in ("args", "cmd", "command"))]), None
    )
    if argument is None:
        raise Refusal
    is_variable = isinstance(argument, ast.Name)
    pieces = [value for _, value in variables.assignments(argument)] if isinstance(argument, ast.Name) else [argument]
    templates = [Template(file, piece) for piece in pieces]
    line = CommandLine("".join(template.text for template in templates))
    _require_plain_values(templates, line, variables)
    is_shared = isinstance(argument, ast.Name) and bool(variables.other_uses(argument))
    has_settings = any(variables.is_fixed(hole.node) for hole in templates[0].holes.values())
    if not (line.needs_shell or is_shared or has_settings or len(templates) > 1):
        words = ", ".join(_argument(templates[0], word, variables) for word in line.commands[0])
        if steps := list(_without_shell(file, call, intent.callee, argument)):
            is_spread = intent.callee.startswith("asyncio.") and not is_variable
            return iter([templates[0].replaced(words if is_spread else f"[{words}]"), *steps])
    return _quoted(file, templates, line, variables)


def _holes(templates: list[Template]) -> Iterator[tuple[Template, int, int]]:
    """Each hole's template, its index there, and its index in the whole line."""
    start = 0
    for template in templates:
        yield from ((template, index, start + index) for index in template.holes)
        start += len(template.text)


def _require_plain_values(templates: list[Template], line: CommandLine, variables: Variables) -> None:
    for template, index, overall in _holes(templates):
        hole = template.holes[index]
        if variables.is_fixed(hole.node) or _shell_quoted(hole):
            continue
        is_one_word = overall in line.quoted or not (
            variables.is_built(hole.node) or _SEVERAL_WORDS.search(hole.source.rstrip("'])").rpartition("'")[2])
        )
        if hole.conversion in ("r", "a") or variables.is_escaped(hole.node) or not is_one_word:
            raise Refusal
        if line.runs_as_code(overall):
            raise Refusal


def _shell_quoted(hole: Hole) -> ast.expr | None:
    """The `x` of `shlex.quote(x)`."""
    match hole.node:
        case ast.Call(ast.Attribute(ast.Name("shlex"), "quote"), [value]):
            return value
    return None


def _argument(template: Template, word: Word, variables: Variables) -> str:
    parts = [template.part(index) for index in word.indices]
    parts = [Hole(inner, "+") if isinstance(part, Hole) and (inner := _shell_quoted(part)) else part for part in parts]
    code = template.expression(parts)
    return (
        f"str({code})" if len(parts) == 1 and isinstance(parts[0], Hole) and not _is_text(parts[0], variables) else code
    )


def _is_text(hole: Hole, variables: Variables) -> bool:
    return hole.conversion == "+" or variables.is_text(hole.node)


def _without_shell(file: PythonFile, call: ast.Call, callee: str, command: ast.expr) -> Iterator[Step]:
    """What makes the call take a list; nothing where it has no twin that does the same."""
    shell, outer = keyword(call, "shell"), file.parent(call)
    if keyword(call, "executable"):
        return
    if callee.startswith("subprocess.") and shell and isinstance(shell.value, ast.Constant):
        brackets, arguments = file.arguments(call)
        yield from brackets.remove([arguments.index(shell)])
    elif callee.startswith("asyncio.") and callee.endswith(".create_subprocess_shell") and call.args == [command]:
        yield from redirect(file, call, "asyncio.create_subprocess_exec")
        if isinstance(command, ast.Name):
            yield insert(file.extent(command)[0], "*")
    elif callee == "os.system" and call.args and _only_tests_success(outer):
        yield from redirect(file, call, "subprocess.call")
    elif callee == "os.popen" and call.args == [command] and last_name(outer) == "read":
        reading = file.parent(outer)
        if isinstance(reading, ast.Call) and not reading.args:
            pipe, imports = reference(file, "subprocess.PIPE")
            yield from (*redirect(file, call, "subprocess.run"), *imports)
            yield from file.arguments(call)[0].append([f"stdout={pipe}", "text=True"])
            yield file.replace(reading, ".stdout")._replace(start=file.extent(call)[1])


def _only_tests_success(use: ast.AST) -> bool:
    """`os.system` gives a wait status and `subprocess.call` an exit code; they agree only on zero."""
    match use:
        case ast.Expr() | ast.Compare(ops=[ast.Eq() | ast.NotEq()], comparators=[ast.Constant(0)]):
            return True
    return False


def _quoted(file: PythonFile, templates: list[Template], line: CommandLine, variables: Variables) -> Iterator[Step]:
    quote, imports = reference(file, "shlex.quote")
    edits: dict[Template, dict[int, str | Wrap]] = {template: {} for template in templates}
    for template, index, overall in _holes(templates):
        hole = template.holes[index]
        if variables.is_fixed(hole.node) or _shell_quoted(hole):
            continue
        wrap = Wrap(f"{quote}({{}})" if _is_text(hole, variables) else f"{quote}(str({{}}))")
        if overall in line.quoted:
            opening, closing = (at - overall + index for at in line.quoted[overall])
            if (
                opening < 0
                or closing >= len(template.text)
                or re.search(r"\b[fF]?[rR][fF]?['\"]", file.source(template.node))
            ):
                raise Refusal
            # Inside quotes, those that `shlex.quote` adds would be taken literally.
            if closing - opening == 2:
                edits[template] |= {opening: "", closing: ""}
            else:
                wrap = wrap._replace(quote=template.text[opening])
        edits[template][index] = wrap
    if not any(edits.values()):
        raise Refusal
    yield from imports
    for template in templates:
        yield from template.edited(edits[template])
