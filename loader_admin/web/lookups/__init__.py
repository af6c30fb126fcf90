"""The editor of lookups."""
