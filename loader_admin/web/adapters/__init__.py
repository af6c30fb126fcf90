"""The list and the editor of adapters."""
