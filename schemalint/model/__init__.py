"""Plain frozen data that every other layer shares.

The types are named tuples because dataclasses cost a millisecond each at start-up.
"""
