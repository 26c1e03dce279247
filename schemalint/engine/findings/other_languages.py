"""Finds the tools whose code is not Python, by the signs in `rules/other-languages.toml`."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cache
from typing import NamedTuple

from schemalint.catalog import read_toml
from schemalint.engine.projects.configuration import Configurations
from schemalint.engine.projects.discovery import Project
from schemalint.engine.projects.walk import FolderWalker, is_marked
from schemalint.engine.request import Request
from schemalint.engine.units import Outcome
from schemalint.model.finding import Finding
from schemalint.model.report import UnreadSource
from schemalint.model.span import InputError, Span
from schemalint.model.tool import Tool
from schemalint.sources import Sources, other_language

_CAPTURE = "schemalint capture --output tools.json -- COMMAND"

_NOT_SHIPPED = (
    r"(?:[._-](?:test|spec|stories|d|min)|[a-z]Tests?)\.\w+$"
    r"|(?:^|[/\\])(?:[\w.]*Tests?|[\w.]+[._-]tests|spec|e2e|fixtures|__mocks__|vendor)[/\\]"
)
_COMMENT = re.compile(rb"\s*(?://|/?\*|#(?!\[))")
_SUPPRESSION = re.compile(rb"(?m)^[ \t]*(?://|#|/\*)\s*schemalint\s*:\s*ignore\s*\[[^\]]*\b(?:unread-source|meta)\b")
_NODE_SERVER = re.compile(rb'"type"\s*:\s*"node"')
_PROXY = re.compile(rb'"(?:entry_point|command|args)"\s*:\s*(?:\[[^\]]*?)?"[^"]*\bmcp-remote\b')
"""It only forwards to a server at a URL, so it holds no tools."""
_MANIFESTS = ("mcpb", "vscode")


class _Sign(NamedTuple):
    words: list[bytes]
    uses: bytes
    declares: bytes


class _Unread(NamedTuple):
    language: str
    span: Span
    is_suppressed: bool


def unread_sources(project: Project, tools: Iterable[Tool], request: Request) -> list[Outcome]:
    """One for each file, whose language is the finding's variant. A report merges those of a project into one."""
    listed = set(project.documents)
    documents = {tool.span.path: tool.framework for tool in tools if tool.span.path in listed}
    paths = set(project.other_sources)
    # A list of tools must not pass for the whole project because it was named alone.
    if not project.is_walked and any(map(os.path.exists, documents)) and is_marked(project.root):
        walker = FolderWalker(Configurations(request), request.overrides.get("exclude", ()))
        paths.update(filter(other_language, walker.files_by_project(project.root, project.root).get(project.root, ())))
    manifests = frozenset(path for path, framework in documents.items() if framework in _MANIFESTS)
    shipped = sorted(path for path in paths if not re.search(_NOT_SHIPPED, path.removeprefix(project.root)))
    found = [each for path in shipped for each in _in_source(path, request.overlay)]
    may_be_proxy = {"JavaScript", "TypeScript"}.isdisjoint(map(other_language, shipped))
    found = found or [each for path in sorted(manifests) for each in _in_manifest(path, request.overlay, may_be_proxy)]
    languages = sorted({each.language for each in found})
    return [_outcome(each, languages, manifests) for each in found]


def sources_among(outcomes: Iterable[Outcome]) -> list[UnreadSource]:
    findings = (finding for outcome in outcomes for finding in (*outcome.findings, *outcome.suppressed))
    return [UnreadSource(finding.span.path, finding.variant) for finding in findings]


def _outcome(unread: _Unread, languages: list[str], manifests: frozenset[str]) -> Outcome:
    named = " and ".join(filter(None, (", ".join(languages[:-1]), languages[-1])))
    finding = Finding(
        f"tools written in {named} were not checked: schemalint reads only Python code",
        unread.span,
        f"check their definitions with `{_CAPTURE}`, have the code reviewed, and then ignore this rule",
        "warning",
        variant=unread.language,
        rule="unread-source",
    )
    dependencies = manifests | {unread.span.path}
    return Outcome(dependencies, (), (finding,)) if unread.is_suppressed else Outcome(dependencies, (finding,))


def _in_source(path: str, overlay: Mapping[str, bytes]) -> Iterator[_Unread]:
    language = other_language(path) or ""
    # Its own `Sources`, so that the files of a large tree are not all kept.
    with suppress(InputError):
        content = Sources(overlay).read(path).replace(b"\0", b"")
        matches = (match for sign in _signs(language) for match in _declarations(sign, content))
        if match := next(matches, None):
            yield _Unread(language, _span(path, match), bool(_SUPPRESSION.search(content)))


def _in_manifest(path: str, overlay: Mapping[str, bytes], may_be_proxy: bool) -> Iterator[_Unread]:
    with suppress(InputError):
        content = Sources(overlay).read(path).replace(b"\0", b"")
        if (match := _NODE_SERVER.search(content)) and not (may_be_proxy and _PROXY.search(content)):
            yield _Unread("JavaScript", _span(path, match), False)


def _declarations(sign: _Sign, content: bytes) -> Iterator[re.Match[bytes]]:
    if not any(word in content for word in sign.words) or not (use := re.search(sign.uses, content)):
        return
    for match in re.finditer(sign.declares, content):
        is_comment = _COMMENT.match(content, content.rfind(b"\n", 0, match.start()) + 1)
        # A page that documents a server holds its code in a template string.
        is_quoted = all(content.count(b"`", 0, start) % 2 for start in (use.start() or match.start(), match.start()))
        if not is_comment and not is_quoted:
            yield match


def _span(path: str, match: re.Match[bytes]) -> Span:
    *before, start = match.string[: match.start()].decode(errors="replace").removeprefix("\ufeff").split("\n")
    length = len(match[0].splitlines()[0].decode(errors="replace"))
    return Span(path, len(before) + 1, len(start) + 1, len(before) + 1, len(start) + 1 + length)


@cache
def _signs(language: str) -> list[_Sign]:
    return [
        _Sign([word.encode() for word in sign["words"]], sign.get("uses", "").encode(), sign["declares"].encode())
        for sign in read_toml("other-languages.toml")["signs"]
        if language in sign.get("languages", [language])
    ]
