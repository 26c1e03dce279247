"""JSON text, and the pieces that several JSON outputs share."""

from __future__ import annotations

import json
import sys
from collections.abc import Iterable
from typing import Any

from schemalint.model.span import Problem
from schemalint.reports.display import relative

FORMAT_VERSION = 1
_NEAREST_IN_JSON = {"Infinity": sys.float_info.max, "-Infinity": -sys.float_info.max, "NaN": None}


def dump(value: Any) -> str:
    # ASCII survives any console encoding, and keeps control characters and lone surrogates escaped.
    return json.dumps(finite(value), indent=2) + "\n"


def finite(value: Any) -> Any:
    """A bound such as 1e999 is read as infinity, which Python would write as a word that JSON lacks."""
    return json.loads(json.dumps(value), parse_constant=_NEAREST_IN_JSON.get)


def problem_objects(problems: Iterable[Problem]) -> list[dict[str, Any]]:
    return [{"path": relative(problem.path), "line": problem.line, "message": problem.message} for problem in problems]
