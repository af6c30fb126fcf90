"""Projects, assortments and their members."""
