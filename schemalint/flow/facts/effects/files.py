"""Reading, writing and removing files."""

from __future__ import annotations

import ast
import re

from schemalint.catalog.words import words
from schemalint.flow.facts.effects.calls import HOLES, effect_of, is_housekeeping
from schemalint.flow.facts.survey import whole_parameter
from schemalint.flow.facts.syntax import contains, name_words, outline, spoken_name, words_in
from schemalint.flow.summaries.events import Called, Summary
from schemalint.flow.values.data import FlowValue
from schemalint.flow.values.strings import texts_of
from schemalint.model.handler import Effect

FILE_GROUPS = ("delete_file", "write_file", "open", "read_file", "make_folder")
_ON_A_PATH = ("pathlib", "?")
_MOVES = ("rename", "replace", "move", "copy", "copy2", "copyfile", "copytree")
_SCRATCH_PATH = re.compile(r"^/tmp/|/\.?cache\b|\.(?:tmp|lock|log|pid)$")


def of_file(summary: Summary, call: Called, group: str | None) -> Effect:
    path, written = path_of(call)
    if group == "read_file" or (group == "open" and not _writes(call)):
        is_own = _is_scratch(path, set(name_words(spoken_name(written))) if written else set())
        return effect_of("read", call, target=_place(path))._replace(is_incidental=is_own and not _is_chosen(path))
    function = outline(summary.site.node)
    named = words_in(function.sources(call.site.node))
    is_clean_up = any(contains(statement, call.site.node) for statement in function.cleanups)
    is_own = is_clean_up or is_housekeeping(named) or not named.isdisjoint(words("code.own_files"))
    # A file that is written aside and then moved into place is judged by where it ends up.
    is_scratch = is_clean_up or _is_scratch(path, words_in(function.sources(written)) if written else named)
    # A folder is mostly made for a file that follows.
    is_folder = group == "make_folder"
    effect = effect_of("delete" if group == "delete_file" else "write", call, target=_place(path))
    return effect._replace(
        certain=not (is_own or is_folder),
        is_incidental=is_folder or (is_scratch and (is_clean_up or not _is_chosen(path))),
    )


def path_of(call: Called) -> tuple[FlowValue | None, ast.AST | None]:
    """The file that is read or changed, and its expression."""
    given = getattr(call.site.node, "args", [])
    is_method = call.names[0].startswith(_ON_A_PATH) and call.method != "save"
    if is_method and call.method not in _MOVES:
        return call.receiver, getattr(getattr(call.site.node, "func", None), "value", None)
    position = int(call.method in _MOVES and not is_method)
    return call.arguments.get(position, "dst", "file", "path"), given[position] if position < len(given) else None


def _is_chosen(path: FlowValue | None) -> bool:
    return path is not None and whole_parameter(path) is not None


def _writes(call: Called) -> bool:
    mode = call.arguments.get(0 if call.names[0].startswith("pathlib") else 1, "mode")
    return call.method != "open" or (mode is not None and any(re.search("[wax+]", text) for text in mode.texts))


def _is_scratch(path: FlowValue | None, named: set[str]) -> bool:
    if path and any(name.startswith("tempfile.") for name in path.names):
        return True
    if path and path.texts and all(map(_SCRATCH_PATH.search, path.texts)):
        return True
    return not words("abilities.scratch").isdisjoint(named)


def _place(path: FlowValue | None) -> str:
    """The file if it is fixed, or else the folder that the fixed start of its path names."""
    texts = texts_of(path) if path else ()
    if len(texts) != 1:
        return ""
    start, *computed = re.split(f"[{''.join(HOLES)}]", texts[0], maxsplit=1)
    place = start[: start.rfind("/") + 1] if computed else start
    return place if place.isprintable() and place.strip("./") else ""
