"""Processes: everything that changes the catalog.

`actions` starts and steers them, and `running` makes them jobs. Each of the `kinds` plans its changes, which
`committing` compares, holds for review or commits. `overview`, `timeline`, `review` and `history` read them.
"""
