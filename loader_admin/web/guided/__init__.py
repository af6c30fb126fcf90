"""The guided first load."""
