"""A real LSP client that drives `schemalint server` over stdio, one blocking step at a time."""

import asyncio
import re
import sys
from pathlib import Path

from lsprotocol import types
from pygls.lsp.client import LanguageClient


class Editor:
    def __init__(self, options=None, encodings=None):
        self.diagnostics = {}
        self.messages = []
        self.registrations = []
        self.texts = {}
        self._versions = {}
        self._loop = asyncio.new_event_loop()
        self._client = self._wait(self._start())
        workspace = types.WorkspaceClientCapabilities(
            workspace_edit=types.WorkspaceEditClientCapabilities(True, [types.ResourceOperationKind.Create]),
            did_change_watched_files=types.DidChangeWatchedFilesClientCapabilities(dynamic_registration=True),
        )
        general = types.GeneralClientCapabilities(position_encodings=encodings)
        capabilities = types.ClientCapabilities(workspace=workspace, general=general)
        self._ask("initialize", types.InitializeParams(capabilities, initialization_options=options))
        self._client.initialized(types.InitializedParams())

    async def _start(self):
        client = LanguageClient("tests", "1")
        client.feature("textDocument/publishDiagnostics")(lambda p: self.diagnostics.update({p.uri: p.diagnostics}))
        client.feature("window/showMessage")(lambda p: self.messages.append(p.message))
        client.feature("client/registerCapability")(lambda p: self.registrations.extend(p.registrations))
        await client.start_io(sys.executable, "-m", "schemalint", "server")
        return client

    def _wait(self, awaitable):
        return self._loop.run_until_complete(asyncio.wait_for(awaitable, 300))

    def _ask(self, method, parameters):
        async def ask():
            return await self._client.protocol.send_request_async(method, parameters)

        return self._wait(ask())

    def quit(self):
        """The server's exit status."""
        self._ask("shutdown", None)
        self._client.exit(None)
        self._wait(self._client.stop())
        self._loop.close()
        return self._client._server.returncode

    def open(self, name, text=None):
        self.texts[name] = Path(name).read_bytes().decode() if text is None else text
        self._versions[name] = 1
        item = types.TextDocumentItem(uri(name), "", 1, self.texts[name])
        self._client.text_document_did_open(types.DidOpenTextDocumentParams(item))

    def type(self, name, text):
        self.texts[name] = text
        self._versions[name] += 1
        document = types.VersionedTextDocumentIdentifier(self._versions[name], uri(name))
        change = types.TextDocumentContentChangeWholeDocument(text)
        self._client.text_document_did_change(types.DidChangeTextDocumentParams(document, [change]))

    def save(self, name):
        Path(name).write_bytes(self.texts[name].encode())
        self._client.text_document_did_save(types.DidSaveTextDocumentParams(_document(name)))

    def close(self, name):
        self._client.text_document_did_close(types.DidCloseTextDocumentParams(_document(name)))

    def notice(self, name):
        """Tell the server that a file changed on disk."""
        event = types.FileEvent(uri(name), types.FileChangeType.Changed)
        self._client.workspace_did_change_watched_files(types.DidChangeWatchedFilesParams([event]))

    def hover(self, name, line=0, character=0):
        found = self._ask("textDocument/hover", types.HoverParams(_document(name), types.Position(line, character)))
        return found and found.contents.value

    def shown(self, name, rule=None):
        """The diagnostics of a file. A hover is answered only after they have been published."""
        self.hover(name)
        return [each for each in self.diagnostics.get(uri(name), []) if rule in (None, each.code)]

    def actions(self, name, diagnostic):
        parameters = types.CodeActionParams(_document(name), diagnostic.range, types.CodeActionContext([diagnostic]))
        return [each for each in self._ask("textDocument/codeAction", parameters) if diagnostic in each.diagnostics]

    def apply(self, name, action):
        text = self.texts[name]
        for edit in sorted(action.edit.changes[uri(name)], key=lambda edit: edit.range.start)[::-1]:
            text = text[: _offset(text, edit.range.start)] + edit.new_text + text[_offset(text, edit.range.end) :]
        self.type(name, text)

    def covered(self, name, place):
        text = self.texts[name]
        return text[_offset(text, place.start) : _offset(text, place.end)]


def uri(name):
    return name if name.startswith("untitled:") else Path(name).absolute().as_uri()


def _document(name):
    return types.TextDocumentIdentifier(uri(name))


def _offset(text, position):
    start = [0, *(end.end() for end in re.finditer(r"\r\n|\r|\n", text))][position.line]
    return start + len(text[start:].encode("utf-16-le")[: 2 * position.character].decode("utf-16-le"))
