"""Writing tables and entities as files."""
