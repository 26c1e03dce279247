"""Tools in JSON and YAML files."""

from __future__ import annotations

import os
import re

from schemalint.documents import parse_document
from schemalint.model.span import InputError
from schemalint.model.tool import Server
from schemalint.readers.shapes import find_servers
from schemalint.sources import Sources

# Every shape has one of these words. They lack a first letter where its case varies.
_WORDS = (b"ools", b"unction", b"nputSchema", b"_schema", b"parameters", b"arguments", b"sponseSchema", b"JsonSchema")

_COLON = r"""["']?\s*:\s*"""
_SIGNS_OF_TOOLS = (
    rf"\b(?:inputSchema|input_schema|toolSpec|function(?:D|_d)eclarations|languageModelTools|functionSchema){_COLON}",
    rf"""\bparameters(?:JsonSchema)?{_COLON}(?:\{{\s*)?["']?(?:type{_COLON}["']?(?i:object|dict)|properties)\b""",
    rf"""\bfunction{_COLON}(?:\{{\s*)?["']?name{_COLON}[^\n,]{{1,130}}[\s,]*["']?(?:description|parameters)\b""",
    rf"""\b(?:tools|functions){_COLON}\[\s*(?:\Z|\{{\s*(?:\Z|["']?(?:name|type|description)\b))""",
    rf"""\btools{_COLON}-\s+(?:type: ["']?function|name:[^\n]*\n\s*description:)""",
    rf"""\barguments{_COLON}\[\s*\{{[^{{}}]{{0,300}}"desc"{_COLON}""",
    rf"""\btype{_COLON}["']?json_schema\b""",
)


def may_hold_tools(content: bytes) -> bool:
    """A quick test that spares most files a parse."""
    # Without their zero bytes, ASCII words read the same in UTF-16 and UTF-32.
    content = content.replace(b"\0", b"")
    is_described_list = b"[" in content[:8] and b'"description"' in content
    return is_described_list or any(word in content for word in _WORDS)


def read_document(path: str, sources: Sources) -> list[Server]:
    """Raises `InputError` for a file that cannot be read, or that shows signs of tools and cannot be parsed."""
    content = sources.read(path)
    try:
        document = parse_document(path, sources.text(path))
    except InputError:
        if _shows_signs_of_tools(content):
            raise
        return []
    return find_servers(document.values, document.place, os.path.basename(path).partition(".")[0])


def _shows_signs_of_tools(content: bytes) -> bool:
    """Tells a broken list of tools from the templates and fixtures that are not meant to parse."""
    text = content.replace(b"\0", b"").decode("ascii", "ignore")
    return any(re.search(sign, text) for sign in _SIGNS_OF_TOOLS)
