"""Runs the steps, on every chunk of a load or on a few rows of a feed."""
