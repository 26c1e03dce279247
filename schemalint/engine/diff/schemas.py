"""Walks two schemas side by side, through their objects, arrays and unions."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import zip_longest
from typing import Any

from schemalint.engine.diff.constraints import (
    enum_changes,
    limit_changes,
    limits_on_enums,
    show,
    transition,
    type_changes,
)
from schemalint.engine.diff.forms import (
    ANY,
    FOLLOWED,
    LOWER_BOUNDS,
    UPPER_BOUNDS,
    Form,
    admits,
    forms_of,
    other_keys_of,
    positions_of,
    properties_of,
    required_of,
)
from schemalint.model.surface import Change

# A caller relies on what a result holds, so a result breaks by the opposite changes to an argument.
_BREAKS_RESULTS = frozenset({"parameter-removed", "parameter-optional", "type-widened", "type-changed", "form-added"})


def input_changes(old: dict[str, Any], new: dict[str, Any]) -> list[Change]:
    # Arguments are an object whether or not the schema says so.
    return _Comparison({"type": "object", **old}, {"type": "object", **new}, "parameter", "the arguments").run()


def output_changes(old: dict[str, Any], new: dict[str, Any]) -> list[Change]:
    return [
        change._replace(
            kind=f"output-{change.kind.replace('parameter', 'field')}", breaking=change.kind in _BREAKS_RESULTS
        )
        for change in _Comparison(old, new, "result field", "the result").run()
    ]


def rewording(old: Any, new: Any, subject: str) -> Iterator[Change]:
    """A change of description, unless only its white space differs."""
    before, after = (text if isinstance(text, str) and text.strip() else None for text in (old, new))
    if (before or "").split() != (after or "").split():
        verb = "added" if before is None else "removed" if after is None else "reworded"
        yield Change("description-changed", f"{subject} was {verb}", old=before, new=after)


class _Comparison:
    def __init__(self, old_root: dict[str, Any], new_root: dict[str, Any], noun: str, whole: str) -> None:
        self.old_root = old_root
        self.new_root = new_root
        self.noun = noun
        self.whole = whole
        self.entered: set[tuple[object, object]] = set()

    def run(self) -> list[Change]:
        # The branches of a union repeat what they share.
        changes = {change.message: change for change in self._schemas(self.old_root, self.new_root, "")}
        return list(changes.values())

    def _subject(self, path: str) -> str:
        return f"{self.noun} `{path}`" if path else self.whole

    def _schemas(self, old_schema: Any, new_schema: Any, path: str) -> Iterator[Change]:
        old, new = forms_of(old_schema, self.old_root), forms_of(new_schema, self.new_root)
        for change in self._forms(old, new, path):
            yield change._replace(parameter=change.parameter or path)

    def _forms(self, old: list[Form], new: list[Form], path: str) -> Iterator[Change]:
        subject = self._subject(path)
        yield from type_changes(old, new, subject)
        for name in dict.fromkeys(form["type"] for form in old if form["type"] != "null"):
            before = [form for form in old if form["type"] == name]
            after = [form for form in new if admits([form["type"]], name) or name == ANY]
            if not after:
                continue
            yield from enum_changes(before, after, subject)
            yield from self._alternatives(_open(before), _open(after), path)
            if len(after) == 1:
                yield from limits_on_enums(before, after[0], subject)
        if path:
            yield from rewording(
                _first(old, "description"), _first(new, "description"), f"the description of {subject}"
            )
            was, now = _first(old, "default"), _first(new, "default")
            if show(was) != show(now):
                yield Change("default-changed", f"the default of {subject} {transition(was, now)}", old=was, new=now)

    def _alternatives(self, old: list[Form], new: list[Form], path: str) -> Iterator[Change]:
        """Pair the forms of one type by what marks them, and those that are left by their order."""
        unpaired = {_mark(form, self.new_root): form for form in new}
        left = []
        for mark, form in {_mark(form, self.old_root): form for form in old}.items():
            if mark in unpaired:
                yield from self._pair(form, unpaired.pop(mark), path)
            else:
                left.append(form)
        for before, after in zip(left, unpaired.values(), strict=False):
            yield from self._pair(before, after, path)
        if (lost := len(left) - len(unpaired)) and old and new:
            verb, kind = ("lost", "form-removed") if lost > 0 else ("gained", "form-added")
            yield Change(kind, f"{self._subject(path)} {verb} {abs(lost)} of the forms in its union", lost > 0)

    def _pair(self, old: Form, new: Form, path: str) -> Iterator[Change]:
        yield from limit_changes(old, new, self._subject(path))
        references = (old.get(FOLLOWED), new.get(FOLLOWED))
        if all(references):
            # Definitions may be recursive, or used in thousands of places.
            key = (references, (tuple(properties_of(old)), tuple(properties_of(new)), _mark(old, self.old_root)))
            if key in self.entered:
                return
            self.entered.add(key)
        if old["type"] == new["type"] == "array":
            yield from self._schemas(old.get("items"), new.get("items"), f"{path}[]")
            for index, (before, after) in enumerate(zip_longest(positions_of(old), positions_of(new), fillvalue=...)):
                yield from self._schemas(
                    old.get("items") if before is ... else before,
                    new.get("items") if after is ... else after,
                    f"{path}[{index}]",
                )
        elif old["type"] == new["type"] == "object":
            yield from self._properties(old, new, path)
            yield from self._other_keys(other_keys_of(old), other_keys_of(new), path)

    def _properties(self, old: Form, new: Form, path: str) -> Iterator[Change]:
        before, after = properties_of(old), properties_of(new)
        was_required, is_required = set(required_of(old)), set(required_of(new))
        for name in dict.fromkeys([*before, *after, *required_of(old), *required_of(new)]):
            inner = f"{path}/{name}" if path else str(name)
            subject, newly_required = self._subject(inner), name in is_required and name not in was_required
            if name in before and name not in after:
                yield Change("parameter-removed", f"{subject} was removed", True, inner)
                continue
            if name in after and name not in before:
                need = "required" if name in is_required else "optional"
                yield Change("parameter-added", f"{need} {subject} was added", newly_required, inner)
                continue
            if newly_required:
                yield Change("parameter-required", f"{subject} is now required", True, inner)
            elif name in was_required and name not in is_required:
                yield Change("parameter-optional", f"{subject} is now optional", False, inner)
            yield from self._schemas(before.get(name), after.get(name), inner)

    def _other_keys(self, old: Any, new: Any, path: str) -> Iterator[Change]:
        if new is False and old is not False:
            yield Change("limit-tightened", f"unlisted keys in {self._subject(path)} are now refused", True)
        elif old is False and new is not False:
            yield Change("limit-loosened", f"unlisted keys in {self._subject(path)} are now allowed")
        elif isinstance(old, dict) or isinstance(new, dict):
            yield from self._schemas(old, new, f"{path}/*" if path else "*")


def _open(forms: list[Form]) -> list[Form]:
    return [form for form in forms if "enum" not in form]


def _first(forms: list[Form], keyword: str) -> Any:
    return next((form[keyword] for form in forms if keyword in form), None)


def _mark(form: Form, root: dict[str, Any]) -> str:
    """What tells a form from the others of its union: its constant properties, or else its outline."""
    constants = {
        str(name): forms[0]["enum"]
        for name, schema in properties_of(form).items()
        if len(forms := forms_of(schema, root)) == 1 and "enum" in forms[0] and len(forms[0]["enum"] or ()) == 1
    }
    keywords = ("items", "prefixItems", "pattern", "format", *LOWER_BOUNDS, *UPPER_BOUNDS)
    outline = {keyword: form.get(keyword) for keyword in keywords}
    return show(constants or [sorted(map(str, properties_of(form))), sorted(required_of(form)), str(outline)])
