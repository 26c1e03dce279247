from schemalint.reports.formats.concise import render

__all__ = ["render"]
