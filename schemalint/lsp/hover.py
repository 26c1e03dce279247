"""A tool as the model sees it, shown over its definition."""

from __future__ import annotations

from collections.abc import Iterator

from lsprotocol import types

from schemalint.lsp.snapshot import Snapshot
from schemalint.model.report import RatedTool
from schemalint.reports import markup
from schemalint.reports.outline import description_lines, outline, remarks

MAX_TOOLS_SHOWN = 5
"""A loop or a factory may make any number of tools from one definition."""


def hover(snapshot: Snapshot, path: str, position: types.Position) -> types.Hover | None:
    def is_under_cursor(rated: RatedTool) -> bool:
        spans = (span for span in (rated.tool.span, *rated.tool.headers) if span.path == path)
        return any(place.start <= position <= place.end for place in map(snapshot.range, spans))

    tools = list(filter(is_under_cursor, snapshot.report.tools))
    if not tools:
        return None
    blocks = ["\n\n".join(filter(None, _paragraphs(rated))) for rated in tools[:MAX_TOOLS_SHOWN]]
    if len(tools) > MAX_TOOLS_SHOWN:
        blocks.append(f"And {len(tools) - MAX_TOOLS_SHOWN:,} more; `schemalint tools` lists them all.")
    return types.Hover(types.MarkupContent(types.MarkupKind.Markdown, "\n\n---\n\n".join(blocks)))


def _paragraphs(rated: RatedTool) -> Iterator[str]:
    tool = rated.tool
    yield f"Tool {markup.code(tool.name)}, as the model sees it"
    if lines := description_lines(tool.description):
        yield markup.fence("\n".join(lines))
    elif tool.is_resolved("description"):
        yield "No description."
    yield "\n".join(
        f"- {markup.code(row.name)} {markup.escape(', '.join([row.type, *row.details]))}"
        + (f": {markup.escape(' '.join(row.description))}" if row.description else "")
        for row in outline(tool)
    )
    for title, parts in remarks(tool).items():
        yield f"{title.capitalize()}: {markup.escape(', '.join(parts))}"
    yield f"**Risk {rated.risk}/100**"
    yield "\n".join(f"- {markup.prose(factor.reason)}: {factor.points}" for factor in rated.factors)
