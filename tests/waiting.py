import time

PATIENCE_SECONDS = 60


def wait_for(find, what="the condition"):
    """The first truthy answer of `find`."""
    deadline, pause = time.monotonic() + PATIENCE_SECONDS, 0.05
    while not (found := find()):
        assert time.monotonic() < deadline, f"Gave up waiting for {what}"
        time.sleep(pause)
        # Each question takes processor time from the server that is being waited for.
        pause = min(1.5 * pause, 0.3)
    return found
