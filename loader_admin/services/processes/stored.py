"""A process's stored files: its step results and its change set."""

from loader_admin.infra.storage import FILES
from loader_admin.models import LoaderProcess
from pipeline.catalog.change_set import ChangeSet
from pipeline.results.reader import Results


def results_of(process: LoaderProcess) -> Results:
    """A process's step results. They have no steps before the first is saved, and after pruning."""
    return Results.open(FILES, process.results) if process.results else Results(FILES, [], {})


def changes_of(process: LoaderProcess) -> ChangeSet | None:
    """A process's change set. None before Compare, after a failure and after pruning."""
    return ChangeSet.open(FILES, process.changes) if process.changes else None
