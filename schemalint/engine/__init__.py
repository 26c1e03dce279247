"""Runs the other layers in order: discovery, analysis, triage, and the fix loop around them."""
