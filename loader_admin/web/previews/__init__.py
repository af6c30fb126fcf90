"""The preview beside an editor."""
