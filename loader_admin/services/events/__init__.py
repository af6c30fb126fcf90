"""What sets transfers going: an event (`announcing`), a time (`timers`), or a person (`queueing`).

All of it only writes rows, in the caller's transaction, so that nothing happens for what is rolled back.
"""
