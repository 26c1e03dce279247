"""Code that is evidently offered to a model and was not read, which must not pass for a project without tools."""

from __future__ import annotations

import ast
import re
from collections.abc import Collection, Iterator
from typing import TYPE_CHECKING, Any

from schemalint.model.tool import Gap, Tool
from schemalint.python.index import FunctionNode
from schemalint.python.interpreter import Interpreter
from schemalint.python.modules import Module
from schemalint.python.scope import Scope
from schemalint.python.signatures import signature_of, written_function
from schemalint.python.values import UNKNOWN, Class, External, Function, Instance, Site, Value, options, text_of
from schemalint.readers.frameworks import modules_for
from schemalint.readers.python.classes import RUNNING_METHODS
from schemalint.readers.python.definition import Definition

if TYPE_CHECKING:
    from schemalint.readers.python.registry import Registry

_OFFERS_A_TOOL = re.compile(
    r"(?:^|\.)(?:(?:(?:mcp|function|register|agent|ai|llm|as)_)?tool|(?:ai|llm|openai|kernel)_function|ai_callable"
    r"|register_for_llm)$|(?:agent|assistant|llm|controller|tools)\.(?:action|function|skill|ability)$"
)
_MARK_THE_METHOD = "put a decorator of your own on the method that runs, and name it in `tool-decorators`"
_LIST_OVERRIDES = ("_list_tools", "_mcp_list_tools", "_list_tools_mcp", "_handle_list_tools")


class Known:
    """The functions that some tool is made of, or is named after."""

    def __init__(self, registry: Registry) -> None:
        code = (each.entry.function if each.entry else UNKNOWN for each in registry.definitions)
        self._nodes = {function.node for each in code for it in options(each) if (function := written_function(it))}
        self._nodes.update(each.signature.function.node for each in registry.definitions if each.signature)
        names = [each.name for each in registry.definitions]
        names += [text_of(written.get("name")) for written in registry.literals.candidates]
        self._names = "\n".join(_plain(name) for name in names if name)

    def has(self, node: ast.AST) -> bool:
        if node in self._nodes or not isinstance(node, FunctionNode):
            return node in self._nodes
        calls = [each for each in node.decorator_list if isinstance(each, ast.Call)]
        given = [it for call in calls for it in (*call.args[:1], *(k.value for k in call.keywords if k.arg == "name"))]
        names = [node.name, *(it.value for it in given if isinstance(it, ast.Constant) and isinstance(it.value, str))]
        # A registry may put a prefix before a name, or take `handle_` or `_tool` off it.
        stems = (_plain(re.sub(r"^_*(?:handle|tool|do)_|_(?:tool|handler)$", "", name)) for name in names)
        return any(f"{stem}\n" in f"{self._names}\n" for stem in stems if stem)


def _plain(name: str) -> str:
    return re.sub(r"[\W_]", "", name).lower()


def callee_of(interpreter: Interpreter, node: ast.expr, scope: Scope) -> Value:
    """What a call or a decorator names, if finding that out calls nothing."""
    written = _written(node)
    is_plain = all(isinstance(part, ast.Name | ast.Attribute | ast.Load) for part in ast.walk(written))
    return interpreter.evaluate(written, scope) if is_plain else UNKNOWN


def _written(node: ast.expr) -> ast.expr:
    return node.func if isinstance(node, ast.Call) else node


def _setting(name: str) -> str:
    return f'name it in the settings: tool-decorators = ["{name}"]'


def find_gaps(registry: Registry) -> Iterator[Gap]:
    noted: set[ast.AST] = set()
    yield from _of_decorators(registry, noted)
    yield from _of_classes(registry)
    yield from _of_calls(registry, noted)


def _of_decorators(registry: Registry, noted: set[ast.AST]) -> Iterator[Gap]:
    interpreter, known = registry.interpreter, None
    defined: list[Function | Class] = [*interpreter.functions.values(), *interpreter.classes]
    for each in defined:
        scope = each.scope if isinstance(each, Function) else each.scope.module.scope
        if scope.module.path not in registry.contents:
            continue
        for node in getattr(each.node, "decorator_list", ()):
            if not (reason := _why_unread(interpreter, node, scope, isinstance(each, Function))):
                continue
            known = known or Known(registry)
            if each.node not in noted and not known.has(each.node):
                noted.add(each.node)
                name = ast.unparse(_written(node))
                yield Gap(scope.module.span(node), f"`@{name}` {reason}", _setting(name))


