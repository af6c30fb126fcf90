"""Helps people to write rules: the guided load, fixes, the inbox, previews and dropped files."""
