"""The formats of `check`. Each module defines `render(report, sources, colour) -> str`."""
