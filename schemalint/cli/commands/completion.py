"""`schemalint completion`"""

from __future__ import annotations

import click
from click.shell_completion import BashComplete, FishComplete, ShellComplete, ZshComplete

from schemalint.cli.streams import emit

_SHELLS: dict[str, type[ShellComplete]] = {"bash": BashComplete, "fish": FishComplete, "zsh": ZshComplete}


@click.command("completion")
@click.argument("shell", type=click.Choice(list(_SHELLS)))
@click.pass_context
def command(context: click.Context, shell: str) -> None:
    """Print a shell's completion script.

    For bash, add to ~/.bashrc: eval "$(schemalint completion bash)"
    """
    emit(_SHELLS[shell](context.find_root().command, {}, "schemalint", "_SCHEMALINT_COMPLETE").source())
