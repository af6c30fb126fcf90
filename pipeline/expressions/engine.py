"""The child process that runs JavaScript. It imports nothing of ours, so that it starts quickly.

A request is two lines: `[function, asCondition, lookups]` and a batch, both JSON.
The reply is one line, which is empty if memory ran out.
"""

import json
import signal
import sys
from functools import cache
from pathlib import Path
from typing import Any

import quickjs


def serve(units: str, seconds: float, memory: int, longest: int) -> None:
    # The engine's own time limit cannot interrupt every built-in method. This signal ends the process anywhere.
    for ending in (signal.SIGPROF, signal.SIGINT, signal.SIGPIPE):
        signal.signal(ending, signal.SIG_DFL)
    context = quickjs.Context()
    runtime, *parts = (
        context.eval(Path(__file__).with_name(f"{name}.js").read_text("utf-8"))
        for name in ("runtime", "readings", "comparisons")
    )
    prepare = runtime(*parts, units)
    context.set_memory_limit(memory)

    @cache
    def prepared(request: bytes) -> Any:
        function, as_condition, lookups = json.loads(request)
        return prepare(context.eval(function), as_condition, longest, json.dumps(lookups))

    while (request := sys.stdin.buffer.readline()) and (batch := sys.stdin.buffer.readline()):
        signal.setitimer(signal.ITIMER_PROF, seconds)
        try:
            reply = prepared(request)(batch.decode()) or ""
        except (quickjs.JSException, MemoryError):  # The runtime catches whatever else an expression throws.
            reply = ""
        signal.setitimer(signal.ITIMER_PROF, 0)
        sys.stdout.buffer.write(f"{reply}\n".encode())
        sys.stdout.buffer.flush()


if __name__ == "__main__":
    serve(sys.argv[1], *map(json.loads, sys.argv[2:]))
