"""Rules of the `naming` family."""
