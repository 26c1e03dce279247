"""What was checked, what was found, and what was left out."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable

from schemalint.model.report import RatedTool, Report
from schemalint.model.span import Problem
from schemalint.reports.display import counted, relative, visible


def summary(report: Report) -> str:
    """One line, without a line break."""
    return " ".join([headline(report), *caveats(report)])


def headline(report: Report) -> str:
    if not report.tools:
        searched = f"No tools found in {counted(report.files_read, 'file')}"
        return f"{searched}; other checks gave {_tally(report)}." if report.findings else f"{searched}."
    files = counted(len({rated.tool.span.path for rated in report.tools}), "file")
    return f"Checked {counted(len(report.tools), 'tool')} in {files}: {_tally(report)}. Risk {report.risk}/100."


def caveats(report: Report) -> list[str]:
    """A sentence for each reason why the findings are not the whole story."""
    hidden = {
        "below --min-severity": report.below_severity,
        "suppressed": report.suppressed,
        "in the baseline": report.baselined,
    }
    not_shown = ", ".join(f"{number:,} {reason}" for reason, number in hidden.items() if number)
    registrations = counted(report.unresolved_tools, "place")
    sentences = [
        (report.unresolved_tools, f"Not checked: tools that are only known at run time, in {registrations}."),
        (report.fixed, f"Fixed {counted(report.fixed, 'finding')}."),
        (not_shown, f"Not shown: {not_shown}."),
    ]
    return incompleteness(report.problems) + [sentence for applies, sentence in sentences if applies]


def incompleteness(problems: Iterable[Problem]) -> list[str]:
    unread, unfixed = set[str](), set[str]()
    for problem in problems:
        (unfixed if problem.message.startswith("was not fixed") else unread).add(problem.path)
    sentences = [
        (unread, f"Incomplete: {counted(len(unread), 'file')} could not be analysed in full."),
        (unfixed, f"{counted(len(unfixed), 'file')} could not be fixed."),
    ]
    return [sentence for paths, sentence in sentences if paths]


def riskiest(report: Report) -> list[RatedTool]:
    """Every tool, from the highest risk down."""
    return sorted(report.tools, key=lambda rated: -rated.risk)


def main_factor(rated: RatedTool) -> str:
    return max(rated.factors, key=lambda factor: factor.points).reason if rated.factors else ""


def render_problems(problems: Iterable[Problem]) -> str:
    """One line a problem, for standard error."""
    lines = (f"{relative(problem.path)}:{problem.line}: problem: {problem.message}" for problem in problems)
    return "".join(f"{visible(line)}\n" for line in lines)


def _tally(report: Report) -> str:
    counts = Counter(finding.severity for finding in report.findings)
    parts = [counted(counts[severity], severity) for severity in ("error", "warning", "note") if counts[severity]]
    return ", ".join(parts) or "no findings"
