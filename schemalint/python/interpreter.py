"""The abstract interpreter: it follows a project's start-up code without running any of it."""

from __future__ import annotations

import ast
import builtins
import io
import os
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property

from schemalint.model.span import InputError, Problem
from schemalint.python import attributes, calls, imports, library, operators, statements
from schemalint.python.branches import Exit, UndoLog
from schemalint.python.budget import MODULE_STEPS, Budget, OutOfSteps
from schemalint.python.call_graph import CallGraph
from schemalint.python.cells import parsable_text
from schemalint.python.changes import CHANGING_METHODS, Changes
from schemalint.python.expressions import EVALUATORS
from schemalint.python.finder import Finder, Unwalked
from schemalint.python.hints import classes, resolve
from schemalint.python.modules import Module, Trees, parse
from schemalint.python.scope import Scope
from schemalint.python.summaries import Summaries
from schemalint.python.values import (
    UNKNOWN,
    Call,
    Class,
    Const,
    Deferred,
    Dict,
    External,
    Function,
    Instance,
    Seq,
    Site,
    Value,
    key_of,
    one_of,
    options,
    text_of,
)
from schemalint.sources import Sources

Meaning = Callable[[Call], Value]
# IPython adds one in a notebook.
_BUILTINS = frozenset((*dir(builtins), "get_ipython"))
_SIZED = frozenset((Const, Seq, Dict))
_READS = frozenset((ast.Constant, ast.Attribute))


