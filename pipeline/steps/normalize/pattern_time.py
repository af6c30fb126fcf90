"""Bounds the time of `regex_replace`.

One search takes linear time, but a pattern such as `.*x|y` searches to the cell's end for every match, and Polars
cannot be interrupted. So long cells are first tried in a child process, which a timer ends.
"""

import json
import signal
import subprocess
import sys

import polars as pl

from pipeline.core.codes import EXPRESSION_TIME_LIMIT
from pipeline.core.issues import StopLoad
from pipeline.core.limits import MIB, Limits
from pipeline.core.names import quote
from pipeline.core.table import MEMBER_SEPARATOR

# At worst a cell costs a nanosecond for each pair of its bytes: 4 s for a MiB of short cells, and 1 s for these pairs.
_SHORT_CELL_BYTES = 4096
_HARMLESS_PAIRS = 10**9
_TRIAL = """
import json, signal, sys, polars
cells, pattern, seconds = json.load(sys.stdin)
signal.signal(signal.SIGPROF, signal.SIG_DFL)
signal.setitimer(signal.ITIMER_PROF, seconds)
polars.Series(cells).str.count_matches(pattern)
"""


def require_quick(pattern: str, text: pl.Series, title: str, name: str, limits: Limits) -> None:
    """Raises StopLoad if the pattern needs longer than an expression may take, for each MiB of long cells."""
    long = text.filter(text.str.len_bytes() > _SHORT_CELL_BYTES)
    cells = [member for cell in long for member in {cell, *cell.split(MEMBER_SEPARATOR)}]
    sizes = [len(cell.encode()) for cell in cells]
    if sum(size**2 for size in sizes) < _HARMLESS_PAIRS:
        return
    request = json.dumps([cells, pattern, limits.expression_seconds * max(1, sum(sizes) / MIB)])
    trial = subprocess.run([sys.executable, "-P", "-c", _TRIAL], input=request.encode(), check=False)
    if trial.returncode == -signal.SIGPROF:
        message = (
            f"{title} passed the time limit of {limits.expression_seconds} s on the long cells of {quote(name)}. "
            "Take .* out of its pattern, or put a truncate rule before it."
        )
        raise StopLoad(EXPRESSION_TIME_LIMIT, message, column=name)
    trial.check_returncode()
