"""Calling a preprocessor (`calls`) and waiting for its callbacks (`callbacks`)."""
