"""Rules of the `result` family."""
