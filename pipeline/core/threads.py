"""Working ahead on the next chunks. Polars lets go of the interpreter's lock, so this fills a second core."""

from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

import polars as pl

Given = TypeVar("Given")
Made = TypeVar("Made")
# Each chunk in the works costs its memory, so this does not grow with the machine. POLARS_MAX_THREADS=1 makes it one.
AT_ONCE = min(2, pl.thread_pool_size())


def map_ahead(work: Callable[[Given], Made], inputs: Iterable[Given]) -> Generator[Made, None, None]:
    """Like `map`, but works on the next input meanwhile. Close it to wait for what is still in the works."""
    with ThreadPoolExecutor(AT_ONCE) as pool:
        pending: deque[Future[Made]] = deque()
        remaining = iter(inputs)
        while True:
            try:
                given = next(remaining)
            except StopIteration:
                break
            except Exception:
                # As with `map`, it comes after what the earlier inputs come to.
                yield from (future.result() for future in pending)
                raise
            pending.append(pool.submit(work, given))
            if len(pending) == AT_ONCE:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
