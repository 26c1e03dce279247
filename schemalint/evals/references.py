"""Holds cases against the tools, so that no request is paid for a case that cannot pass."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from difflib import get_close_matches
from typing import Any

from schemalint.checks.schema.faults import show
from schemalint.checks.schema.subschemas import COMBINATORS
from schemalint.checks.schema.validity.instances import Judge, fits_type
from schemalint.checks.text import listing
from schemalint.evals.arguments import Forms, item_schema, member_schema, takes_any_key
from schemalint.evals.cases import Mistake, Suite
from schemalint.evals.model import Case, Step
from schemalint.evals.toolset import CAPTURE_ADVICE, Toolset, describe_side
from schemalint.model.parameter import forms_of
from schemalint.model.span import Pointer


def mistakes_in_suite(suite: Suite, toolset: Toolset) -> Iterator[Mistake]:
    root = suite.cases[0].pointer[:1]
    for index, name in enumerate(suite.tools or ()):
        yield from _missing_tool(name, (*root, "tools", index), toolset)
    for name in suite.formerly:
        yield from _missing_tool(name, (*root, "formerly", name), toolset)
    for case in suite.cases:
        for index, name in enumerate(case.forbid):
            yield from _missing_tool(name, (*case.pointer, "forbid", index), toolset)
        yield from mistakes_in_case(case, toolset)


def mistakes_in_case(case: Case, toolset: Toolset) -> Iterator[Mistake]:
    for step in (*(case.expect or ()), *case.allow, *case.after):
        yield from _missing_tool(step.tool, (*step.pointer, "tool"), toolset)
        # A wrong argument may be just why an earlier call failed.
        if (tool := toolset.tools.get(step.tool)) and not step.failed:
            yield from _misfits(step.arguments, tool.input_schema, tool.input_schema, (*step.pointer, "arguments"), "")


def under_former_names(case: Case, formerly: Mapping[str, str]) -> Case:
    def renamed(steps: tuple[Step, ...]) -> tuple[Step, ...]:
        return tuple(step._replace(tool=formerly.get(step.tool, step.tool)) for step in steps)

    return case._replace(
        expect=case.expect and renamed(case.expect),
        allow=renamed(case.allow),
        after=renamed(case.after),
        forbid=tuple(formerly.get(name, name) for name in case.forbid),
    )


def _missing_tool(name: str, at: Pointer, toolset: Toolset) -> Iterator[Mistake]:
    if parts := toolset.withheld.get(name):
        yield at, f"`{name}` cannot be sent: only the running server knows its {parts}. {CAPTURE_ADVICE}"
    elif name not in toolset.tools:
        yield at, f"no tool `{name}` is offered from {describe_side(toolset.label)}{_hint(name, list(toolset.tools))}"


def _misfits(wanted: Any, schema: Any, root: dict[str, Any], at: Pointer, name: str) -> Iterator[Mistake]:
    forms = forms_of(root, schema)
    if name and isinstance(wanted, dict) and "one_of" in wanted:
        for index, choice in enumerate(wanted["one_of"]):
            yield from _misfits(choice, schema, root, (*at, "one_of", index), name)
    elif name and isinstance(wanted, dict) and "exactly" in wanted:
        yield from _misfits(wanted["exactly"], schema, root, (*at, "exactly"), name)
    elif name and isinstance(wanted, dict) and "loosely" in wanted:
        if not _admits_type_of("", forms):
            yield at, f"`{name}` can never be text"
    elif name and isinstance(wanted, (dict, list)) and not _admits_type_of(wanted, forms):
        yield at, f"`{name}` can never be {show(wanted)}; a choice is written `{{one_of: [...]}}`"
    elif isinstance(wanted, dict):
        for key, inner in wanted.items():
            path = f"{name}/{key}" if name else key
            if (member := member_schema(forms, key)) is not None:
                yield from _misfits(inner, member, root, (*at, key), path)
            elif not takes_any_key(forms):
                known = [other for form in forms for other in form.get("properties") or ()]
                yield (*at, key), f"the tool has no parameter `{path}`{_hint(key, known)}"
    elif isinstance(wanted, list):
        for index, item in enumerate(wanted):
            yield from _misfits(item, item_schema(forms), root, (*at, index), name)
    elif wanted is not None and (objection := Judge(root).objection(wanted, schema)):
        yield at, f"`{name}` can never be {show(wanted)}, since {objection}"


def _admits_type_of(value: Any, forms: Forms) -> bool:
    branches = [form for form in forms if form.keys().isdisjoint(("$ref", *COMBINATORS))]
    return not branches or any(fits_type(value, branch) for branch in branches)


def _hint(name: str, known: list[str]) -> str:
    if nearest := get_close_matches(name, known, n=1):
        return f"; did you mean `{nearest[0]}`?"
    return f"; choose from {listing(known, 'or')}" if known else ""
