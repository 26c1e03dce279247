"""Rules of the `authority` family."""
