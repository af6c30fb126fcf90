"""What a process changes, and approving or undoing it."""
