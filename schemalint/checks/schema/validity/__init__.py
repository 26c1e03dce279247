"""The tests behind `invalid-schema`."""
