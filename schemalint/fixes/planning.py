"""From a fix's intents to the steps that change each file."""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterable, Iterator

from schemalint.documents import parse_document
from schemalint.fixes.python import annotations as signatures
from schemalint.fixes.python import calls, descriptions, errors, imports, shell, sql, urls
from schemalint.fixes.python.source import PythonFile
from schemalint.fixes.python.versions import Version, oldest_python
from schemalint.fixes.text import Import, Refusal, Rewrite, Splice, Step, TextFile, in_order
from schemalint.fixes.written import characters, enums, objects
from schemalint.fixes.written.values import Display, DocumentFile, DocumentValue, Written
from schemalint.model import intents
from schemalint.model.finding import Fix
from schemalint.model.span import InputError, Place
from schemalint.python.cells import parsable_text
from schemalint.sources import Sources, is_notebook

Plan = dict[str, list[Step]]
"""The steps for each file; empty where the fix cannot be made."""

ProjectFiles = Callable[[str], Iterable[str]]
"""Gives the Python files of the project to which a file belongs."""

_DECLARED = ("parameter", "field")


class Planner:
    """Parses each file at most once, however many fixes it has."""

    def __init__(self, sources: Sources, project_files: ProjectFiles | None = None) -> None:
        self.sources = sources
        self._project_files = project_files
        self._files: dict[str, TextFile] = {}
        self._oldest: dict[str, Version | None] = {}
        self._holding: dict[tuple[tuple[str, ...], str], list[str]] = {}

    def plan(self, fix: Fix) -> Plan:
        if not fix.is_divisible:
            return self._whole(fix.intents)
        return _joined(each for intent in fix.intents for each in self._whole([intent]).items())

    def _whole(self, wanted: Iterable[intents.Intent]) -> Plan:
        try:
            plan = _joined(each for intent in wanted for each in self._steps(intent))
            for path in filter(is_notebook, plan):
                self._try_in_notebook(path, plan[path])
        except (Refusal, InputError):
            return {}
        return plan

    def _try_in_notebook(self, path: str, steps: list[Step]) -> None:
        from schemalint.fixes import notebook

        # Only where a rewrite stands matters here, and its text would need LibCST.
        splices = self._splices(path, (Splice(*step[:2], " ") if isinstance(step, Rewrite) else step for step in steps))
        notebook.check_order(self.file(path), steps, splices, self.sources)
        list(notebook.in_json(self.file(path), splices, self.sources))

    def edits(self, path: str, steps: Iterable[Step]) -> tuple[TextFile, list[Splice]]:
        """The text that is on disk, and the changes to it."""
        file, splices = self.file(path), self._splices(path, steps)
        if not is_notebook(path):
            return file, splices
        from schemalint.fixes import notebook

        try:
            return TextFile(path, self.sources.file_text(path)), list(notebook.in_json(file, splices, self.sources))
        except Refusal:
            raise InputError(path, 1, "would change a magic, or more than one cell") from None

    def _splices(self, path: str, steps: Iterable[Step]) -> list[Splice]:
        file, steps = self.file(path), list(steps)
        needed = [step for step in steps if isinstance(step, Import)]
        splices = list(imports.add_imports(self._python(path), needed)) if needed else []
        splices += (_trimmed(file, step) for step in steps if isinstance(step, Rewrite))
        splices += (step for step in steps if isinstance(step, Splice) and (step.text or step.start < step.end))
        return in_order(splices)

    def file(self, path: str) -> TextFile:
        """Raises `InputError` unless the file parses."""
        if path not in self._files:
            text = parsable_text(path, self.sources)
            is_python = self.sources.is_python(path)
            self._files[path] = PythonFile(path, text, self) if is_python else DocumentFile(parse_document(path, text))
        return self._files[path]

    def _python(self, path: str) -> PythonFile:
        file = self.file(path)
        if not isinstance(file, PythonFile):
            raise Refusal
        return file

    def search(self, home: PythonFile, word: str) -> Iterator[PythonFile]:
        paths = tuple(self._project_files(home.path)) if self._project_files else ()
        if (paths, word) not in self._holding:
            self._holding[paths, word] = [path for path in paths if word.encode() in self.sources.code(path)]
        return (self._python(path) for path in self._holding[paths, word] if path != home.path)

    def oldest_python(self, home: PythonFile) -> Version | None:
        if home.path not in self._oldest:
            self._oldest[home.path] = oldest_python(home.path, self.sources)
        return self._oldest[home.path]

    def _written(self, place: Place) -> Written:
        file = self.file(place.span.path)
        if place.kind == "document" and isinstance(file, DocumentFile):
            return DocumentValue(file, place.pointer)
        if place.kind == "literal" and isinstance(file, PythonFile):
            return Display(file, file.find(place.span, ast.expr))
        raise Refusal

    def _steps(self, intent: intents.Intent) -> Iterator[tuple[str, Iterable[Step]]]:
        match intent:
            case intents.BindSql(call):
                yield call.path, sql.bind_sql(self._python(call.path), intent)
            case intents.AvoidShell(call):
                yield call.path, shell.avoid_shell(self._python(call.path), intent)
            case intents.UseSafeCall(call):
                yield call.path, calls.use_safe_call(self._python(call.path), intent)
            case intents.AddKeyword(at):
                yield at.path, calls.add_keyword(self._python(at.path), intent)
            case intents.AwaitSleep(at):
                yield at.path, calls.await_sleep(self._python(at.path), intent)
            case intents.EncodeSegment(at):
                yield at.path, urls.encode_segment(self._python(at.path), intent)
            case intents.RaiseError(returns, error_class):
                located = [(self._python(at.path), at) for at in returns]
                yield from errors.raise_errors(located, error_class)
            case intents.FlagError(returns, flag):
                yield from ((at.path, errors.flag_error(self._python(at.path), at, flag)) for at in returns)
            case intents.DescribeParameters():
                yield from self._descriptions(intent)
            case _ if intent.place.kind in _DECLARED:
                yield intent.place.span.path, self._declaration_steps(intent, intent.place)
            case _:
                yield intent.place.span.path, self._written_steps(intent, self._written(intent.place))

    def _declaration_steps(self, intent: intents.Intent, place: Place) -> Iterable[Step]:
        file = self._python(place.span.path)
        declaration = signatures.declaration_at(file, place)
        match intent:
            case intents.AddEnum(_, values):
                return signatures.add_literal(file, declaration, values)
            case intents.AddType(_, json_type):
                return signatures.add_type(file, declaration, json_type)
            case intents.MakeOptional():
                return signatures.make_optional(file, declaration)
        raise Refusal

    def _written_steps(self, intent: intents.Intent, target: Written) -> Iterable[Step]:
        match intent:
            case intents.AddEnum(_, values):
                return enums.add_enum(target, values)
            case intents.AddType(_, json_type):
                return objects.edit_object(target, {"type": json_type})
            case intents.EditObject(_, assign, remove, rename):
                return objects.edit_object(target, dict(assign), remove, rename)
            case intents.RemoveCharacters(_, invisible):
                return characters.remove_characters(target, invisible)
        raise Refusal

    def _descriptions(self, intent: intents.DescribeParameters) -> Iterator[tuple[str, Iterable[Step]]]:
        declared: dict[str, list[tuple[signatures.Declaration, str]]] = {}
        for place, text in intent.texts:
            path = place.span.path
            if place.kind in _DECLARED:
                declared.setdefault(path, []).append((signatures.declaration_at(self._python(path), place), text))
            else:
                yield path, objects.edit_object(self._written(place), {"description": " ".join(text.split())})
        for path, texts in declared.items():
            yield path, descriptions.describe(self._python(path), texts, intent.style)


def _joined(steps_by_path: Iterable[tuple[str, Iterable[Step]]]) -> Plan:
    plan: dict[str, dict[Step, None]] = {}
    for path, steps in steps_by_path:
        plan.setdefault(path, {}).update(dict.fromkeys(steps))
    return {path: list(steps) for path, steps in plan.items() if steps}


def _trimmed(file: TextFile, rewrite: Rewrite) -> Splice:
    """The rewrite's result, less the start and the end that it leaves as they were."""
    from schemalint.fixes.python.rewriting import rewritten

    old = file.text[rewrite.start : rewrite.end]
    new = rewritten(old, rewrite.change, file.newline)
    head = _common_length(old, new)
    tail = _common_length(old[head:][::-1], new[head:][::-1])
    return Splice(rewrite.start + head, rewrite.end - tail, new[head : len(new) - tail])


def _common_length(first: str, second: str) -> int:
    differences = (index for index, pair in enumerate(zip(first, second, strict=False)) if pair[0] != pair[1])
    return next(differences, min(len(first), len(second)))
