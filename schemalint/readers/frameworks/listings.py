"""The project's own code between an MCP server's tools and the list that it sends."""

from __future__ import annotations

from collections.abc import Callable

from schemalint.python.operators import iterate
from schemalint.python.values import UNKNOWN, Call, Const, Instance, Native, Partial, Seq, Value, options
from schemalint.readers.frameworks.rewriting import Rewrite, Rewriting, in_doubt
from schemalint.readers.python.definition import Definition
from schemalint.readers.python.group import Group


def by_transform(transform: Instance, is_certain: bool) -> Rewrite:
    return _listing(transform, "list_tools", lambda tools: [tools], is_certain)


def by_middleware(middleware: Instance, is_certain: bool) -> Rewrite:
    return _listing(middleware, "on_list_tools", lambda tools: [UNKNOWN, Native(lambda call: tools)], is_certain)


def by_subclass(server: Group, instance: Instance) -> Rewrite:
    def arguments(tools: Value) -> list[Value]:
        # This is what `super().list_tools()` finds.
        server.assign("list_tools", Native(lambda call: tools))
        return []

    return _listing(instance, "list_tools", arguments, is_certain=True)


def show_through_subclass(server: Group, instance: Instance) -> None:
    """For a server that has no rewrites of its own."""
    view = Rewriting(server.registry, Call([], server.options, server.site, complete=False), Const(server.name))
    view.mount(server, "")
    view.rewrites.append(by_subclass(server, instance))


def _listing(owner: Instance, method: str, arguments: Callable[[Value], list[Value]], is_certain: bool) -> Rewrite:
    """The method is shown one tool at a time. One that it hides stays, since other tools might change its mind."""

    def rewrite(tool: Definition) -> Definition:
        registry = tool.registry
        interpreter, start = registry.interpreter, len(registry.definitions)
        outcomes = [] if is_certain else [tool.twin()]
        lister = Partial(interpreter.attribute(owner, method), arguments(Seq(list, [tool])), {})
        items, complete = iterate(registry.call_handler(lister, tool.site))
        listed = [option for item in items for option in options(item)]
        tools = [option for option in listed if isinstance(option, Definition)]
        versions = [each for each in tools if each.site is tool.site or each.name == tool.name]
        added = [each for each in tools if each not in versions]
        # The copies that it made are views of this tool, but a tool that it adds stands on its own.
        registry.definitions[start:] = [each for each in registry.definitions[start:] if each in added and versions]
        outcomes += [each for each in versions if each.site is tool.site]
        shown = outcomes[0] if outcomes else tool
        shown.dependencies |= interpreter.touched
        if not complete or len(tools) < len(listed) or (added and not versions):
            return in_doubt(shown)
        for other in (*outcomes, *versions):
            shown.uncertain |= other.uncertain | shown.differences(other)
        return shown

    return rewrite
