"""Shows what rules do to a feed: its live rows, previews, impacts and traces."""
