import time

PATIENCE_SECONDS = 60


def wait_for(find, what="the condition"):
    """The first truthy answer of `find`."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (found := find()):
        assert time.monotonic() < deadline, f"Gave up waiting for {what}"
        time.sleep(0.05)
    return found
