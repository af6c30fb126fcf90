"""`python -m tests.guards.capped ARGUMENTS` is `loader-admin` under caps on memory and time."""

import os
import resource
import subprocess
import sys

from pipeline.core.limits import MIB

MEMORY_BYTES = 512 * MIB
# Processor time, so that a busy machine does not fail a test.
CPU_SECONDS = 20
COMMAND = [sys.executable, "-m", __name__]


def refusal(installation, *arguments):
    """What the command printed. One that the caps end has another exit status, or a traceback."""
    done = subprocess.run(
        [*COMMAND, *map(str, arguments)], env=installation.environment, capture_output=True, text=True, timeout=300
    )
    assert (done.returncode, "Traceback" in done.stderr) == (1, False), done.stdout + done.stderr
    return done.stdout + done.stderr


if __name__ == "__main__":
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_BYTES, MEMORY_BYTES))
    resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS))
    # Each thread's stack and heap count toward the cap, however little of them is used.
    threads = {"POLARS_MAX_THREADS": "2", "MALLOC_ARENA_MAX": "2"}
    os.execve(sys.executable, [sys.executable, "-m", "loader_admin", *sys.argv[1:]], os.environ | threads)
