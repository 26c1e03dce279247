"""Semantic Kernel."""

from __future__ import annotations

from typing import Any

from schemalint.model.profile import Profile
from schemalint.python.entry import Entry
from schemalint.python.operators import iterate
from schemalint.python.schema.dialect import Dialect
from schemalint.python.values import (
    UNKNOWN,
    Call,
    Class,
    Const,
    Function,
    Instance,
    Partial,
    Site,
    Value,
)
from schemalint.readers.python.definition import Definition, given
from schemalint.readers.python.functions import (
    FunctionTool,
    Style,
    decorator,
)
from schemalint.readers.python.group import Group, prefix_from
from schemalint.readers.python.registry import Registry

_STYLE = Style(
    "semantic-kernel",
    Profile(validates="types", exceptions="text", parameter_text="annotated", publishes_null=False),
    Dialect(
        titles=False, inline=True, annotated_text=True, reads_field=False, null=False, defaults=False, literal="object"
    ),
    injected=frozenset(("include_in_function_choices=False",)),
)
_MARK = "__kernel_function__"


def install(registry: Registry) -> None:
    registry.teach("semantic_kernel.kernel_function", _kernel_function)
    registry.teach("semantic_kernel.Kernel semantic_kernel.ChatCompletionAgent", Kernel)


def _kernel_function(registry: Registry, call: Call) -> Value:
    def apply(function: Value, call: Call) -> Value:
        tool = FunctionTool(registry, _STYLE, call.site, function)
        tool.override(call.keywords.get("name"), call.keywords.get("description"))
        for parameter in tool.schema.get("properties", {}).values():
            _require_all_fields(parameter)
        if isinstance(function, Function | Partial):
            function.attributes[_MARK] = tool
        return function

    return decorator(call, apply, "func")


def _require_all_fields(schema: Any) -> None:
    """A model's fields are required whether or not they have defaults."""
    if isinstance(schema, dict):
        if fields := schema.get("properties"):
            schema["required"] = list(fields)
        for inner in (schema.get("items"), *(fields or {}).values()):
            _require_all_fields(inner)


class Kernel(Group):
    def __init__(self, registry: Registry, call: Call) -> None:
        super().__init__(registry, call)
        for plugin in iterate(call.keywords.get("plugins", UNKNOWN))[0]:
            self.do_add_plugin(Call([plugin], {}, call.site))

    def do_add_plugin(self, call: Call) -> None:
        plugin = call.argument(0, "plugin")
        if isinstance(plugin, Instance):
            names = [name for base in plugin.cls.mro if isinstance(base, Class) for name in base.scope.names]
            methods = [method for name in dict.fromkeys(names) if isinstance(method := plugin.cls.find(name), Function)]
            bound: list[Value] = [Partial(method, [plugin], {}, is_method=True) for method in methods]
            self._add_marked(bound, given(call.argument(1, "plugin_name")) or Const(plugin.cls.node.name), call.site)

    def do_add_function(self, call: Call) -> None:
        self._add_marked([call.argument(1, "function") or UNKNOWN], call.argument(0, "plugin_name"), call.site)

    def _add_marked(self, functions: list[Value], plugin_name: Value | None, site: Site) -> None:
        plugin = Group(self.registry, Call([], {}, site))
        for function in functions:
            tool = self.registry.interpreter.attribute(function, _MARK)
            if isinstance(tool, Definition):
                tool.entry = Entry(function, "keywords")
                plugin.add(tool)
        self.mount(plugin, prefix_from(plugin_name, "-"))
