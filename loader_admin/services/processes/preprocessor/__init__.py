"""Calling a preprocessor (`calls`), taking its callbacks (`callbacks`) and keeping its credentials (`secrets`)."""
