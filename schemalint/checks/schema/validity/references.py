"""References that lead nowhere."""

from __future__ import annotations

from collections.abc import Iterator

from schemalint.checks.schema.faults import Change, Fault, Repair
from schemalint.checks.schema.subschemas import DEFINITIONS, Subschema
from schemalint.model.parameter import resolve_reference
from schemalint.model.tool import Tool

_UNRESOLVABLE = 'clients that compile it fail with "can\'t resolve reference" and may lose every tool beside it'


def reference_faults(nodes: list[Subschema], tool: Tool) -> Iterator[Fault]:
    referring = [node for node in nodes if isinstance(node.schema.get("$ref"), str)]
    # An inner $id gives the references below it another base.
    if not referring or any("$id" in node.schema for node in nodes[1:]):
        return
    root = nodes[0]
    anchors = {f"#{node.schema[key]}" for node in nodes for key in ("$anchor", "$dynamicAnchor") if key in node.schema}
    definitions: dict[str, list[Subschema]] = {}
    for node in nodes:
        if node.keyword in DEFINITIONS:
            definitions.setdefault(node.names[-1], []).append(node)
    for node in referring:
        reference = node.schema["$ref"].removeprefix(str(root.schema.get("$id", ""))) or "#"
        if not reference.startswith("#"):
            effect = "neither clients nor providers fetch it, so the model never sees that part"
            help = "copy the schema into `$defs`, and refer to it there"
            yield Fault(node, ("$ref",), "refers to the outside schema {terms}", help, effect, "warning", (reference,))
            continue
        is_defined = reference in anchors or resolve_reference(root.schema, reference)
        if not is_defined and tool.is_resolved(*root.pointer, *reference.split("/")[1:]):
            yield _dangling(node, reference, definitions.get(reference.rpartition("/")[2], []))
    yield from _loops(referring, root)


def _dangling(node: Subschema, reference: str, namesakes: list[Subschema]) -> Fault:
    help, repair = "define it under `$defs` at the root of this schema, or write it in place", None
    if len(namesakes) == 1:
        keys = (str(key).replace("~", "~0").replace("/", "~1") for key in namesakes[0].pointer[1:])
        meant = "/".join(("#", *keys))
        help = f"refer to `{meant}`"
        repair = Repair("Correct the reference", "unsafe", (Change(node.pointer, (("$ref", meant),)),))
    return Fault(node, ("$ref",), "refers to the undefined {terms}", help, _UNRESOLVABLE, "error", (reference,), repair)


def _loops(referring: list[Subschema], root: Subschema) -> Iterator[Fault]:
    """Recursion through a property is fine. A chain of bare references that returns to itself is not."""
    by_pointer = {node.pointer: node for node in referring}
    first_met_from: dict[object, int] = {}
    for start, first in enumerate(referring):
        node: Subschema | None = first
        while node and node.pointer not in first_met_from:
            first_met_from[node.pointer] = start
            target = resolve_reference(root.schema, node.schema["$ref"])
            node = by_pointer.get((*root.pointer, *target[0])) if target else None
        if node and first_met_from[node.pointer] == start:
            problem, help = "has references that only lead to each other", "let one of them state a type"
            yield Fault(node, ("$ref",), problem, help, "a validator never comes to an end")
