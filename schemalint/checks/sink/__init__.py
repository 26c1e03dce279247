"""Rules of the `sink` family."""
