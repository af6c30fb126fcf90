"""From constructed rows to a change set: what a load, or its undo, would do to the catalog."""
