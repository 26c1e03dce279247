"""Sets, removes and renames keys, touching as few characters as will do."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import Any

from schemalint.fixes.brackets import Brackets
from schemalint.fixes.text import Refusal, Splice, insert
from schemalint.fixes.written.values import Written


def edit_object(
    target: Written,
    assign: Mapping[str, Any],
    remove: Collection[str] = (),
    rename: Iterable[tuple[str, str]] = (),
) -> Iterator[Splice]:
    if not isinstance(target.value, dict) or target.node.style == "alias":
        raise Refusal
    members = target.members()
    if any(key not in members for key in remove):
        raise Refusal
    for old, new in rename:
        key = members[old].node.key if old in members else None
        if not key or (new in target.value and new not in remove):
            raise Refusal
        yield Splice(*key, target.spell(new))
        members = {new if name == old else name: member for name, member in members.items()}
    for name in assign.keys() & members.keys():
        yield from _assign(members[name], assign[name])
    dropped = [index for index, name in enumerate(members) if name in remove]
    added = [(name, value) for name, value in assign.items() if name not in members]
    yield from _change_entries(target, dropped, added)


def _assign(target: Written, value: Any) -> Iterator[Splice]:
    old = target.value
    if isinstance(value, tuple):
        value = list(value)
    if _same(old, value):
        return
    if old is ...:
        raise Refusal
    is_open = target.node.style in ("flow", "block") and bool(value)
    if is_open and isinstance(old, dict) and isinstance(value, dict):
        yield from edit_object(target, value, [key for key in old if key not in value])
    elif is_open and isinstance(old, list) and isinstance(value, list):
        yield from _assign_items(target, value)
    else:
        yield _replacement(target, value)


def _assign_items(target: Written, items: list[Any]) -> Iterator[Splice]:
    """Items that stay keep their bytes."""
    wanted = list(items)
    dropped = []
    for index, item in enumerate(target.value):
        if item is ...:
            raise Refusal
        if wanted and _same(item, wanted[0]):
            del wanted[0]
        else:
            dropped.append(index)
    if len(items) == len(target.value):
        for member, item in zip(target.members().values(), items, strict=True):
            yield from _assign(member, item)
    elif dropped and wanted:
        yield _replacement(target, items)
    else:
        yield from _change_entries(target, dropped, [(None, item) for item in wanted])


def _same(first: Any, second: Any) -> bool:
    # Plain equality would take true for 1.
    return bool(first == second) and isinstance(first, bool) == isinstance(second, bool)


def _replacement(target: Written, value: Any) -> Splice:
    start, end, style, key = target.node
    if key and (style == "block" or start == end):
        return Splice(key[1], end, ": " + target.spell(value))
    return Splice(start, end, target.spell(value, _margin(target)))


def _margin(member: Written) -> str | None:
    start = _entry_start(member)
    return member.file.indent_at(start) if member.file.starts_line(start) else None


def _entry_start(member: Written) -> int:
    return member.node.key[0] if member.node.key else member.node.start


def _change_entries(target: Written, dropped: list[int], added: Iterable[tuple[str | None, Any]]) -> Iterator[Splice]:
    members = list(target.members().values())
    margin = _margin(members[-1]) if members else None
    texts = [
        ("" if key is None else target.spell(key) + target.separators[1]) + target.spell(value, margin)
        for key, value in added
    ]
    # A new entry takes the place of one that goes, which leaves only removals or only additions.
    while dropped and texts:
        member = members[dropped.pop()]
        yield Splice(_entry_start(member), member.node.end, texts.pop())
    if target.node.style == "block":
        yield from _change_block(target, members, dropped, texts)
        return
    brackets = Brackets(target.file, target.node.start, target.node.end - 1, [member.node.end for member in members])
    yield from brackets.append(texts, target.separators[0]) if texts else brackets.remove(dropped)


def _change_block(target: Written, members: list[Written], dropped: list[int], texts: list[str]) -> Iterator[Splice]:
    file, is_list = target.file, isinstance(target.value, list)
    if texts:
        margin = file.newline + " " * (target.node.start - file.line_start(target.node.start)) + "- " * is_list
        yield insert(file.line_end(target.node.end), "".join(margin + text for text in texts))
    elif dropped and len(dropped) == len(target.value):
        yield _replacement(target, type(target.value)())
    else:
        yield from _block_removals(target, members, dropped)


def _block_removals(target: Written, members: list[Written], dropped: list[int]) -> Iterator[Splice]:
    file = target.file
    if 0 in dropped and not file.starts_line(target.node.start):
        # The first entry shares its line with a dash, which the first entry that stays must take over.
        heir = next((index for index in range(len(members)) if index not in dropped), None)
        if heir is None or isinstance(target.value, list):
            raise Refusal
        yield Splice(_entry_start(members[0]), _entry_start(members[heir]), "")
        dropped = [index for index in dropped if index > heir]
    for index in dropped:
        yield Splice(file.line_start(_entry_start(members[index])), file.next_line(members[index].node.end), "")
