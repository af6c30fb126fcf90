"""Runs a command, and prints its seconds and peak KiB after its output.

A child's peak memory starts at that of its parent, so the parent must be a process as small as this one.
"""

import os
import sys
import time

started = time.perf_counter()
_, outcome, usage = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ), 0)
print(f"\n{time.perf_counter() - started} {usage.ru_maxrss}", end="")
sys.exit(os.waitstatus_to_exitcode(outcome))
