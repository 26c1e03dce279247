"""Asks a running MCP server for its tool list. The modules of this package need the `capture` extra."""


class CaptureError(Exception):
    """The server gave no complete tool list. The message names the cause."""
