"""Checks the open buffers after each pause in typing, one run at a time, away from the thread that reads messages."""

from __future__ import annotations

import asyncio
import os
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from schemalint.engine.faults import describe_crash
from schemalint.engine.process_cache import ProcessCache
from schemalint.engine.projects.walk import ancestors, project_of
from schemalint.engine.request import Request, UsageError
from schemalint.engine.run import run
from schemalint.lsp.diagnostics import diagnostics_by_path
from schemalint.lsp.snapshot import Snapshot, as_saved, path_of
from schemalint.model.report import Report
from schemalint.reports.display import visible
from schemalint.sources import Sources

T = TypeVar("T")

PAUSE_SECONDS = 0.1


class Session:
    def __init__(self, server: LanguageServer) -> None:
        self.overrides: Mapping[str, Any] = {}
        self._server = server
        self._worker = ThreadPoolExecutor(1)
        self._cache = ProcessCache()
        self._task: asyncio.Task[Snapshot] | None = None
        self._is_stale = False
        self._published: dict[str, list[types.Diagnostic]] = {}
        self._failure = ""
        self._folder = os.getcwd()

    def refresh(self) -> None:
        self._is_stale = True
        if self._task is None or self._task.done():
            self._task = asyncio.ensure_future(self._catch_up())

    async def answer(self, question: Callable[[Snapshot], T]) -> T | None:
        """Ask once the text that the client now has is checked."""
        if self._task is None:
            return None
        # A cancelled request must not cancel the run.
        return await self._in_worker(question, await asyncio.shield(self._task))

    async def _catch_up(self) -> Snapshot:
        while True:
            self._is_stale = False
            await asyncio.sleep(PAUSE_SECONDS)
            if self._is_stale:
                continue
            documents = self._server.workspace.text_documents.values()
            buffers = {path: (each.uri, each.source) for each in documents if (path := path_of(each.uri))}
            snapshot, failure = await self._in_worker(self._check, buffers)
            # Positions in text that has changed since would be wrong.
            if not self._is_stale:
                self._publish(snapshot)
                self._tell(failure)
                return snapshot

    async def _in_worker(self, work: Callable[..., T], *arguments: Any) -> T:
        return await asyncio.get_running_loop().run_in_executor(self._worker, work, *arguments)

    def _check(self, buffers: Mapping[str, tuple[str, str]]) -> tuple[Snapshot, str]:
        # A working folder that was removed stays invalid, even when another takes its name.
        os.chdir(next(filter(os.path.isdir, ancestors(self._folder))))
        overlay = {path: as_saved(path, text) for path, (_, text) in buffers.items()}
        paths = tuple(path for path in overlay if not os.path.isdir(path))
        request = Request(paths, self.overrides, overlay, force_exclude=True, folds_habits=False)
        report, failure = self._run(request)
        if failure:
            request = request._replace(paths=self._checkable(request))
            report, _ = self._run(request)
        uris = {path: uri for path, (uri, _) in buffers.items()}
        return Snapshot(report, Sources(overlay), uris, self._server.workspace.position_codec, request), failure

    def _run(self, request: Request) -> tuple[Report, str]:
        try:
            return run(request._replace(process_cache=self._cache)), ""
        except UsageError as error:
            failure = str(error)
        except Exception as error:
            failure = describe_crash(error, "checking the open files")
        return Report((), (), 0), failure

    def _checkable(self, request: Request) -> tuple[str, ...]:
        """The paths of the projects that can be checked: one with wrong settings must not silence the others."""
        by_project: dict[str, list[str]] = {}
        for path in request.paths:
            folder = os.path.dirname(path)
            by_project.setdefault(project_of(folder) or folder, []).append(path)
        sound = (paths for paths in by_project.values() if not self._run(request._replace(paths=tuple(paths)))[1])
        return tuple(path for paths in sound for path in paths)

    def _publish(self, snapshot: Snapshot) -> None:
        found = {snapshot.uri(path): each for path, each in diagnostics_by_path(snapshot).items()}
        versions = {each.uri: each.version for each in self._server.workspace.text_documents.values()}
        for uri in sorted({*self._published, *found, *snapshot.uris.values()}):
            if uri in versions or found.get(uri) != self._published.get(uri):
                parameters = types.PublishDiagnosticsParams(uri, found.get(uri, []), versions.get(uri))
                self._server.text_document_publish_diagnostics(parameters)
        self._published = found

    def _tell(self, failure: str) -> None:
        """Once, and not at every keystroke."""
        if failure and failure != self._failure:
            message = f"schemalint does not check a project until this is mended: {visible(failure)}"
            self._server.window_show_message(types.ShowMessageParams(types.MessageType.Error, message))
        self._failure = failure
