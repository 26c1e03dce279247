"""The risk score. docs/risk.md states the formula."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from schemalint.model.finding import Finding
from schemalint.model.report import Factor, RatedTool
from schemalint.model.tool import Tool


def rate_tool(tool: Tool, findings: Sequence[Finding]) -> RatedTool:
    points = {"error": 30, "warning": 8, "note": 1}
    factors = tuple(Factor(finding.rule, points[finding.severity]) for finding in findings[:3])
    return RatedTool(tool, sum(factor.points for factor in factors), factors)


def project_risk(tools: Iterable[RatedTool]) -> int:
    return max((rated.risk for rated in tools), default=0)
