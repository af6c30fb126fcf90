"""Users: the `administrators` of whom one must stay, their API `tokens` and the end of `lockouts`."""
