"""Files that are dropped without a loader: matching each to one, and starting its load."""
