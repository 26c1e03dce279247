"""Turns the intents of findings into text edits, and writes them safely.

A fix is first planned, with `ast` or a document's scanner; that alone decides whether it can be made.
LibCST is slow to import, so it loads only when a plan's text is asked for.
"""

from schemalint.fixes.applying import Change, apply
from schemalint.fixes.patches import patch
from schemalint.fixes.rendering import confirm, render
from schemalint.fixes.writing import write

__all__ = ["Change", "apply", "confirm", "patch", "render", "write"]
