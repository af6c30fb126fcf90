"""A cell's trace."""
