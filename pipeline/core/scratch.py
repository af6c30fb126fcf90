"""Temporary files that need a name, and that a killed process therefore leaves behind."""

import fcntl
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import IO

_PREFIX = "loader-admin-copy-"


def temporary_copy() -> IO[bytes]:
    """A file that goes when it is closed or else, if its process is killed, when the next is made."""
    _remove_abandoned_copies()
    copy = tempfile.NamedTemporaryFile(prefix=_PREFIX)  # noqa: SIM115, the caller closes it
    fcntl.flock(copy, fcntl.LOCK_SH)
    return copy


def close_copy(copy: IO[bytes]) -> None:
    """Closing frees its lock, and another process may then remove it as abandoned before this one does."""
    with suppress(FileNotFoundError):
        copy.close()


def _remove_abandoned_copies() -> None:
    """One in use is locked, or still empty."""
    for path in Path(tempfile.gettempdir()).glob(f"{_PREFIX}*"):
        with suppress(OSError):
            if path.stat().st_size:
                with path.open("rb") as copy:
                    fcntl.flock(copy, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    path.unlink()
