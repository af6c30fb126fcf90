"""What the first records of a nested file show: their ids, and their lists of names and values. See `nested`."""
