"""Tells how to install an optional part that is missing."""

from __future__ import annotations

import json
import shlex
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from schemalint.engine.request import UsageError


@contextmanager
def needs_extra(extra: str, command: str) -> Iterator[None]:
    """For the imports of a command. A package that is too old fails to import as well."""
    try:
        yield
    except ImportError as error:
        raise UsageError(f"`schemalint {command}` needs the `{extra}` extra ({error}). {_advice(extra)}") from None


def _advice(extra: str) -> str:
    """Name the place that this copy came from: on PyPI, the bare name may be another project's."""
    from importlib.metadata import distributions

    records = (each.read_text("direct_url.json") for each in distributions(name="schemalint"))
    origin = json.loads(next(filter(None, records), "{}"))
    pip = [sys.executable, "-m", "pip", "install"]
    if not origin:
        return f"In a clone of schemalint, run:\n  {shlex.join([*pip, f'.[{extra}]'])}"
    url = origin["url"]
    if checkout := origin.get("vcs_info"):
        url = f"{checkout['vcs']}+{url}@{checkout['commit_id']}"
    if origin.get("dir_info", {}).get("editable"):
        from urllib.parse import urlsplit
        from urllib.request import url2pathname

        return f"Install it with:\n  {shlex.join([*pip, '-e', f'{url2pathname(urlsplit(url).path)}[{extra}]'])}"
    return f"Install it with:\n  {shlex.join([*pip, f'schemalint[{extra}] @ {url}'])}"
