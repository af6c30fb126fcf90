"""The one way from a process's plan to the catalog: compare, then wait for review or commit.

Compare holds no lock, so the catalog may change while it reads. Its outcome, be it a change set or a failure, counts
only if the `CatalogState` is the same afterwards as it was before.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple, Self

from loader_admin.infra.locks import catalog_lock
from loader_admin.infra.storage import delete_folder
from loader_admin.models import LoaderProcess, Status
from loader_admin.services.catalog.records import current_revision, raise_revision
from loader_admin.services.catalog.upsert import apply_changes
from loader_admin.services.events.queueing import catalog_has_changed
from loader_admin.services.jobs.kind import Superseded
from loader_admin.services.processes.attempt import ProcessAttempt
from loader_admin.services.processes.change_feed import last_commit_number
from loader_admin.services.processes.earlier import StoredHistory
from loader_admin.services.processes.kinds import Planner, kind_of
from loader_admin.services.rules.loaders import loader_names, stored_priorities
from loader_admin.services.rules.schema import current_schema
from pipeline.catalog.change_set import ChangeSet
from pipeline.catalog.guards import Hold, holds_in
from pipeline.definitions.schema import Schema
from pipeline.engine.compare import COMPARE, compare
from pipeline.engine.runner import Runner
from pipeline.engine.stages import UPSERT

STALE = "The catalog or the schema has changed since the review, so the changes were worked out again."
# A dry run's last comparison stands even if it was disturbed, since its approval compares again.
DRY_RUN_COMPARISONS = 3


@dataclass(frozen=True)
class CatalogState:
    """All that a comparison and its guards read, or a number that stands for it."""

    revision: int
    schema: Schema
    loader_names: dict[int, str]
    priorities: dict[int, dict[str, Any]]

    @classmethod
    def read(cls) -> Self:
        return cls(current_revision(), current_schema(), loader_names(), stored_priorities())

    def still_stands(self) -> bool:
        return self == self.read()


class Compared(NamedTuple):
    """A change set, and the runner that holds the steps which led to it."""

    changes: ChangeSet
    runner: Runner


def review_or_commit(attempt: ProcessAttempt) -> None:
    """Take a claimed process of any kind to its review, or into the catalog."""
    process = attempt.job
    planner = kind_of(process).planner(attempt)
    planner.prepare()
    if process.dry_run and not process.approved_at:
        _hold(attempt, _compare_for_dry_run(planner).changes)
        return
    state = CatalogState.read()
    compared = _try_comparing(planner, state)
    if compared and _needs_review(process, compared.changes) and state.still_stands():
        _hold(attempt, compared.changes)
        return
    with catalog_lock():
        # The second comparison holds the lock, so no stream of other commits can force a third.
        if not compared or not state.still_stands():
            compared = _compare(planner, CatalogState.read())
        if _needs_review(process, compared.changes):
            _hold(attempt, compared.changes)
        else:
            _commit(planner, compared)


def _compare_for_dry_run(planner: Planner) -> Compared:
    for _ in range(DRY_RUN_COMPARISONS - 1):
        state = CatalogState.read()
        compared = _try_comparing(planner, state)
        if compared and state.still_stands():
            return compared
    return _compare(planner, CatalogState.read())


def _try_comparing(planner: Planner, state: CatalogState) -> Compared | None:
    """Compare without the lock. None after a failure that a change to the catalog may have caused."""
    try:
        return _compare(planner, state)
    except Superseded:
        raise
    except Exception:
        if state.still_stands():
            raise
        return None


def _compare(planner: Planner, state: CatalogState) -> Compared:
    attempt = planner.attempt
    delete_folder(attempt.changes_folder)  # that of a comparison which did not stand
    plan = planner.plan(state.schema)
    attempt.progress(COMPARE, 0)
    history = StoredHistory(attempt.job, state.loader_names)
    return Compared(compare(plan, kind_of(attempt.job).guards, history, attempt.changes_folder), plan.runner)


def _needs_review(process: LoaderProcess, changes: ChangeSet) -> bool:
    holds = holds_in(changes)
    if not process.approved_at:
        return bool(holds)
    # A load that came in between can give the same changes a new reason to wait.
    return changes.digest != process.digest or not all(_was_reviewed(process, hold) for hold in holds)


def _was_reviewed(process: LoaderProcess, hold: Hold) -> bool:
    return any(reason.startswith(hold.finding) for reason in process.hold_reasons)


def _hold(attempt: ProcessAttempt, changes: ChangeSet) -> None:
    """Put the changes up for review, which withdraws an earlier approval."""
    reasons = [hold.reason for hold in holds_in(changes)]
    if attempt.job.approved_at and changes.digest != attempt.job.digest:
        reasons.insert(0, STALE)
    unapproved = {"approved_at": None, "approved_by": None, "approved_by_name": ""}
    attempt.end(Status.AWAITING_REVIEW, digest=changes.digest, hold_reasons=reasons, **unapproved, **_outcome(changes))


def _commit(planner: Planner, compared: Compared) -> None:
    """Change the records and the process's status in one transaction. The caller holds the catalog lock."""
    attempt = planner.attempt
    changes, runner = compared
    attempt.progress(UPSERT, 0)
    with planner.committing():
        # Locks the process's row, so a cancel has either come already or waits for the end.
        attempt.update(progress=1)
        step = runner.results.begin(UPSERT)
        runner.results.keep_rows(step)
        with runner.phase(step):
            apply_changes(changes, attempt.job.pk)
        fields = _outcome(changes) | planner.at_commit(changes)
        attempt.end(Status.COMPLETED, commit_number=last_commit_number() + 1, **fields)
        raise_revision()
        if changes.parts or changes.manifest.unseen:
            catalog_has_changed()


def _outcome(changes: ChangeSet) -> dict[str, Any]:
    return {"changes": changes.name} | {key: changes.summary[key] for key in ("counts", "assortments", "projects")}
