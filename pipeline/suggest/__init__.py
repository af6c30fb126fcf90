"""Suggests rules: for a first file, for what an adapter leaves open, and for a dropped file."""
