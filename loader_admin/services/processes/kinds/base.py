"""What a kind of process is made of: a planner, and the few things that differ in queues and on pages."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from django.contrib.auth.models import User

from loader_admin.models import LoaderProcess
from loader_admin.services.processes.attempt import ProcessAttempt
from pipeline.catalog.change_set import ChangeSet
from pipeline.catalog.guards import Guard
from pipeline.context.context import Context
from pipeline.definitions.schema import Schema
from pipeline.engine.compare import ChangePlan


class Planner:
    """Says what one process would change. It writes nothing to the catalog."""

    def __init__(self, attempt: ProcessAttempt) -> None:
        self.attempt = attempt
        self.process = attempt.job

    def prepare(self) -> None:
        """Do the work that is needed only once, however often the process is compared."""

    def plan(self, schema: Schema) -> ChangePlan:
        """A new plan under today's schema. It is asked for again if the catalog changes before the commit."""
        raise NotImplementedError

    def fields_at_commit(self, changes: ChangeSet) -> dict[str, Any]:
        """Further fields of the process, to be stored together with its changes."""
        return {}


@dataclass(frozen=True, kw_only=True)
class ProcessKind:
    """All that sets the processes of one kind apart."""

    planner: type[Planner]
    guards: Sequence[type[Guard]] = ()
    # Whether a loader's processes of this kind run one at a time, in the order of their files.
    waits_in_line: bool = False
    # Starts a process again, given the user and whether to review it first.
    rerun: Callable[[LoaderProcess, User | None, bool], LoaderProcess] | None = None
    # Why it cannot be undone, if it cannot.
    undo_refusal: str = ""

    # What it is called in an entity's history, and on its own page unless it has a file.
    title: Callable[[LoaderProcess], str] = str
    # The steps that its timeline shows before they have run, by phase.
    phases: Callable[[Context], dict[str, list[str]]] = lambda context: {}
    # The counts that its page shows even at zero, and the tiles of its review.
    counts: Sequence[str] = ("created", "updated", "unchanged")
    figures: Sequence[str] = ("create", "update", "cleared")
    problems_title: str = "Problems"
    no_problems: str = "No step found an error or gave a warning."
    # With this question, "Run again" is a plain button that is offered until the process has completed.
    retry_question: str = ""
