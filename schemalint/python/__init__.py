"""What a Python project means, worked out without running it."""
