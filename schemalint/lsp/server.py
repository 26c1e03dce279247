"""The messages that the server answers."""

from __future__ import annotations

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from schemalint.lsp.actions import actions
from schemalint.lsp.hover import hover
from schemalint.lsp.session import Session
from schemalint.lsp.snapshot import path_of
from schemalint.version import __version__

# Code, settings, baselines, pins and `.gitignore`. A document with tools counts only while it is open.
_WATCHED = "**/*.{py,pyw,toml,json,txt,cfg,lock,gitignore}"

# Whole texts: pygls places partial changes by `str.splitlines`, which also breaks at form feeds and U+2028.
server = LanguageServer("schemalint", __version__, text_document_sync_kind=types.TextDocumentSyncKind.Full)
_session = Session(server)


@server.feature(types.INITIALIZE)
def _take_settings(parameters: types.InitializeParams) -> None:
    options = parameters.initialization_options
    _session.overrides = options if isinstance(options, dict) else {}


@server.feature(types.INITIALIZED)
def _watch_files(_: types.InitializedParams) -> None:
    """Helpers, settings and baselines also change outside the editor, as when a branch is switched."""
    workspace = server.client_capabilities.workspace
    if workspace and workspace.did_change_watched_files and workspace.did_change_watched_files.dynamic_registration:
        options = types.DidChangeWatchedFilesRegistrationOptions([types.FileSystemWatcher(_WATCHED)])
        registration = types.Registration("files", types.WORKSPACE_DID_CHANGE_WATCHED_FILES, options)
        server.client_register_capability(types.RegistrationParams([registration]))


@server.feature(types.TEXT_DOCUMENT_DID_OPEN)
@server.feature(types.TEXT_DOCUMENT_DID_CHANGE)
@server.feature(types.TEXT_DOCUMENT_DID_SAVE)
@server.feature(types.TEXT_DOCUMENT_DID_CLOSE)
@server.feature(types.WORKSPACE_DID_CHANGE_WATCHED_FILES)
def _refresh(*_: object) -> None:
    _session.refresh()


@server.feature(types.TEXT_DOCUMENT_HOVER)
async def _hover(parameters: types.HoverParams) -> types.Hover | None:
    path = path_of(parameters.text_document.uri) or ""
    return await _session.answer(lambda snapshot: hover(snapshot, path, parameters.position))


@server.feature(types.TEXT_DOCUMENT_CODE_ACTION, types.CodeActionOptions([types.CodeActionKind.QuickFix]))
async def _actions(parameters: types.CodeActionParams) -> list[types.CodeAction] | None:
    # Editors ask for `source` actions on each save.
    if parameters.context.only and types.CodeActionKind.QuickFix not in parameters.context.only:
        return None
    path = path_of(parameters.text_document.uri) or ""
    workspace = server.client_capabilities.workspace
    operations = (workspace and workspace.workspace_edit and workspace.workspace_edit.resource_operations) or ()
    can_create_files = types.ResourceOperationKind.Create in operations
    return await _session.answer(lambda snapshot: actions(snapshot, path, parameters.range, can_create_files))
