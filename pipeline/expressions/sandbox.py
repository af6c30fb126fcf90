"""The JavaScript engine: no host access, frozen globals, and limits on time and memory."""

import json
import os
import signal
import subprocess
import sys
import weakref
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from enum import IntEnum
from functools import lru_cache
from pathlib import Path
from typing import Any

import quickjs

from pipeline.core.codes import EXPRESSION_FAILED, EXPRESSION_MEMORY_LIMIT, EXPRESSION_TIME_LIMIT
from pipeline.core.issues import StopLoad
from pipeline.core.limits import MIB, Limits
from pipeline.core.names import quote
from pipeline.core.units import SIZES
from pipeline.expressions.placeholders import translate

_PARSED = "parsed"
_OUT_OF_MEMORY = b"\n"

Batch = tuple[int, list[list[Any]]]  # its height, and the values of each of the function's parameters


class AnswerKind(IntEnum):
    """What an expression gave for a row. The same numbers as in runtime.js."""

    TEXT = 0
    NUMBER = 1
    BOOLEAN = 2
    LIST = 3  # the text is a JSON array of texts
    FAILED = 4  # the text is the reason
    STOPPED = 5  # it needed a cell that was null, and the text is that column's place


def _function(source: str, brackets: str = "()") -> str:
    script = translate(source)
    return f"(function ({script.parameters}) {{ 'use strict'; return {brackets[0]}{script.code}\n{brackets[1]}; }})"


def subject(source: str, name: str) -> str:
    """How a general error names an expression."""
    return f"The expression {quote(source)} for {quote(name)}"


@lru_cache(maxsize=512)
def check_syntax(source: str) -> None:
    """Raises ValueError unless `source` is one JavaScript expression. None of it runs."""
    context = quickjs.Context()
    # Source that closes one kind of bracket to get out of its wrapper cannot also close the other.
    for brackets in ("()", "[]"):
        try:
            context.eval(f"throw '{_PARSED}'; {_function(source, brackets)}")
        except (quickjs.JSException, quickjs.StackOverflow) as error:
            if (problem := str(error).partition("\n")[0]) != _PARSED:
                raise ValueError(
                    f"This is not a JavaScript expression ({problem.removeprefix('SyntaxError: ')}). Check its "
                    "brackets and quotes. Text goes in quotes, also around a column: 'Size {size}'."
                ) from None


class Sandbox:
    """Owns an engine process, which starts on first use and ends with this object."""

    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self._engine: subprocess.Popen[bytes] | None = None

    def start(self) -> subprocess.Popen[bytes]:
        """The engine, which takes a twentieth of a second to be ready."""
        if self._engine is None or self._engine.returncode is not None:
            limits = (self._limits.expression_seconds, self._limits.expression_bytes, self._limits.cell_bytes)
            script = Path(__file__).with_name("engine.py")
            command = [sys.executable, "-P", str(script), json.dumps(SIZES), *map(str, limits)]
            in_utc = os.environ | {"TZ": "UTC0"}
            self._engine = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=in_utc)
            weakref.finalize(self, _end, self._engine)
        return self._engine

    def run(
        self,
        source: str,
        as_condition: bool,
        batches: Iterable[Batch],
        single: list[int],
        name: str,
        lookups: Sequence[dict[str, Any]] = (),
    ) -> tuple[list[str], list[int]]:
        """The text and AnswerKind for each row. A list in one of the `single` columns is not joined unasked."""
        engine = self.start()
        function = _line([_function(source), as_condition, lookups])
        requests = (
            function + _line({"height": height, "columns": columns, "single": single}) for height, columns in batches
        )
        texts: list[str] = []
        outcomes: list[int] = []
        try:
            for reply in _replies(engine, requests):
                if reply == _OUT_OF_MEMORY or not reply.endswith(b"\n"):
                    _end(engine)
                    raise self._stop(source, name, engine.returncode, out_of_memory=reply == _OUT_OF_MEMORY)
                batch_texts, batch_outcomes = json.loads(reply)
                texts += batch_texts
                outcomes += batch_outcomes
        except BaseException:
            _end(engine)  # It may still owe a reply, which the next run must not take for its own.
            raise
        return texts, outcomes

    def _stop(self, source: str, name: str, exit_code: int, out_of_memory: bool) -> StopLoad:
        if out_of_memory:
            kind, limit = EXPRESSION_MEMORY_LIMIT, f"memory limit of {self._limits.expression_bytes / MIB:g} MiB"
        elif exit_code == -signal.SIGPROF:
            kind, limit = EXPRESSION_TIME_LIMIT, f"time limit of {self._limits.expression_seconds} s"
        else:
            message = f"{subject(source, name)} stopped the JavaScript engine (exit code {exit_code}). Simplify it."
            return StopLoad(EXPRESSION_FAILED, message, column=name)
        return StopLoad(kind, f"{subject(source, name)} passed the {limit}. {kind.advice}", column=name)


def _line(message: object) -> bytes:
    return f"{json.dumps(message)}\n".encode()


def _replies(engine: subprocess.Popen[bytes], requests: Iterable[bytes]) -> Iterator[bytes]:
    """One line for each request. The engine works on a batch while the last reply is used and the next is made."""
    assert engine.stdin and engine.stdout
    for number, request in enumerate(requests):
        reply = engine.stdout.readline() if number else None
        with suppress(BrokenPipeError):  # An engine that has ended gives an unfinished line.
            engine.stdin.write(request)
            engine.stdin.flush()
        if reply is not None:
            yield reply
    yield engine.stdout.readline()


def _end(engine: subprocess.Popen[bytes]) -> None:
    with suppress(BrokenPipeError), engine:
        engine.kill()
