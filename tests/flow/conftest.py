import re
import textwrap
from collections import Counter
from functools import partial

import pytest

KINDS = {
    "sql-injection": "sql",
    "shell-injection": "shell",
    "argument-injection": "argv",
    "code-injection": "eval",
    "path-traversal": "path",
    "request-forgery": "url",
    "template-injection": "template",
    "unsafe-deserialization": "deserialize",
}
HEADER = """\
import ast, asyncio, base64, contextlib, functools, ipaddress, json, os, pickle, re, shlex, shutil, socket, sqlite3
import string, subprocess, sys, threading, uuid
from dataclasses import dataclass
from enum import Enum
from pathlib import Path
from typing import Annotated, Literal, Protocol
from urllib.parse import quote, unquote, urljoin, urlparse

import httpx, jinja2, requests, yaml
from mcp.server.fastmcp import Context, FastMCP
from pydantic import AfterValidator, BaseModel, Field, field_validator, model_validator

mcp = FastMCP("test")
db = sqlite3.connect("test.db")
ROOT = Path("/srv/files").resolve()
ALLOWED = {"a", "b"}
"""
MARKER = re.compile(rf"# ((?:{'|'.join(KINDS.values())})(?: by design)?)$")


def kind_of(finding):
    return KINDS[finding.rule] + (" by design" if finding.variant.startswith("by design") else "")


@pytest.fixture
def sinks(lint):
    """The sink findings of a server, which is given the usual imports. Other files are keywords."""

    def run(source, others=None, **settings):
        files = {"server.py": HEADER + textwrap.dedent(source), **(others or {})}
        # That rule has tests of its own, and would report the path of every fixed host.
        return lint(files, select="sink", ignore=["url-path-injection"], **settings)

    return run


@pytest.fixture
def as_marked(sinks):
    """Assert that exactly the lines that end in `# sql`, `# path by design` and so on are reported."""

    def run(source, others=None, **settings):
        files = {"server.py": HEADER + textwrap.dedent(source)}
        files.update({name: textwrap.dedent(text) for name, text in (others or {}).items()})
        lines = {name: text.splitlines() for name, text in files.items()}
        marked = [
            (line.strip(), number, found[1])
            for text in lines.values()
            for number, line in enumerate(text, 1)
            if (found := MARKER.search(line))
        ]
        findings = sinks(source, others, **settings)
        reported = [
            (
                next(text for name, text in lines.items() if it.span.path.endswith(name))[it.span.line - 1].strip(),
                it.span.line,
                kind_of(it),
            )
            for finding in findings
            # The calls that a path goes on to are one finding.
            for it in {part.span: part for part in finding.merged or [finding]}.values()
        ]
        missed, unexpected = Counter(marked) - Counter(reported), Counter(reported) - Counter(marked)
        assert not missed and not unexpected, f"missed: {list(missed)}\nunexpected: {list(unexpected)}"
        return findings

    return run


@pytest.fixture
def verdict(sinks):
    """What is reported for the body of a tool that takes `x`, `y`, `items` and `table`."""

    def run(body, helpers="", **settings):
        tool = "@mcp.tool()\nasync def tool(x: str, y: str, items: list[str], table: dict, flag: bool, n: int):\n"
        source = textwrap.dedent(helpers) + "\n" + tool + textwrap.indent(textwrap.dedent(body).strip(), "    ")
        return ", ".join(sorted(kind_of(finding) for finding in sinks(source, **settings)))

    return run


@pytest.fixture
def shown(verdict):
    """As `verdict`, without the notes."""
    return partial(verdict, min_severity="warning")
