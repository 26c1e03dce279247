"""Tools of a framework that no reader knows, which must not pass for a project without tools."""

from __future__ import annotations

import ast
from collections.abc import Container, Iterator
from typing import TYPE_CHECKING

from schemalint.model.span import Label
from schemalint.python.modules import Module
from schemalint.python.signatures import signature_of
from schemalint.python.values import Class, External, Function
from schemalint.readers.frameworks import modules_for
from schemalint.readers.python.classes import RUNNING_METHODS
from schemalint.readers.python.definition import Definition

if TYPE_CHECKING:
    from schemalint.readers.python.registry import Registry


def _unknown(written: str) -> str:
    return f"`{written}` belongs to no known framework; name it in `tool-decorators`"


def of_decorators(registry: Registry, decorators: dict[ast.expr, Module]) -> Iterator[Label]:
    headers = {(span.path, span.line) for tool in registry.definitions for span in tool.headers}
    for node, module in decorators.items():
        if (module.path, node.lineno) not in headers:
            written = node.func if isinstance(node, ast.Call) else node
            yield Label(module.span(node), _unknown(f"@{ast.unparse(written)}"))


def of_calls(registry: Registry, decorators: Container[ast.expr]) -> Iterator[Label]:
    """A function that is read in another way, or has one of these decorators, needs no further note."""
    read = {tool.signature.function.node for tool in registry.definitions if tool.signature}
    for callee, site, functions in registry.foreign_calls:
        signatures = filter(None, (signature_of(registry.interpreter, function) for function in functions))
        unread = (signature.function.node for signature in signatures if signature.function.node not in read)
        if any(all(each not in decorators for each in getattr(node, "decorator_list", ())) for node in unread):
            yield Label(site.module.span(site.node), _unknown(callee.name.replace("()", "")))


def of_classes(classes: list[tuple[Class, External]]) -> Iterator[Label]:
    """Each class comes with its base from a library."""
    for cls, base in classes:
        is_read = any(isinstance(each.base, Definition) and each.base.entry for each in cls.instances)
        name = base.name.removesuffix("[]")
        if not is_read and _works_as_tool(cls, name):
            yield Label(cls.scope.module.name_span(cls.node), f"subclasses of `{name}` are not read")


def _works_as_tool(cls: Class, base: str) -> bool:
    """Drawing programs have a `...Tool` too, and a class without methods is a message about a tool."""
    if base.endswith("Tool"):
        return any(isinstance(cls.find(name), Function) for name in RUNNING_METHODS)
    is_of_unknown_library = not modules_for(base.partition(".")[0])
    has_method = any(isinstance(member, Function) for member in cls.scope.names.values())
    return cls.node.name.endswith("Tool") and is_of_unknown_library and has_method
