"""`schemalint server`"""

from __future__ import annotations

import gc

import click

from schemalint.cli.extras import needs_extra


@click.command("server")
# Some clients add this flag unasked.
@click.option("--stdio", is_flag=True, hidden=True, expose_value=False)
def command() -> None:
    """Run the language server on standard input and output. An editor starts it."""
    with needs_extra("lsp", "server"):
        from schemalint.lsp.server import server

    gc.enable()  # Unlike the other commands, this one runs for hours.
    server.start_io()
