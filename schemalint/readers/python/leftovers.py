"""Lists of MCP definitions in modules that nothing loads."""

from __future__ import annotations

import os

from schemalint.model.tool import Server
from schemalint.python.call_graph import CallGraph

_SERVES = (b"__main__", b"tools/list", b"list_tools")
_LOADERS = ("import_module", "__import__", "spec_from_file_location", "iter_modules", "walk_packages", "run_path")


def is_left_over(server: Server, graph: CallGraph) -> bool:
    """`server` holds definitions that were tied to no running server."""
    paths = {tool.span.path for tool in server.tools}
    if not (server.is_mcp and paths) or any(map(graph.files_naming, _LOADERS)):
        return False
    return all(_is_never_loaded(path, graph) for path in paths)


def _is_never_loaded(path: str, graph: CallGraph) -> bool:
    name, suffix = os.path.splitext(os.path.basename(path))
    if suffix != ".py" or name == "__init__" or not name.isidentifier() or path not in graph.contents:
        return False
    return set(graph.files_naming(name)) <= {path} and not any(word in graph.contents[path] for word in _SERVES)