class Interpreter:
    def __init__(
        self,
        root: str,
        files: Iterable[str],
        sources: Sources,
        unwalked: Unwalked,
        trees: Trees | None = None,
        library_files: Collection[str] = (),
    ) -> None:
        self.root = root
        self.files = sorted((*files, *library_files))
        self.sources = sources
        self.finder = Finder(root, self.files, library_files, sources, unwalked)
        self.problems: list[Problem] = []
        self.modules: dict[str, Module] = {}
        self.functions: dict[ast.AST, Function] = {}
        """The latest function that each definition made."""
        self.frames: dict[ast.AST, Scope] = {}
        """The names of each function's latest call."""
        self.unfollowed: dict[ast.expr, Module] = {}
        """Decorators whose result is not known."""
        self.summaries = Summaries(self)
        self.classes: list[Class] = []
        self.scripts: list[tuple[list[ast.stmt], Scope]] = []
        """The blocks under `if __name__ == "__main__"`, which importing does not run."""
        self.meanings: dict[str, Meaning] = {}
        """What a call from outside the project does, by `External.api_name`. Readers fill it."""
        self.fallbacks: dict[str, Callable[[Value, Site], Value | None]] = {}
        """What an attribute of this name stands for when its object is not known."""
        self.intercept: Callable[[Value, Call], Value | None] | None = None
        """Sees every call first, and may stand in for it."""
        self.on_library: Callable[[str], None] = lambda package: None
        self.on_module: Callable[[Module], None] = lambda module: None
        """Sees each module before its top level runs."""
        self.on_dict: Callable[[Dict], None] = lambda made: None
        self.on_text: Callable[[Value, Module], None] = lambda value, module: None
        """Sees what is encoded as JSON."""
        self.on_external_call: Callable[[External, Call], None] = lambda callee, call: None
        self.defers_imports = False
        """The project's own modules are then read only when a name leads there, and not for their effects."""
        self.touched: set[str] = set()
        self.undo_log = UndoLog()
        self.budget = Budget()
        self.changes = Changes()
        self._trees = {} if trees is None else trees
        self._file_sets: dict[frozenset[str], frozenset[str]] = {}
        self._importing = 0
        self._typical: dict[Class, Value] = {}

    @cached_property
    def call_graph(self) -> CallGraph:
        return CallGraph(self)

    def note_tool(self, is_new: bool) -> None:
        """Code that has just made a new tool is worth following further."""
        self.budget.note_tool(is_new)
        if is_new:
            self.summaries.note_tool()

    # Modules

    def module(self, path: str) -> Module:
        """The module, with its top level run once. A file that cannot be read is a problem, and empty."""
        if path not in self.modules:
            is_folder = path not in self.finder.files and (os.path.isdir(path) or not path.endswith(".py"))
            if not is_folder and self.finder.is_package(parent := _parent_folder(path)):
                self.module(self.finder.package(parent))
            if path not in self.modules:
                module = self.modules[path] = self._load(path, is_folder)
                self.on_module(module)
                self.run_block(module.tree.body, module.scope)
        return self.modules[path]

    def _load(self, path: str, is_folder: bool) -> Module:
        text, tree = "", ast.Module([], [])
        try:
            if not is_folder:
                text = io.StringIO(parsable_text(path, self.sources), newline=None).read()
                if self._trees.get(path, (None,))[0] != text:
                    self._trees[path] = (text, parse(path, text))
                tree = self._trees[path][1]
        except InputError as error:
            self.problems.append(error.problem)
        folder = path if is_folder else os.path.dirname(path) if path.endswith("__init__.py") else None
        module = Module(path, self.finder.dotted_name(path), text, tree, folder)
        package = module.name if folder else module.name.rpartition(".")[0]
        module.scope.names.update(__name__=Const(module.name), __package__=Const(package), __file__=Const(path))
        module.scope.names["__doc__"] = attributes.docstring(tree, module)
        if folder:
            module.scope.names["__path__"] = Seq(list, [Const(folder)])
        return module

    def run_block(self, block: list[ast.stmt], scope: Scope) -> None:
        """Run top-level statements, apart from whatever evaluation led here."""
        outer = self.touched, self.undo_log.originals
        self.undo_log.originals = None
        self._importing += 1
        try:
            with self.budget.afresh():
                for statement in block:
                    self._run_statement(statement, scope)
        finally:
            self.touched, self.undo_log.originals = outer
            self._importing -= 1

    def _run_statement(self, statement: ast.stmt, scope: Scope) -> None:
        self.touched = set()
        self.budget.renew()
        try:
            self.execute([statement], scope)
        except OutOfSteps:
            message = f"passes the limit of {MODULE_STEPS:,} evaluation steps for one statement"
            self.problems.append(Problem(scope.module.path, statement.lineno, message))

    def imported(self, node: ast.Import | ast.ImportFrom, alias: ast.alias, scope: Scope) -> Value:
        return imports.imported(self, node, alias, scope)

    def public_names(self, external_module: str) -> list[str]:
        """The names that matter to us among those that `from external_module import *` binds."""
        package = external_module.partition(".")[0]
        modelled = [name.split(".")[1] for name in self.meanings if name.startswith(f"{package}.")]
        return [*modelled, *library.public_names(external_module)]

    @contextmanager
    def tracking(self) -> Iterator[set[str]]:
        """Collects the files that the evaluation inside depends on."""
        outer, self.touched = self.touched, set()
        inner = self.touched
        try:
            yield inner
        finally:
            self.touched = outer
            outer |= inner

    def files_touched(self) -> frozenset[str]:
        return self.interned(self.touched)

    def interned(self, paths: Iterable[str]) -> frozenset[str]:
        """In a large project, thousands of names and summaries depend on the same hundreds of files."""
        files = frozenset(paths)
        return self._file_sets.setdefault(files, files)

    # Names

    def lookup(self, name: str, scope: Scope) -> Value:
        holder = scope if name in scope.names else scope.holder(name)
        if holder is None:
            return External(f"builtins.{name}") if name in _BUILTINS else UNKNOWN
        value = holder.names[name]
        if type(value) is Deferred:
            value = value.force()
        if holder.parent is None:
            module = holder.module
            self.touched.add(module.path)
            if name in module.origins:
                self.touched |= module.origins[name]
            may_have_changed = name in module.reassigned and not self._importing and name not in scope.outer_names
            if may_have_changed and (isinstance(value, Const) or (isinstance(value, Instance) and value.is_member)):
                return one_of([value, UNKNOWN])
        return value

    def bind(self, name: str, value: Value, scope: Scope) -> None:
        scope = scope.outer_names.get(name, scope)
        self.undo_log.write(scope.names, name, value, scope.serial)
        if scope.parent is None and self.touched:
            scope.module.origins[name] = self.files_touched()

    # Evaluation

    def evaluate(self, node: ast.expr, scope: Scope) -> Value:
        budget = self.budget
        budget.steps += 1
        if budget.steps > budget.deadline and (budget.stack or self._importing):
            raise OutOfSteps
        if type(node) is ast.Name:
            return self.lookup(node.id, scope)
        evaluator = EVALUATORS.get(type(node))
        value = evaluator(self, node, scope) if evaluator else UNKNOWN
        return budget.admit(value) if type(value) in _SIZED and type(node) not in _READS else value

    def execute(self, block: list[ast.stmt], scope: Scope) -> Exit:
        return statements.execute(self, block, scope)

    def attribute(self, value: Value, name: str) -> Value:
        return value if value is UNKNOWN else attributes.find_attribute(self, value, name) or UNKNOWN

    def call(self, callee: Value, call: Call) -> Value:
        return (self.intercept and self.intercept(callee, call)) or calls.call_value(self, callee, call)

    def iterate(self, value: Value) -> tuple[list[Value], bool]:
        if isinstance(value, Instance):
            site = Site(value.cls.scope.module, value.cls.node)
            value = attributes.call_method(self, value, "__iter__", [], site)
        items, complete = operators.iterate(value)
        self.budget.steps += len(items)
        return items, complete

    def put(self, target: Dict, key: Value, value: Value) -> None:
        self.undo_log.write_entry(target, key_of(key), (key, value))
        target.complete &= operators.is_known(key)

    def remove(self, target: Dict, key: Value) -> None:
        if operators.is_known(key):
            self.undo_log.write_entry(target, key_of(key), None)
        else:
            target.uncertain.update(name for name, it in target.entries.items() if operators.equal(it[0], key) is None)

    def update(self, target: Dict, source: Value) -> None:
        entries, complete = operators.entries_of(source)
        target.complete &= complete
        uncertain = operators.uncertain_keys(source) - (target.entries.keys() - target.uncertain)
        self.budget.steps += len(entries)
        for key, value in entries:
            self.put(target, key, value)
        target.uncertain |= uncertain

    def initialise_base(self, instance: Instance, call: Call) -> Value:
        return calls.initialise_base(self, instance, call)

    # Types

    def annotation(self, node: ast.expr, scope: Scope) -> Value:
        return resolve(self, self.evaluate(node, scope), scope)

    def instance_of(self, annotation: Value) -> Value:
        """An object that stands for any of this type, made from unknown arguments."""
        return one_of(self._typical_instance(kind) for option in options(annotation) for kind in classes(self, option))

    def _typical_instance(self, kind: Value) -> Value:
        if isinstance(kind, External):
            if kind.name.startswith(("builtins.", "typing.", "collections.")):
                return UNKNOWN
            return External(f"{kind.name}()", kind)
        if not isinstance(kind, Class) or kind.members:
            return UNKNOWN
        if kind not in self._typical:
            # A constructor may take an object of its own class.
            self._typical[kind] = Instance(kind)
            unseen = Call([], {}, Site(kind.scope.module, kind.node), complete=False)
            outer, self.undo_log.originals = self.undo_log.originals, None
            try:
                self._typical[kind] = self.call(kind, unseen)
            finally:
                self.undo_log.originals = outer
        return self._typical[kind]

    # What lies outside the project

    def call_external(self, callee: External, call: Call) -> Value:
        if known := library.function_named(callee):
            result = known(self, call)
        else:
            meaning = self.meanings.get(callee.api_name.removesuffix("[]"))
            result = meaning(call) if meaning else None
        if result is None:
            method = callee.name.rpartition(".")[2]
            # An empty default only makes room for a change.
            if method in CHANGING_METHODS and not (method == "setdefault" and _is_empty(call.argument(1))):
                self.changes.note(callee, text_of(call.argument(0)))
            self.on_external_call(callee, call)
        return result or callee.derive("()", call.arguments, call.keywords, call.site)

    def external_attribute(self, value: External, name: str) -> Value:
        if name in value.keywords and value.name.endswith("()") and value.parent and operators.is_named(value.parent):
            # Records, such as a namespace or a protocol's message, keep their keywords as attributes.
            return value.keywords[name]
        return library.attribute_of(value, name) or value.derive(f".{name}")

    def subscript_external(self, container: External, index: Value, site: Site) -> Value:
        if container.name == "sys.modules":
            return self.call(External("importlib.import_module"), Call([index], {}, site))
        return operators.subscript(container, index)

    def method_of(self, value: Value, name: str) -> Value | None:
        return library.method_of(self, value, name)

    def class_method(self, cls: Class, name: str) -> Value | None:
        return library.class_method(self, cls, name)

    def namespace(self, owner: Value) -> Value:
        return library.namespace(self, owner)


def _is_empty(value: Value | None) -> bool:
    return value is not None and operators.truth(value) is False


def _parent_folder(path: str) -> str:
    """The folder of the package that importing this file imports first."""
    folder, name = os.path.split(path)
    return os.path.dirname(folder) if name == "__init__.py" else folder
