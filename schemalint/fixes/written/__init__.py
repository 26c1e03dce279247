"""Fixes to values that are written out: in JSON, in YAML, or as Python displays."""
