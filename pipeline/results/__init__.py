"""Step results: each step stores only the columns that it changed, and a manifest says where the rest are."""
