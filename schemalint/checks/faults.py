"""What the rules on run-time faults share."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Literal

from schemalint.model.finding import Fix, Severity
from schemalint.model.runtime import FaultKind, RuntimeFault, Serving
from schemalint.model.tool import Tool


def faults_of(tool: Tool, *kinds: FaultKind) -> Iterator[RuntimeFault]:
    return (fault for fault in (tool.handler.faults if tool.handler else ()) if fault.kind in kinds)


def severity(is_certain: object) -> Severity:
    return "warning" if is_certain else "note"


def fix_for(fault: RuntimeFault, title: str, safety: Literal["safe", "unsafe"] = "unsafe") -> Fix | None:
    return Fix(title, safety, fault.repairs, is_divisible=True) if fault.repairs else None


def may_share_pipes(serving: Serving) -> bool:
    """Whether a tool's standard streams may be the protocol's."""
    return serving.on_stdio is not False and serving.shares_streams is not False


def likely_shares_pipes(serving: Serving) -> bool:
    """A requirement's lower bound is usually the version that is locked."""
    return bool(serving.on_stdio and (serving.shares_streams or serving.names_old_version))


def proviso(serving: Serving) -> str:
    """Ends a message, where the project leaves open what the failure depends on."""
    open_points = (("it runs on stdio", serving.on_stdio), ("fastmcp is older than 4", serving.shares_streams))
    conditions = [text for text, is_known in open_points if is_known is None]
    return f", if {' and '.join(conditions)}" if conditions else ""
