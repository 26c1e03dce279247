"""`schemalint tools`"""

from __future__ import annotations

import json
import os
import sys
from contextlib import suppress
from typing import Any

import click

from schemalint.cli.inputs import build_request, input_options
from schemalint.cli.streams import (
    CLEAN,
    FAILURE,
    emit,
    names_file,
    refuse_to_overwrite,
    tell,
    tell_problems,
    wants_colour,
)
from schemalint.engine.listing import list_servers
from schemalint.model.span import InputError
from schemalint.reports.display import position
from schemalint.reports.tools import render_tools
from schemalint.sources import Sources


@click.command("tools")
@click.option("--format", type=click.Choice(("text", "json")), default="text", help="json is an MCP tools/list result.")
@click.option("--output", "-o", type=click.Path(dir_okay=False), metavar="FILE", help="Write the list there.")
@input_options
def command(format: str, output: str | None, **options: Any) -> None:
    """Show each tool as the model sees it."""
    request = build_request(**options)
    servers, problems = list_servers(request, with_handlers=False)
    if names_file(output) and _is_earlier_list(output):
        servers = [server for server in servers if server.span.path != os.path.abspath(output)]
    tools = [tool for server in servers for tool in server.tools]
    refuse_to_overwrite(output, {*request.paths, request.config, *(tool.span.path for tool in tools)})
    emit(render_tools(format, tools, problems, colour=wants_colour(output)), output)
    for label in (label for server in servers for label in server.unresolved):
        tell(f"{position(label.span)}: a tool registered here is not listed: {label.message}")
    tell_problems(problems)
    sys.exit(FAILURE if problems else CLEAN)


def _is_earlier_list(path: str) -> bool:
    """Whether this command wrote the file. It is then replaced, and its tools are not listed a second time."""
    with suppress(InputError, ValueError, TypeError):
        return list(json.loads(Sources().read(path))) == ["version", "tools", "problems"]
    return False
