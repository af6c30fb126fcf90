"""A file that arrives without a loader: whose it is, and which of its headers have been renamed."""
