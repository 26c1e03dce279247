"""Times the language server, as an editor sees it."""

from __future__ import annotations

import json
import subprocess
import time
from collections.abc import Iterable
from pathlib import Path
from typing import IO, Any

from benchmarks.costs import Command, Cost


def time_edits(command: Command, path: Path, texts: Iterable[str]) -> list[Cost]:
    """The wait for diagnostics after opening the file, and then after typing each text into it."""
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:
        assert server.stdin and server.stdout
        _send(server.stdin, "initialize", {"processId": None, "rootUri": None, "capabilities": {}}, id=1)
        _receive(server.stdout)
        _send(server.stdin, "initialized", {})
        costs = []
        for version, text in enumerate([path.read_text(encoding="utf-8"), *texts]):
            document = {"uri": path.as_uri(), "version": version}
            started = time.perf_counter()
            if version:
                change = {"textDocument": document, "contentChanges": [{"text": text}]}
                _send(server.stdin, "textDocument/didChange", change)
            else:
                opening = {"textDocument": {**document, "languageId": "python", "text": text}}
                _send(server.stdin, "textDocument/didOpen", opening)
            while not document.items() <= _receive(server.stdout).get("params", {}).items():
                pass
            costs.append(Cost(time.perf_counter() - started))
        server.kill()
    return costs


def _send(stream: IO[bytes], method: str, parameters: dict[str, Any], **rest: int) -> None:
    body = json.dumps({"jsonrpc": "2.0", "method": method, "params": parameters, **rest}).encode()
    stream.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))
    stream.flush()


def _receive(stream: IO[bytes]) -> Any:
    headers = dict(line.split(b":", 1) for line in iter(lambda: stream.readline().strip(), b""))
    if not headers:
        raise SystemExit("the language server ended; is the `lsp` extra installed?")
    return json.loads(stream.read(int(headers[b"Content-Length"])))