def _why_unread(interpreter: Interpreter, decorator: ast.expr, scope: Scope, is_on_function: bool) -> str | None:
    """If the decorator is one that offers a tool."""
    is_named = bool(_OFFERS_A_TOOL.search(ast.unparse(_written(decorator))))
    callee = callee_of(interpreter, decorator, scope)
    if own := written_function(callee) if not isinstance(callee, External) else None:
        is_evident = is_on_function and (is_named or _registers(own))
        return "is the project's own, and could not be followed to a server or a request" if is_evident else None
    if not is_named or decorator not in interpreter.unfollowed:
        return None
    if isinstance(callee, External):
        return _why_library_is_unread(callee)
    return "could not be traced to a framework or a server"


def _registers(decorator: Function) -> bool:
    """By its code: a docstring or a comment may show it in use beside `@mcp.tool()`."""
    node = decorator.node
    if not any("tool" in line for line in decorator.scope.module.lines[node.lineno : node.end_lineno]):
        return False
    callees = (each.func for each in ast.walk(node) if isinstance(each, ast.Call))
    return any(getattr(callee, "attr", "") in ("tool", "add_tool") for callee in callees)


def _why_library_is_unread(callee: External) -> str:
    return "is not read" if modules_for(callee.name.partition(".")[0]) else "belongs to no known framework"


def _of_calls(registry: Registry, noted: set[ast.AST]) -> Iterator[Gap]:
    """A function that is read in another way, or has been noted, needs no further note."""
    read = noted | {
        tool.signature.function.node for tool in registry.definitions if tool.signature and tool.kind == "tool"
    }
    for callee, site, functions in registry.foreign_calls:
        signatures = filter(None, (signature_of(registry.interpreter, function) for function in functions))
        if any(signature.function.node not in read for signature in signatures):
            name = callee.name.replace("()", "")
            yield Gap(site.module.span(site.node), f"`{name}` {_why_library_is_unread(callee)}", _setting(name))


def _of_classes(registry: Registry) -> Iterator[Gap]:
    for cls in registry.interpreter.classes:
        base = cls.external_base
        if base is None or cls.subclasses:
            continue
        name = base.name.removesuffix("[]")
        span = cls.scope.module.name_span(cls.node)
        if name.endswith(("FastMCP", "MCPServer")):
            for method in filter(cls.find, _LIST_OVERRIDES):
                yield Gap(span, f"`{method}` may change the list, and the tools are checked as they are declared")
        elif "Tool" in name.rpartition(".")[2] and base.api_name not in registry.tool_classes:
            is_read = any(isinstance(each.base, Definition) and each.base.entry for each in cls.instances)
            if not is_read and _works_as_tool(cls, name) and not _has_declared_method(registry, cls):
                # What a library's ready-made tool does is not the project's to mend.
                remedy = "" if _only_wraps_base(cls) or _is_proxy(cls) else _MARK_THE_METHOD
                yield Gap(span, f"subclasses of `{name}` are not read", remedy)


def _is_proxy(cls: Class) -> bool:
    """Whether it stands for another server's tools: it has no name of its own, and passes calls on."""
    calls = (node.func for node in ast.walk(cls.node) if isinstance(node, ast.Call))
    return not text_of(cls.find("name")) and any(getattr(callee, "attr", "") == "call_tool" for callee in calls)


def _only_wraps_base(cls: Class) -> bool:
    """Whether its running methods hand whatever they are given to the base class, as one that adds logging does."""
    methods = [method.node for name in RUNNING_METHODS if isinstance(method := cls.find(name), Function)]
    return bool(methods) and all(map(_hands_on_unseen, methods))


