"""Starting, listing and following processes."""
