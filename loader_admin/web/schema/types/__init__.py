"""Entity types and their properties."""
