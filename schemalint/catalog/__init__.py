"""Loads the data in `rules/`: rule pages, word lists, library models and provider limits."""

import os
from typing import Any

import schemalint_rules
import tomli

RULES_FOLDER = os.path.dirname(schemalint_rules.__file__)


def list_folder(*folders: str) -> list[str]:
    return sorted(os.listdir(os.path.join(RULES_FOLDER, *folders)))


def read_text(*parts: str) -> str:
    with open(os.path.join(RULES_FOLDER, *parts), encoding="utf-8") as file:
        return file.read()


def read_toml(*parts: str) -> dict[str, Any]:
    return tomli.loads(read_text(*parts))
