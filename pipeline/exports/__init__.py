"""The files of saved exports that have columns of their own, and the `presets` for shops."""
