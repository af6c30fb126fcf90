"""The guided first load: from a file that no loader knows to its type, adapter, loader and dry run."""
