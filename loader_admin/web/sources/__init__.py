"""Who says what: the pages of disagreements and of deleted entities."""
