"""The list, the editor and the versions of loaders."""
