"""Finds servers and tools in Python projects and in documents."""
