"""Type annotations as JSON Schema. `...` stands for an unknown value, and as a key for unknown further keywords."""
