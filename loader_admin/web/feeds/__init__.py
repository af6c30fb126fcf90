"""A feed under today's rules."""
