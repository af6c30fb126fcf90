"""What the editors of loaders and adapters share."""
