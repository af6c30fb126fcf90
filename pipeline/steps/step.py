"""Steps, and taking one table through them. Loads and previews differ only in what they do with the outcomes."""

from collections.abc import Callable
from dataclasses import dataclass

from pipeline.context.context import Context
from pipeline.core.issues import Report
from pipeline.core.table import Table


@dataclass(frozen=True)
class Step:
    """The columns that `run` returns may depend on its table's column names, but never on the cells.

    Two chunks may be in it at once, on different threads.
    """

    name: str
    run: Callable[[Table, Context, Report], Table]


@dataclass(frozen=True)
class Stage:
    """Steps that a chunk goes through in one go. Every chunk finishes a stage before the next stage begins."""

    title: str
    steps: tuple[Step, ...]
    # Sees each chunk after the steps, to gather what the next stage must know about the whole file.
    survey: Callable[[Table, Context], None] | None = None
