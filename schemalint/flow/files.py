"""The files that a tool opens and writes. The walk does not follow what they hold, so it is traced here."""

from __future__ import annotations

from schemalint.flow.data import TAINTED, Data, Foreign
from schemalint.flow.events import Called
from schemalint.flow.merging import guarded
from schemalint.flow.taint import Taint

_WRITES = ("write", "write_text", "write_bytes")


class Files:
    """Those of one function."""

    def __init__(self, written: dict[object, Data]) -> None:
        self._picked: dict[str, list[Taint]] = {}
        """By the name of a call, the arguments that picked the file or address of the latest such call."""
        self._written = written
        """The contents that any function of the tool has written, by the identities of their files."""

    @property
    def are_chosen(self) -> bool:
        """Whether the model has picked or filled any."""
        return bool(self._picked or self._written)

    def record(self, event: Called, pickers: list[Taint]) -> None:
        if pickers:
            self._picked[event.names[0]] = pickers
        elif self._picked:
            self._picked.pop(event.names[0], None)
        content = event.arguments.get(0) if event.method in _WRITES else None
        if content and content.level == TAINTED and event.receiver:
            self._written.update(dict.fromkeys(_identities(event.receiver), guarded(content, event.guards)))

    def picked_by(self, content: Data) -> list[Taint]:
        """The arguments that say where the content was read from."""
        calls = (call for call in self._picked for name in content.names if name.startswith(f"{call}()"))
        return [taint for call in calls for taint in self._picked[call]]

    def content_of(self, path: Data) -> Data | None:
        found = (self._written.get(identity) for identity in _identities(path)) if self._written else ()
        return next(filter(None, found), None)


def _identities(file: Data) -> list[object]:
    """What a file object and its path have in common: the path's text, or the call that made a temporary file."""
    found: list[object] = [text for text in file.texts if len(text) > 1]
    for ref in file.refs:
        if type(ref) is Foreign and ref.name.startswith("tempfile."):
            found.append(ref.name.partition("(")[0])
        elif type(ref) is Foreign and ref.name == "os.fdopen()":
            found += [str(made).partition("(")[0] for made in ref.constants[:1]]
        elif type(ref) is Foreign and ref.name.endswith(".open()"):
            found += ref.constants[:1]
    return found
