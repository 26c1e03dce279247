"""Measures schemalint's speed and memory on published servers. Run `python -m benchmarks` in the checkout."""
