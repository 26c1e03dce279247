"""Limits on how large and how deep a schema, or a whole request, may be."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from schemalint.catalog.providers import Limit
from schemalint.checks.schema.compatibility.subject import Subject, Test
from schemalint.checks.schema.faults import Fault
from schemalint.checks.schema.subschemas import DEFINITIONS, Subschema
from schemalint.model.parameter import resolve_reference
from schemalint.model.span import Pointer

_LARGE_ENUM = 250


def _links(subject: Subject) -> dict[Pointer, list[Pointer]]:
    """For each schema, those that it contains or refers to."""
    links = {}
    for node in subject.nodes:
        links[node.pointer] = [child.pointer for child in node.children() if child.keyword not in DEFINITIONS]
        reference = node.schema.get("$ref")
        if isinstance(reference, str) and (target := resolve_reference(subject.tool.input_schema, reference)):
            links[node.pointer].append(("inputSchema", *target[0]))
    return links


def _recursion(subject: Subject, limit: Limit) -> Iterator[Fault]:
    from graphlib import CycleError, TopologicalSorter

    try:
        TopologicalSorter(_links(subject)).prepare()
    except CycleError as error:
        cycle = set(error.args[1])
        node = next(node for node in subject.nodes if node.pointer in cycle and "$ref" in node.schema)
        yield Fault(
            node, ("$ref",), "has a recursive schema", "spell out the few levels that you need, or use a flat list"
        )


def _depth(subject: Subject, limit: Limit) -> Iterator[Fault]:
    """Counts objects inside objects as they are written; providers allow recursion through `$ref`."""
    too_deep = (node for node in subject.nodes if node.properties and len(node.names) >= limit.maximum)
    if node := next(too_deep, None):
        yield Fault(node, (), f"nests objects more than {limit.maximum} levels deep", "flatten the schema")


def _large_enum(subject: Subject, limit: Limit) -> Iterator[Fault]:
    for node in subject.nodes:
        choices = node.entries("enum")
        if len(choices) > _LARGE_ENUM and sum(len(str(choice)) for choice in choices) > limit.maximum:
            problem = f"has an `enum` of over {_LARGE_ENUM} values and {limit.maximum:,} characters"
            yield Fault(node, ("enum",), problem, "take a string, and offer a tool that looks the values up")


def _total(noun: str, count: Callable[[Subschema], int]) -> Test:
    def test(subject: Subject, limit: Limit) -> Iterator[Fault]:
        if sum(map(count, subject.nodes)) > limit.maximum:
            help = "split the tool, or offer another that looks the values up"
            yield Fault(subject.nodes[0], (), f"has more than {limit.maximum:,} {noun}", help)

    return test


def _characters(node: Subschema) -> int:
    name = node.names[-1] if node.keyword in ("properties", *DEFINITIONS) else ""
    return sum(len(str(text)) for text in (name, node.schema.get("const", ""), *node.entries("enum")))


def _optional_properties(node: Subschema) -> int:
    return len(node.properties.keys() - set(node.required))


def _is_union(node: Subschema) -> bool:
    return "anyOf" in node.schema or len(node.types) > 1


TESTS: dict[str, Test] = {
    "recursion": _recursion,
    "depth": _depth,
    "large-enum": _large_enum,
    "property-count": _total("properties", lambda node: len(node.properties)),
    "enum-value-count": _total("enum values", lambda node: len(node.entries("enum"))),
    "character-count": _total("characters of names and values", _characters),
}

# What is counted over all the tools of a request, and how much each schema in a tool adds.
REQUEST_TOTALS: dict[str, tuple[str, Callable[[Subschema], int]]] = {
    "tool-count": ("tools", lambda node: node.is_root),
    "optional-count": ("optional parameters", _optional_properties),
    "union-count": ("parameters with a union type", _is_union),
}
