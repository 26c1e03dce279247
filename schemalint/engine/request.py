"""What a front asks of the engine."""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

from schemalint.model.tool import NOTHING

if TYPE_CHECKING:
    from schemalint.engine.process_cache import ProcessCache

Progress = Callable[[float], None]
"""Takes the share of the work that is done, from 0 to 1."""


class UsageError(ValueError):
    """A path, a setting or a baseline is wrong, so that the run cannot start."""


class Request(NamedTuple):
    paths: tuple[str, ...] = (".",)
    overrides: Mapping[str, Any] = NOTHING
    """Settings to lay over each project's own, under their names in the settings file."""
    overlay: Mapping[str, bytes] = NOTHING
    """Contents to use instead of the disk's, by absolute path. The files need not exist."""
    config: str | None = None
    """A settings file to use for every project."""
    config_folder: str | None = None
    """Where that file's patterns start, if not at its own folder."""
    force_exclude: bool = False
    """Skip named files that a walk would skip."""
    folds_habits: bool = True
    """An editor marks each place instead, and offers its fix or suppression there."""
    cache: bool = False
    jobs: int = 1
    progress: Progress = lambda share: None
    process_cache: "ProcessCache | None" = None
    """Kept by a caller that runs again and again with one job."""
