"""A step's result."""
