"""Compares two tool surfaces, from paths or from git revisions."""
