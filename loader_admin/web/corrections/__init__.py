"""Correcting, creating, deleting and restoring entities by hand."""
