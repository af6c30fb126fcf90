"""Processes: starting and steering them (`actions`), waking a worker (`queue`) and running them (`running`)."""
