"""How much a spliced argument matters, and where to mend it."""

from __future__ import annotations

from schemalint.model.finding import Finding
from schemalint.model.sinks import SinkFlow
from schemalint.model.span import Label, Span
from schemalint.model.tool import Tool


def weighed(finding: Finding, flow: SinkFlow, tool: Tool) -> Finding:
    if flow.kind != "path":
        finding = finding._replace(related=(*finding.related, *building_place(flow.built_at, tool)))
    if flow.mitigation:
        return finding._replace(message=f"{finding.message}, though {flow.mitigation}", severity="note")
    if job := _job_beside(flow, tool):
        message = f"{finding.message}, though the tool runs `{job.parameters[0]}` there by design"
        message += ", after a check of its own" * bool(job.checks)
        # The splice then gets round the check of that argument.
        return finding._replace(message=message, severity="warning" if job.checks else "note")
    return finding


def building_place(span: Span | None, tool: Tool) -> tuple[Label, ...]:
    """A shared helper is reported once, with the trace of only one of its tools."""
    return (Label(span, f"built here for `{tool.name}`"),) if span else ()


def _job_beside(splice: SinkFlow, tool: Tool) -> SinkFlow | None:
    """An argument that the tool runs whole in the same place, so that the splice gives the model nothing more."""
    # Whoever approves a call reads the command, and hardly the other arguments.
    if not tool.handler or tool.needs_approval or tool.handler.asks_user:
        return None
    jobs = (flow for flow in tool.handler.sinks if flow.by_design and not flow.mitigation)
    return next((job for job in jobs if _covers(job, splice)), None)


def _covers(job: SinkFlow, splice: SinkFlow) -> bool:
    if splice.runs_in:
        return job.runs_in == splice.runs_in and job.kind in ("shell", "eval")
    if splice.kind == "sql":
        return job.kind == "sql" and (job.call == splice.call or bool(splice.target and job.target == splice.target))
    return bool(splice.target) and job.target == splice.target and job.kind in ("shell", "eval")
