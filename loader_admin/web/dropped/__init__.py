"""Files dropped on Home, each matched to its loader."""
