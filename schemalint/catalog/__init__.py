"""Loads the data in `rules/`: rule pages, word lists, library models and provider limits."""

from pathlib import Path

import schemalint_rules

RULES_FOLDER = Path(schemalint_rules.__file__).parent
