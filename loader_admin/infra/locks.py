"""Locks that end with their holder, even after `kill -9`: files on SQLite, advisory locks on PostgreSQL."""

import hashlib
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager

from django.conf import settings
from django.db import connection
from filelock import FileLock, Timeout

# A machine that vanishes closes no connection, and by default the server would keep its locks for two hours.
_NOTICE_A_DEAD_HOLDER = "SET tcp_keepalives_idle = 20; SET tcp_keepalives_interval = 5; SET tcp_keepalives_count = 4"


@contextmanager
def lock(name: str, *, wait: bool = True, shared: bool = False) -> Iterator[bool]:
    """Take a lock, and yield whether that worked. A thread may take one that it already holds.

    Several can hold it `shared`, except on SQLite, which has one writer anyway.
    """
    with _advisory_lock(name, wait, shared) if connection.vendor == "postgresql" else _file_lock(name, wait) as taken:
        yield taken


def is_free(name: str) -> bool:
    with lock(name, wait=False) as is_taken:
        return is_taken


def catalog_lock(*, shared: bool = False) -> AbstractContextManager[bool]:
    """The lock that commits, schema edits and pruning hold. Take it before opening a transaction."""
    return lock("catalog", shared=shared)


@contextmanager
def _file_lock(name: str, wait: bool) -> Iterator[bool]:
    file_lock = FileLock(settings.DATA_DIR / "locks" / name, is_singleton=True)
    try:
        file_lock.acquire(blocking=wait)
    except Timeout:
        yield False
        return
    try:
        yield True
    finally:
        file_lock.release()


@contextmanager
def _advisory_lock(name: str, wait: bool, shared: bool) -> Iterator[bool]:
    mode = "_shared" if shared else ""
    key = int.from_bytes(hashlib.sha256(name.encode()).digest()[:8], signed=True)
    with connection.cursor() as cursor:
        cursor.execute(_NOTICE_A_DEAD_HOLDER)
        take = f"true, pg_advisory_lock{mode}" if wait else f"pg_try_advisory_lock{mode}"
        cursor.execute(f"SELECT {take}(%s)", [key])
        taken = cursor.fetchone()[0]
    session = connection.connection
    try:
        yield taken
    finally:
        # A session that has been lost took its locks with it.
        if taken and not session.closed:
            with connection.cursor() as cursor:
                cursor.execute(f"SELECT pg_advisory_unlock{mode}(%s)", [key])
