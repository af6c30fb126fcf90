"""The JavaScript engine: no host access, frozen globals, and limits on time and memory."""

import json
from enum import IntEnum
from functools import cached_property
from pathlib import Path
from typing import Any

import quickjs

from pipeline.codes.expressions import EXPRESSION_FAILED, EXPRESSION_MEMORY_LIMIT, EXPRESSION_TIME_LIMIT
from pipeline.expressions.placeholders import translate
from pipeline.issues import StopLoad
from pipeline.limits import MIB, Limits
from pipeline.names import quote

_PARSED = "parsed"


class Outcome(IntEnum):
    """What an expression gave for a row. The same numbers as in runtime.js."""

    TEXT = 0
    NUMBER = 1
    BOOLEAN = 2
    LIST = 3  # the text is a JSON array of texts
    FAILED = 4  # the text is the reason


def _function(source: str, brackets: str = "()") -> str:
    script = translate(source)
    return f"(function ({script.parameters}) {{ 'use strict'; return {brackets[0]}{script.code}\n{brackets[1]}; }})"


def _first_line(error: Exception) -> str:
    return str(error).partition("\n")[0]


def check_syntax(source: str) -> None:
    """Raises ValueError unless `source` is one JavaScript expression. None of it runs."""
    context = quickjs.Context()
    # Source that closes one kind of bracket to get out of its wrapper cannot also close the other.
    for brackets in ("()", "[]"):
        try:
            context.eval(f"throw '{_PARSED}'; {_function(source, brackets)}")
        except (quickjs.JSException, quickjs.StackOverflow) as error:
            if (problem := _first_line(error)) != _PARSED:
                raise ValueError(
                    f"This is not a JavaScript expression ({problem.removeprefix('SyntaxError: ')}). Check its "
                    "brackets and quotes. Text goes in quotes, also around a column: 'Size {size}'."
                ) from None


class Sandbox:
    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self._prepared: dict[tuple[str, bool], Any] = {}

    @cached_property
    def _engine(self) -> tuple[Any, Any]:
        context = quickjs.Context()
        prepare = context.eval(Path(__file__).with_name("runtime.js").read_text(encoding="utf-8"))
        context.set_memory_limit(self._limits.expression_bytes)
        context.set_time_limit(self._limits.expression_seconds)
        return context, prepare

    def run(
        self, source: str, as_condition: bool, height: int, columns: list[list[Any]], name: str
    ) -> tuple[list[str], list[int]]:
        """The text and Outcome for each row of one batch. `columns` holds the values of the columns it names."""
        context, prepare = self._engine
        key = (source, as_condition)
        try:
            if key not in self._prepared:
                check_syntax(source)
                self._prepared[key] = prepare(context.eval(_function(source)), as_condition, self._limits.cell_bytes)
            texts, outcomes = json.loads(self._prepared[key](json.dumps({"height": height, "columns": columns})))
        except (quickjs.JSException, quickjs.StackOverflow, MemoryError, ValueError) as error:
            raise self._stop(error, f"The expression {quote(source)} for {quote(name)}", name) from None
        return texts, outcomes

    def _stop(self, error: Exception, subject: str, name: str) -> StopLoad:
        problem = _first_line(error)
        if problem == "InternalError: interrupted":
            kind, what = EXPRESSION_TIME_LIMIT, f"passed the time limit of {self._limits.expression_seconds} s."
        elif isinstance(error, ValueError):
            kind, what = EXPRESSION_FAILED, f"cannot run. {problem}"
        else:  # The runtime catches whatever else an expression throws.
            kind = EXPRESSION_MEMORY_LIMIT
            what = f"passed the memory limit of {self._limits.expression_bytes / MIB:g} MiB."
        advice = "" if kind is EXPRESSION_FAILED else f" {kind.advice}"
        return StopLoad(kind, f"{subject} {what}{advice}", column=name)
