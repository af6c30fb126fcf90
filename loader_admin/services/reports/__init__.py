"""Answers questions about what loads have done."""
