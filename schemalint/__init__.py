"""A linter and static analyser for the tools that you give to language models."""

__version__ = "0.1.0"
