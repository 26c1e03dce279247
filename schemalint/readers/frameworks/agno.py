"""Agno."""

from __future__ import annotations

from schemalint.model.profile import Profile
from schemalint.python.docstrings import Docstring
from schemalint.python.operators import iterate
from schemalint.python.schema.dialect import Dialect
from schemalint.python.signatures import callable_in
from schemalint.python.values import (
    UNKNOWN,
    Call,
    Site,
    Value,
    text_of,
)
from schemalint.readers.python.definition import Definition, given, is_on
from schemalint.readers.python.functions import (
    FunctionTool,
    Style,
    as_docstring_parser,
    decorator,
)
from schemalint.readers.python.group import Group
from schemalint.readers.python.registry import Registry


def _with_types(text: str) -> Docstring:
    parsed = as_docstring_parser(text)
    texts = parsed.parameters.items()
    return parsed._replace(
        parameters={name: f"({parsed.types[name]}) {each}" if name in parsed.types else each for name, each in texts}
    )


_STYLE = Style(
    "agno",
    Profile(
        validates="schema",
        error_classes=("agno.exceptions.RetryAgentRun",),
        has_error_flag=True,
        parameter_text="docstring",
        approval="requires_confirmation=True",
        publishes_null=False,
    ),
    Dialect(titles=False, inline=True, reads_field=False, null=False, defaults=False),
    _with_types,
    injected=frozenset(("agent", "team", "run_context", "images", "videos", "audios", "files")),
)


def install(registry: Registry) -> None:
    registry.teach("agno.tool", _tool)
    registry.teach("agno.Agent agno.Team", Toolkit)
    registry.teach_class("agno.Toolkit", Toolkit)


def _tool(registry: Registry, call: Call) -> Value:
    def apply(function: Value, call: Call) -> Value:
        tool = FunctionTool(
            registry, _STYLE._replace(dialect=_STYLE.dialect._replace(closed=True)), call.site, function
        )
        tool.needs_approval = is_on(given(call.keywords.get("requires_confirmation")))
        tool.set_annotations(call.keywords.get("annotations"))
        return tool.override(call.keywords.get("name"), call.keywords.get("description"))

    return decorator(call, apply)


class Toolkit(Group):
    """An agent or a toolkit: both take plain functions."""

    def __init__(self, registry: Registry, call: Call) -> None:
        super().__init__(registry, call)
        self.add_each(call.keywords.get("tools"), call.site)

    def convert(self, function: Value, site: Site) -> Definition | None:
        if not callable_in(function):
            return None
        tool = FunctionTool(self.registry, _STYLE, site, function)
        confirmed = iterate(self.options.get("requires_confirmation_tools", UNKNOWN))[0]
        tool.needs_approval = tool.name in map(text_of, confirmed)
        return tool

    def do_register(self, call: Call) -> None:
        function = call.argument(0, "function") or UNKNOWN
        self.add_any(function, call.site)
        if self.members and callable_in(function):
            self.members[-1].set_name(call.argument(1, "name"))
