"""Saved exports and their deliveries."""
