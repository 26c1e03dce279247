"""What the rest of a tool says about an unguarded path: whether there is a folder to leave, and what lies outside."""

from __future__ import annotations

import re
from collections.abc import Container

from schemalint.catalog.models import Sink
from schemalint.flow.exposure.safety import Exposure, is_one_name
from schemalint.flow.libraries.calls import selected
from schemalint.flow.summaries.events import Called
from schemalint.flow.values import marks
from schemalint.flow.values.strings import CLEANED_STEP
from schemalint.flow.values.taint import Taint

_LAST_NAME = re.compile(r"/([\w.-]+\.\w+)$")


def in_context(exposure: Exposure, event: Called, sink: Sink, opened_whole: Container[str]) -> Exposure:
    """`opened_whole` holds the parameters that the tool uses as whole paths."""
    folder = event.receiver.taints if event.receiver else ()
    if any(it.is_free and not it.before and it.parameter in opened_whole for it in folder):
        # In `Path(folder).glob(pattern)`, no folder is the intended one.
        exposure = exposure._replace(by_design=True)
    return exposure._replace(mitigation=exposure.mitigation or _mitigation(exposure, event, sink, opened_whole))


def _mitigation(exposure: Exposure, event: Called, sink: Sink, opened_whole: Container[str]) -> str:
    taint = exposure.taint
    if sink.runs_in and exposure.by_design:
        return f"the files are those of a {sink.runs_in}"
    is_as_given = len(taint.origin) == 1 and not taint.marks & marks.EMBEDDED
    is_below = any(name.endswith("dir_fd") for name in event.arguments.keywords)
    if is_below and not is_as_given and "O_NOFOLLOW" in event.site.module.text:
        return "the code opens one name at a time below a folder's descriptor"
    if _is_cleaned(taint):
        return "a function that was not followed may have cleaned it"
    if not exposure.by_design and taint.parameter in opened_whole and is_one_name(taint, taint.proved(event.guards)):
        return "only its last name is joined here, and the tool also uses it as a whole path"
    return ""


def _is_cleaned(taint: Taint) -> bool:
    step = taint.trace
    while step and not step.message.startswith(CLEANED_STEP):
        step = step.previous
    return step is not None


def fixed_name(event: Called, sink: Sink, taints: list[Taint]) -> str:
    """`SKILL.md` for `ROOT / name / "SKILL.md"`; empty if the model has a say in the file's name."""
    if sink.folder or not all(taint.marks & marks.BEFORE_SLASH for taint in taints):
        return ""
    texts = (text for data in selected(event, sink.arguments) if data.parameters for text in data.texts or ("",))
    names = {found[1] if (found := _LAST_NAME.search(text)) else "" for text in texts}
    return names.pop() if len(names) == 1 else ""
