"""JSON text, and the pieces that several JSON outputs share."""

from __future__ import annotations

import json
from collections.abc import Iterable
from typing import Any

from schemalint.model.span import Problem
from schemalint.reports.display import relative

FORMAT_VERSION = 1


def dump(value: Any) -> str:
    # ASCII survives any console encoding, and keeps control characters and lone surrogates escaped.
    return json.dumps(value, indent=2) + "\n"


def problem_objects(problems: Iterable[Problem]) -> list[dict[str, Any]]:
    return [{"path": relative(problem.path), "line": problem.line, "message": problem.message} for problem in problems]