def _hands_on_unseen(method: ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda) -> bool:
    nodes, base = list(ast.walk(method)), f"super().{getattr(method, 'name', '')}"
    calls = [node for node in nodes if isinstance(node, ast.Call) and ast.unparse(node.func) == base]
    harmless = {it for call in calls for it in (*call.args, *(keyword.value for keyword in call.keywords))}
    harmless.update(node.test for node in nodes if isinstance(node, ast.If))
    named = {it.arg for it in (*method.args.args[1:], *method.args.kwonlyargs)}
    return bool(calls) and all(node in harmless for node in nodes if isinstance(node, ast.Name) and node.id in named)


def unread_tool_classes(registry: Registry, tools: Collection[Tool]) -> Iterator[Gap]:
    """The named classes of an in-house framework from which none of these tools was made."""
    package_of = registry.interpreter.finder.dotted_name
    for cls in registry.interpreter.classes:
        bases = [base.node.name for base in cls.mro[1:] if isinstance(base, Class)]
        name = next(filter(None, (text_of(cls.scope.names.get(key)) for key in ("name", "NAME", "tool_name"))), None)
        if cls.subclasses or not name or not any(base.endswith("Tool") for base in bases):
            continue
        module = cls.scope.module
        package = module.name.partition(".")[0]
        is_read = _has_declared_method(registry, cls) or any(
            (tool.span.path == module.path and _spans(cls.node, tool.span.line))
            or (name == tool.name and module.path in tool.dependencies)
            or (name in tool.name and package_of(tool.span.path).partition(".")[0] == package)
            for tool in tools
        )
        if not is_read and any(isinstance(cls.find(method), Function) for method in RUNNING_METHODS):
            reason = "its class is the project's own, and could not be followed to a server or a request"
            yield Gap(module.name_span(cls.node), reason, _MARK_THE_METHOD)


def _has_declared_method(registry: Registry, cls: Class) -> bool:
    return any(isinstance(member, Function) and registry.declares(member) for member in cls.scope.names.values())


def _works_as_tool(cls: Class, base: str) -> bool:
    """Drawing programs have a `...Tool` too, and a class without methods is a message about a tool."""
    if base.endswith("Tool"):
        return any(isinstance(cls.find(name), Function) for name in RUNNING_METHODS)
    is_of_unknown_library = not modules_for(base.partition(".")[0])
    has_method = any(isinstance(member, Function) for member in cls.scope.names.values())
    return cls.node.name.endswith("Tool") and is_of_unknown_library and has_method


def of_registration(interpreter: Interpreter, site: Site, reason: str) -> Gap:
    """What is looked up by name among the project's own functions is no other server's."""
    span = site.module.span(site.node)
    running = next((node for node in reversed(interpreter.frames) if _holds(interpreter, node, site)), None)
    scope = interpreter.frames[running] if running else site.module.scope
    around = running or next((node for node in site.module.tree.body if _spans(node, span.line)), site.node)
    for node in ast.walk(around):
        if isinstance(node, ast.Call) and _picks_own_code(interpreter, node, scope):
            reason = "its function is picked from the project's code by a name that is only known at run time"
            return Gap(
                span, reason, "list the functions in the code, or mark them and name the mark in `tool-decorators`"
            )
    return Gap(span, reason)


def _holds(interpreter: Interpreter, function: ast.AST, site: Site) -> bool:
    is_in_file = interpreter.frames[function].module is site.module
    return is_in_file and function is not site.node and _spans(function, getattr(site.node, "lineno", 0))


def _spans(node: Any, line: int) -> bool:
    return bool(node.lineno <= line <= node.end_lineno)


def _picks_own_code(interpreter: Interpreter, call: ast.Call, scope: Scope) -> bool:
    match call:
        case ast.Call(ast.Name("getattr"), [ast.Name() | ast.Attribute() as owner, name, *_]):
            holder = callee_of(interpreter, owner, scope)
            return not isinstance(name, ast.Constant) and any(map(_has_functions, options(holder)))
    return getattr(call.func, "id", "") == "globals"


def _has_functions(value: Value) -> bool:
    holder = value.cls if isinstance(value, Instance) else value
    members = holder.scope.names.items() if isinstance(holder, Module | Class) else ()
    return any(isinstance(member, Function) and not name.startswith("__") for name, member in members)
