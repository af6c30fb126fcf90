"""What goes out in the background: saved exports (`making`, `exports`), large `downloads`, and `notices`."""
