"""What the pages of fetches, deliveries and notices share, and those of a loader's fetches."""
