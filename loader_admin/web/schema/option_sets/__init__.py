"""Option sets and their options."""
