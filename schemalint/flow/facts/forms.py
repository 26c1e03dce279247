"""The format or unit in which the code reads an argument."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from schemalint.flow.facts.arguments import json_arguments
from schemalint.flow.facts.survey import enclosing, span_of, whole_parameter
from schemalint.flow.summaries.events import Called, Summary
from schemalint.flow.syntax import kept_on_node, nodes_in
from schemalint.model.handler import Form

_IN_SECONDS = ("time.sleep", "asyncio.sleep", "anyio.sleep")
_LIST_SEPARATORS = (",", ", ", ";", "|")


def forms(summary: Summary) -> Iterator[Form]:
    for call in summary.events_of(Called):
        if call.method in ("strptime", "sleep", "timedelta"):
            yield from _of_call(call)
        elif call.method == "loads" and (name := whole_parameter(call.first)) and name in json_arguments(summary):
            yield Form(name, "syntax", "JSON", span_of(call))
    given = {name: data for name, data in summary.parameters.items() if data.taints}
    for variable, separator, node, is_list in _splits(summary.site.node) if given else ():
        if variable in given and (name := whole_parameter(given[variable])):
            yield Form(name, "list" if is_list else "parts", separator, summary.site.module.span(node))


def _of_call(call: Called) -> Iterator[Form]:
    if call.names[0] == "datetime.timedelta":
        for unit, data in call.arguments.keywords.items():
            if name := whole_parameter(data):
                yield Form(name, "unit", unit, span_of(call))
    elif name := whole_parameter(call.first):
        layout = call.arguments.get(1)
        if call.names[0] in _IN_SECONDS:
            yield Form(name, "unit", "seconds", span_of(call))
        # A loop tries several layouts.
        elif layout and layout.text and not any(isinstance(block.node, ast.For) for block in enclosing(call)):
            yield Form(name, "layout", layout.text, span_of(call))


@kept_on_node
def _splits(function: ast.AST) -> list[tuple[str, str, ast.AST, bool]]:
    """Of a variable into a list, or into a fixed number of parts. Other cuts mostly tidy a value."""
    found: list[tuple[str, str, ast.AST]] = []
    unpacked, indexed, tested = set[ast.AST](), set[ast.AST](), set[tuple[str, object]]()
    for node in nodes_in(function):
        match node:
            case ast.Call(ast.Attribute(ast.Name(name), "split"), [ast.Constant(str(separator)), *_]):
                found.append((name, separator, node))
            case ast.Assign([ast.Tuple()], value):
                unpacked.add(value)
            case ast.Subscript(value):
                indexed.add(value)
            case ast.If(ast.Compare(ast.Constant(part), [ast.In()], [ast.Name(name)])):
                tested.add((name, part))
    return [
        (name, separator, node, node not in unpacked)
        for name, separator, node in found
        if (name, separator) not in tested
        and (node in unpacked or (separator in _LIST_SEPARATORS and node not in indexed))
    ]
