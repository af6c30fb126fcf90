"""What a step is, and how steps are grouped into stages."""

from collections.abc import Callable
from dataclasses import dataclass

from pipeline.context.context import Context
from pipeline.core.issues import Report
from pipeline.core.table import Table


@dataclass(frozen=True)
class Step:
    """A named function from one table to the next. It reports its issues, and changes nothing that it was given.

    The columns that it returns may depend on its table's column names, but never on the cells.
    Two chunks may be in it at once, on different threads.
    """

    name: str
    run: Callable[[Table, Context, Report], Table]

    @property
    def description(self) -> str:
        """What the step's page says that it does: the first line of its function's docstring."""
        return (self.run.__doc__ or "").partition("\n")[0]


@dataclass(frozen=True)
class Stage:
    """Steps that a chunk goes through in one go. Every chunk finishes a stage before the next stage begins."""

    title: str
    steps: tuple[Step, ...]
    # Sees each chunk after the steps, to gather what the next stage must know about the whole file.
    survey: Callable[[Table, Context], None] | None = None
