"""Fixes to Python code. `ast` decides what changes; `rewriting` has the parts that take LibCST."""
