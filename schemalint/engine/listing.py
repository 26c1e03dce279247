"""Reads the tools of a request without checking them."""

from __future__ import annotations

from functools import partial

from schemalint.engine.discovery import discover
from schemalint.engine.headroom import collector_paused, make_room, with_deep_stack
from schemalint.engine.reading import read_unit
from schemalint.engine.request import Request
from schemalint.engine.units import units_of
from schemalint.model.span import Problem
from schemalint.model.tool import Server


def list_servers(request: Request, *, with_handlers: bool) -> tuple[list[Server], list[Problem]]:
    """The servers, each with those of its tools that depend on a selected file."""
    projects, problems = discover(request)
    servers = []
    for project in projects:
        for unit in units_of(project, request.overlay):
            with collector_paused():
                make_room()
                reading = with_deep_stack(partial(read_unit, unit, request, follow_code=with_handlers))
            relevant = {project.root, *project.selected}
            for server in reading.servers:
                tools = [tool for tool in server.tools if project.selected & {tool.span.path, *tool.dependencies}]
                unresolved = tuple(label for label in server.unresolved if label.span.path in project.selected)
                relevant.update(*(tool.dependencies for tool in tools))
                servers.append(server._replace(tools=tuple(tools), unresolved=unresolved))
            problems.extend(fault.problem for fault in reading.faults.found if fault.problem.path in relevant)
    return servers, sorted(set(problems))
