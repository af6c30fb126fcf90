"""Work that is due: claiming it, attempting it, and finding it again after a crash."""
