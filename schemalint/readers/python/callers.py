"""Who calls the functions that register tools, going by names in the text."""

from __future__ import annotations

from collections.abc import Iterator

from schemalint.python.values import Class, Function
from schemalint.readers.python.outline import FunctionNode, functions_around
from schemalint.readers.python.registry import Registry
from schemalint.readers.python.signs import lines_naming

MAX_LEVELS = 4
MAX_CALLERS = 200
MAX_NAMESAKES = 2


def with_callers(registry: Registry, contents: dict[str, bytes], functions: list[FunctionNode]) -> list[FunctionNode]:
    """These functions and those that lead to them. Callers come first: they know the arguments."""
    interpreter = registry.interpreter
    # A tool's own code runs after start-up.
    handlers = {tool.signature.function.node for tool in registry.definitions if tool.signature}
    ordered = dict.fromkeys(functions)
    level = functions
    for _ in range(MAX_LEVELS):
        known = (function for node in level if node not in handlers and (function := interpreter.functions.get(node)))
        callers = [
            node
            for path, lines, names in _uses(contents, [function for function in known if _needs_a_caller(function)])
            for node in functions_around(interpreter.module(path).tree, lines, names)
            if node not in ordered and node not in handlers
        ]
        if len(callers) > MAX_CALLERS:
            break
        ordered = dict.fromkeys([*callers, *ordered])
        level = [node for node in callers if node not in interpreter.budget.started]
    return list(ordered)


def _needs_a_caller(function: Function) -> bool:
    given = function.node.args
    return bool(given.posonlyargs or given.args or given.kwonlyargs or given.vararg or given.kwarg)


def _uses(contents: dict[str, bytes], functions: list[Function]) -> Iterator[tuple[str, list[int], set[str]]]:
    homes: dict[bytes, set[bytes]] = {}
    for function in functions:
        homes.setdefault(_called_as(function), set()).update(_home_names(function))
    holders = {name: [path for path, text in contents.items() if name in text] for name in homes}
    own_files = {function.scope.module.path for function in functions}
    names_by_file: dict[str, list[bytes]] = {}
    for name, paths in holders.items():
        # A name such as `run` means this function only in a file that also names its class or module.
        is_common = name.isalpha() and name.islower() and len(paths) > MAX_NAMESAKES
        for path in paths:
            if not is_common or path in own_files or any(home in contents[path] for home in homes[name]):
                names_by_file.setdefault(path, []).append(name)
    for path in sorted(names_by_file):
        if lines := lines_naming(contents[path], names_by_file[path]):
            yield path, lines, {name.decode() for name in names_by_file[path]}


def _called_as(function: Function) -> bytes:
    name = getattr(function.node, "name", "")
    is_constructor = name in ("__init__", "__post_init__", "model_post_init")
    return (function.owner.node.name if function.owner and is_constructor else name).encode()


def _home_names(function: Function) -> list[bytes]:
    if function.owner is None:
        return [function.scope.module.name.rpartition(".")[2].encode()]
    family = (*function.owner.mro, *function.owner.subclasses)
    return [cls.node.name.encode() for cls in family if isinstance(cls, Class)]
