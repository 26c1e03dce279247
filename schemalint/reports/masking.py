"""Takes the credentials out of what is reported. Reports reach more readers than the files that they quote."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cache
from typing import Any

from schemalint.model.ability import Ability
from schemalint.model.finding import Finding
from schemalint.model.report import Factor, RatedTool, Report
from schemalint.model.span import InputError, Label
from schemalint.model.tool import Tool
from schemalint.redaction import Secrets, credentials_in, is_credential
from schemalint.sources import Sources, is_notebook

Search = Callable[..., set[str]]
"""Stands in for `credentials_in`, and may remember its answers."""

_VALUE_KEYWORDS = ("default", "const", "example", "examples", "enum")


def masked_report(
    report: Report, sources: Sources, search: Search | None, *, with_definitions: bool, with_details: bool
) -> tuple[Report, Sources]:
    """The report and the text of its files, both with every secret masked that either gives away.

    Without details, a finding keeps no help, trace or fix, and a tool no reasons for its risk.
    """
    if not (report.findings or report.problems or with_definitions):
        return report, sources
    named = {name for finding in report.findings for name in finding.tools}
    tools = [rated.tool for rated in report.tools if with_definitions or rated.tool.name in named]
    findings = [each for finding in report.findings for each in (finding, *finding.merged)]
    labels = (label for finding in findings for label in finding.trace + finding.related)
    paths = {each.span.path for each in findings} | {each.span.path for each in labels}
    paths.update(tool.span.path for tool in tools)
    search = search or cache(credentials_in)
    masker = Masker([*_in_files(paths, sources, search), *credentials_of(tools)], search)
    if not with_details:
        report = _without_details(report)
    report = report._replace(
        findings=tuple(map(masker.finding, report.findings)),
        problems=tuple(problem._replace(message=masker.text(problem.message)) for problem in report.problems),
        unresolved=masker.labels(report.unresolved),
        tools=tuple(
            rated._replace(
                tool=masker.tool(rated.tool) if with_definitions else rated.tool,
                factors=tuple(Factor(masker.text(reason), points) for reason, points in rated.factors),
                abilities=tuple(map(masker.ability, rated.abilities)),
                unknown=rated.unknown and masker.labels((rated.unknown,))[0],
            )
            for rated in report.tools
        ),
    )
    return report, _MaskedSources(sources, masker)


def _without_details(report: Report) -> Report:
    findings = (Finding(it.message, it.span, "", it.severity, tools=it.tools, rule=it.rule) for it in report.findings)
    return report._replace(
        findings=tuple(findings), tools=tuple(RatedTool(rated.tool, rated.risk, ()) for rated in report.tools)
    )


def credentials_of(tools: Iterable[Tool]) -> Iterator[str]:
    """The values that schemas give for parameters such as `password`; in a file they may stand far from the name."""
    pending: list[tuple[str, Any]] = [("", tool.input_schema) for tool in tools]
    for name, node in pending:
        if isinstance(node, list):
            pending += ((name, inner) for inner in node)
        elif isinstance(node, dict):
            for key, inner in node.items():
                if key in _VALUE_KEYWORDS:
                    values = inner if isinstance(inner, list) else [inner]
                    yield from (value for value in values if isinstance(value, str) and is_credential(name, value))
                elif key == "properties" and isinstance(inner, dict):
                    pending += ((str(own), schema) for own, schema in inner.items())
                elif not isinstance(inner, str):
                    pending.append((name, inner))


class Masker:
    def __init__(self, known: Iterable[str], search: Search = credentials_in) -> None:
        # A password such as "postgres" is a word of many a message, so it counts only where it is quoted as a value.
        values = {form for value in known for form in (value, json.dumps(value)[1:-1])}
        words = {value for value in values if value.isalpha() and value.islower()}
        self.secrets = Secrets(values - words, quoted=words)
        self.text = cache(self.mask)
        self._search = search

    def mask(self, text: str, *, is_yaml: bool = False) -> str:
        holds_any = self._search(text, is_yaml=is_yaml)
        return self.secrets.mask(text, is_yaml=is_yaml) if holds_any else self.secrets.mask_known(text)

    def finding(self, finding: Finding) -> Finding:
        if fix := finding.fix:
            # A masked edit would write the mask into the code.
            is_clean = all(self.text(edit.text) == edit.text for edit in fix.edits)
            fix = fix._replace(title=self.text(fix.title), edits=fix.edits if is_clean else ())
        return finding._replace(
            message=self.text(finding.message),
            help=self.text(finding.help),
            group=self.text(finding.group),
            trace=self.labels(finding.trace),
            related=self.labels(finding.related),
            fix=fix,
            merged=tuple(map(self.finding, finding.merged)),
        )

    def ability(self, ability: Ability) -> Ability:
        return ability._replace(what=self.text(ability.what), target=self.text(ability.target))

    def tool(self, tool: Tool) -> Tool:
        return tool._replace(
            description=self.data(tool.description),
            input_schema=self.data(tool.input_schema),
            output_schema=self.data(tool.output_schema),
            annotations=self.data(dict(tool.annotations)),
        )

    def data(self, value: Any, name: str = "") -> Any:
        if isinstance(value, dict):
            return {key: self.data(inner, str(key)) for key, inner in value.items()}
        if isinstance(value, list):
            return [self.data(inner) for inner in value]
        if not isinstance(value, str):
            return value
        is_given = name in ("", *_VALUE_KEYWORDS) and value in self.secrets.quoted
        return "*" * len(value) if is_given or (" " not in value and is_credential(name, value)) else self.text(value)

    def labels(self, labels: tuple[Label, ...]) -> tuple[Label, ...]:
        return tuple([Label(span, self.text(message)) for span, message in labels])


class _MaskedSources(Sources):
    def __init__(self, sources: Sources, masker: Masker) -> None:
        super().__init__()
        self._sources = sources
        self._masker = masker

    def read(self, path: str) -> bytes:
        return self._sources.read(path)

    def text(self, path: str) -> str:
        return self._masker.mask(self._sources.text(path), is_yaml=_is_yaml(path))

    def written_lines(self, path: str, cell: int = 0) -> list[str]:
        if not is_notebook(path):
            return self.lines(path)
        return self._masker.text("\n".join(self._sources.written_lines(path, cell))).split("\n")


def _in_files(paths: Iterable[str], sources: Sources, search: Search) -> Iterator[str]:
    for path in paths:
        with suppress(InputError):
            yield from search(sources.text(path), is_yaml=_is_yaml(path))


def _is_yaml(path: str) -> bool:
    return path.lower().endswith((".yaml", ".yml"))
