"""What a kind of process is made of: a planner, and the few things that differ in queues and on pages."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction

from loader_admin.infra.access import Role
from loader_admin.infra.storage import FILES
from loader_admin.models import LoaderProcess
from loader_admin.services.catalog.reads import CatalogReads
from loader_admin.services.catalog.records import StoredCatalog
from loader_admin.services.processes.attempt import ProcessAttempt
from loader_admin.services.processes.stored import context_from, ranked_catalog
from pipeline.catalog.change_set import ChangeSet
from pipeline.catalog.guards import Guard
from pipeline.catalog.rewrites.base import Rewrite
from pipeline.context.context import Context
from pipeline.definitions.schema import Schema
from pipeline.engine.compare import ChangePlan
from pipeline.engine.runner import Runner
from pipeline.results.writer import ResultWriter


class Planner:
    """Says what one process would change. It writes nothing to the catalog."""

    def __init__(self, attempt: ProcessAttempt) -> None:
        self.attempt = attempt
        self.process = attempt.job
        # What its latest plan reads. One that does not say so is taken to read everything, and commits alone.
        self.reads: CatalogReads | None = None

    def prepare(self) -> None:
        """Do the work that is needed only once, however often the process is compared."""

    def plan(self, schema: Schema) -> ChangePlan:
        """A new plan under today's schema. It is asked for again if the catalog changes before the commit."""
        raise NotImplementedError

    def watched_catalog(self, schema: Schema) -> StoredCatalog:
        """For a plan that reads nothing else, so that commits which touch none of that can go by."""
        catalog = ranked_catalog(schema)
        self.reads = catalog.reads
        return catalog

    def committing(self) -> AbstractContextManager[Any]:
        """The transaction in which its changes are applied."""
        return transaction.atomic()

    def at_commit(self, changes: ChangeSet) -> dict[str, Any]:
        """Store what else it changes, once the records are written. Returns further fields of the process."""
        return {}

    def new_runner(self, schema: Schema) -> Runner:
        """The runner of a process that has no steps before Compare."""
        context = replace(context_from(self.process.snapshot), schema=schema)
        return Runner(context, ResultWriter(FILES, self.attempt.results_folder), self.attempt)


@dataclass(frozen=True, kw_only=True)
class ProcessKind:
    """All that sets the processes of one kind apart."""

    planner: type[Planner]
    guards: Sequence[type[Guard]] = ()
    # Who may start, approve, cancel and undo it.
    role: Role = Role.OPERATOR
    # Of a change to the schema or to priorities.
    rewrite: type[Rewrite[Any]] | None = None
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
