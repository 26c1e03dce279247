"""The model's text picks the code to run, with no list of allowed names in between."""

from __future__ import annotations

from collections.abc import Iterator

from schemalint.model.finding import Finding
from schemalint.model.loop import Loop
from schemalint.model.settings import Settings
from schemalint.model.span import Label

_REACH = {
    "namespace": "call any function or class in scope, not only its tools",
    "attribute": "call any method or imported name of that object, not only its tools",
    "import": "import any module, not only its tools",
    "eval": "run any Python code by giving it as a tool's name",
    "eval-arguments": "run any Python code by giving it as a tool's arguments",
}
_USE_A_TABLE = "look the name up in a dict of your tools, and answer an unknown name with an error result"


def check_loop(loop: Loop, settings: Settings) -> Iterator[Finding]:
    for dispatch in loop.dispatches:
        is_arguments = dispatch.mechanism == "eval-arguments"
        steps = (Label(dispatch.source, "the model writes this"), Label(dispatch.span, "used unchecked"))
        yield Finding(
            f"`{dispatch.code}` lets the model {_REACH[dispatch.mechanism]}",
            dispatch.span,
            "parse the arguments with `json.loads`, and pass them as values" if is_arguments else _USE_A_TABLE,
            # An object may hold little besides its tools.
            "warning" if dispatch.mechanism == "attribute" else "error",
            trace=steps if dispatch.source[:2] != dispatch.span[:2] else (),
            variant=f"{loop.name}:{dispatch.mechanism}",
        )
