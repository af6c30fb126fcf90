"""The one way from a process's plan to the catalog: compare, then wait for review or commit.

Compare holds no lock, so the catalog may change while it reads. Its outcome, be it a change set or a failure, counts
only if nothing that it has read has changed. Commits that leave each other's reading alone are written side by side.
"""

from typing import Any, NamedTuple

from django.db import IntegrityError, OperationalError

from loader_admin.infra.locks import catalog_lock
from loader_admin.infra.storage import delete_folder
from loader_admin.models import LoaderProcess, Status
from loader_admin.services.catalog.records import lock_revision, raise_revision
from loader_admin.services.catalog.upsert import write_records
from loader_admin.services.events.queueing import catalog_has_changed
from loader_admin.services.jobs.kind import Superseded
from loader_admin.services.processes.attempt import ProcessAttempt
from loader_admin.services.processes.change_feed import last_commit_number
from loader_admin.services.processes.earlier import StoredHistory
from loader_admin.services.processes.kinds import Planner, kind_of
from loader_admin.services.processes.standing import CatalogState, Footing
from pipeline.catalog.change_set import ChangeSet
from pipeline.catalog.guards import Hold, holds_in
from pipeline.engine.compare import COMPARE, compare
from pipeline.engine.runner import Runner
from pipeline.engine.stages import UPSERT

STALE = "The catalog or the schema has changed since the review, so the changes were worked out again."
# A dry run's last comparison stands even if it was disturbed, since its approval compares again.
DRY_RUN_COMPARISONS = 3
_DEADLOCK = "40P01"


class Compared(NamedTuple):
    """A change set, the runner that holds the steps which led to it, and what it rests on."""

    changes: ChangeSet
    runner: Runner
    footing: Footing


class Overtaken(Exception):
    """Another commit has changed what this one rests on, while it was being written."""


def review_or_commit(attempt: ProcessAttempt) -> None:
    """Take a claimed process of any kind to its review, or into the catalog."""
    process = attempt.job
    planner = kind_of(process).planner(attempt)
    planner.prepare()
    if process.dry_run and not process.approved_at:
        _hold(attempt, _compare_for_dry_run(planner).changes)
        return
    compared = _try_comparing(planner)
    if compared and compared.footing.still_stands():
        if _needs_review(process, compared.changes):
            _hold(attempt, compared.changes)
            return
        if compared.footing.reads is not None:
            if _commit_beside_others(planner, compared):
                return
            compared = None
    with catalog_lock():
        # The second comparison holds the lock, so no stream of other commits can force a third.
        if not compared or not compared.footing.still_stands():
            compared = _compare(planner, CatalogState.read())
        if _needs_review(process, compared.changes):
            _hold(attempt, compared.changes)
        else:
            _commit(planner, compared, is_alone=True)


def _commit_beside_others(planner: Planner, compared: Compared) -> bool:
    """False, with nothing written, if another commit has got in its way."""
    with catalog_lock(shared=True):
        if not compared.footing.still_stands():
            return False
        try:
            _commit(planner, compared, is_alone=False)
            return True
        except (Overtaken, IntegrityError):  # the latter if both create one record
            pass
        except OperationalError as error:
            if getattr(error.__cause__, "sqlstate", None) != _DEADLOCK:
                raise
    planner.process.refresh_from_db(fields=["results", "steps"])
    return False


def _compare_for_dry_run(planner: Planner) -> Compared:
    for _ in range(DRY_RUN_COMPARISONS - 1):
        compared = _try_comparing(planner)
        if compared and compared.footing.still_stands():
            return compared
    return _compare(planner, CatalogState.read())


def _try_comparing(planner: Planner) -> Compared | None:
    """Compare without the lock. None after a failure that a change to the catalog may have caused."""
    state = CatalogState.read()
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
    changes = compare(plan, kind_of(attempt.job).guards, history, attempt.changes_folder)
    return Compared(changes, plan.runner, Footing(state, history, planner.reads))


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


def _commit(planner: Planner, compared: Compared, *, is_alone: bool) -> None:
    """Change the records and the process's status in one transaction. The caller holds the catalog lock."""
    attempt = planner.attempt
    changes, runner, footing = compared
    attempt.progress(UPSERT, 0)
    with planner.committing():
        # Locks the process's row, so a cancel has either come already or waits for the end.
        attempt.update(progress=1)
        step = runner.results.begin(UPSERT)
        runner.results.keep_rows(step)
        with runner.phase(step):
            shared_rows = write_records(changes, attempt.job.pk)
        # The rest is brief, and done by one commit at a time.
        lock_revision()
        if not is_alone and not footing.still_stands():
            raise Overtaken
        shared_rows.store()
        fields = _outcome(changes) | planner.at_commit(changes)
        attempt.end(Status.COMPLETED, commit_number=last_commit_number() + 1, **fields)
        raise_revision()
        if changes.parts or changes.manifest.unseen:
            catalog_has_changed()


def _outcome(changes: ChangeSet) -> dict[str, Any]:
    return {"changes": changes.name} | {key: changes.summary[key] for key in ("counts", "assortments", "projects")}
