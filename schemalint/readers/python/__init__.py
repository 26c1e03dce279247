"""Finds the tools of a Python project by following its start-up code."""

from __future__ import annotations

from schemalint.model.settings import Settings
from schemalint.python.interpreter import Interpreter
from schemalint.readers.python.declarations import Declaration, declarations
from schemalint.readers.python.explorer import Explorer
from schemalint.readers.python.registry import Registry

__all__ = ["Declaration", "read_python"]


def read_python(interpreter: Interpreter, settings: Settings) -> list[Declaration]:
    registry = Registry(interpreter, settings)
    Explorer(registry).explore()
    for finish in registry.finishing:
        finish()
    return declarations(registry)
