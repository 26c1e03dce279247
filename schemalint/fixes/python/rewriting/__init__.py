"""The rewrites, in LibCST. Only the piece that changes is parsed, so a long file costs no more than a short one."""

from __future__ import annotations

import libcst as cst

from schemalint.fixes.changes import EditString, RaiseInstead, Retype, SyntaxChange, WrapSignature
from schemalint.fixes.python.rewriting import returns, signatures, strings


def rewritten(source: str, change: SyntaxChange, newline: str) -> str:
    config = cst.PartialParserConfig(default_newline=newline)
    match change:
        case EditString(edits):
            # The parentheses let the pieces of a string stand on several lines.
            return strings.edit_string(cst.parse_module(f"({source})", config), dict(edits)).code[1:-1]
        case Retype(form):
            return signatures.retype(cst.parse_module(f"({source})", config), form).code[1:-1]
        case WrapSignature(header, margin, inner):
            return signatures.wrap_signature(header, margin, inner).replace("\n", newline)
        case RaiseInstead():
            return returns.raise_instead(cst.parse_module(source, config), change).code
