"""Parses Python that may be newer than the running interpreter.

LibCST is not used for this: it cannot read adjacent t-strings, and a long chain of operators crashes the process.
"""

from __future__ import annotations

import ast
import warnings


def parse(text: str) -> ast.Module:
    """The tree, with the positions that the newest Python gives. Raises `SyntaxError`.

    A node that the running `ast` lacks, such as `TypeAlias` or `TemplateStr`, gets a class of that name.
    """
    with warnings.catch_warnings():
        # Invalid escapes in the analysed code are not ours to report.
        warnings.simplefilter("ignore")
        try:
            return ast.parse(text)
        except SyntaxError as error:
            native = error
        from schemalint.python.newer_syntax.masking import parse_masked

        try:
            return parse_masked(text)
        except SyntaxError as error:
            # The interpreter's own error stands, unless all that stopped it was newer syntax further up.
            raise (error if (error.lineno or 0) > (native.lineno or 0) else native) from None
