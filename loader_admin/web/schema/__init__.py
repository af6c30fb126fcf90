"""Types and option sets."""
