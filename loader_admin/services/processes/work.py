"""What a claimed process does: read, transform, compare, and then wait for review or commit."""

from dataclasses import asdict, replace
from typing import Any

from django.db import transaction
from django.utils import timezone

from loader_admin.infra.locks import catalog_lock
from loader_admin.infra.storage import FILES, on_disk
from loader_admin.models import Status
from loader_admin.services.catalog.records import StoredCatalog
from loader_admin.services.catalog.upsert import apply_changes
from loader_admin.services.processes.attempt import Attempt
from loader_admin.services.processes.earlier import StoredHistory, last_load, memory_of
from loader_admin.services.processes.preprocessor.calls import Calls
from loader_admin.services.processes.snapshot import context_from
from loader_admin.services.processes.stored import results_of
from loader_admin.services.rules.schema import current_schema
from pipeline.catalog.change_set import ChangeSet
from pipeline.catalog.guards import Hold, holds_in
from pipeline.engine.compare import COMPARE, Planner
from pipeline.engine.intake import PARSE, Intake
from pipeline.engine.runner import Runner
from pipeline.engine.stages import UPSERT, transform
from pipeline.engine.undo import plan_undo
from pipeline.remote.service import PREPROCESSOR
from pipeline.results.manifest import StepEntry
from pipeline.results.writer import ResultWriter

STALE = "The catalog or the schema has changed since the review, so the changes were worked out again."


class Load:
    def __init__(self, attempt: Attempt) -> None:
        self.attempt = attempt
        self.process = attempt.process

    def run(self) -> None:
        if self.process.approved_at:
            reviewed = results_of(self.process)
            runner = self._runner(reviewed.steps[:-1])
            runner.context.values.notation.load(reviewed.evidence)
        else:
            runner = self._read()
            self._transform(runner)
        self.attempt.progress(COMPARE, 0)
        with catalog_lock():
            runner = self._under_current_schema(runner)
            changes = Planner(runner, StoredCatalog(), self.attempt.changes_folder, StoredHistory(self.process)).plan()
            holds = holds_in(changes)
            reasons = [hold.reason for hold in holds]
            if self.process.approved_at:
                if changes.digest() != self.process.digest:
                    return self._hold(changes, [STALE, *reasons])
                if not all(map(self._was_reviewed, holds)):
                    return self._hold(changes, reasons)
            elif self.process.dry_run or holds:
                return self._hold(changes, reasons)
            memory = memory_of(self.process.config_id).updated(changes.summary["facts"])
            return commit(self.attempt, runner, changes, baseline=self.process.baseline | {"facts": memory.facts})

    def _was_reviewed(self, hold: Hold) -> bool:
        """A load that came in between can give the same changes a new reason to wait."""
        return any(reason.startswith(hold.finding) for reason in self.process.hold_reasons)

    def _runner(self, steps: list[StepEntry]) -> Runner:
        context = context_from(self.process.snapshot, last_load(self.process.config_id))
        context.values.notation.delimiter = self.process.source.get("delimiter")
        return Runner(context, ResultWriter(FILES, self.attempt.results_folder, steps), self.attempt)

    def _read(self) -> Runner:
        feed, has_called = self.process.feed, self.process.calls.exists()
        assert feed and feed.file.name
        earlier = results_of(self.process).steps[:1] if has_called else []
        runner = self._runner([step for step in earlier if step.name == PARSE])
        preprocessor = runner.context.config.preprocessor
        self.attempt.progress(PREPROCESSOR if has_called else PARSE, 0)
        with on_disk(feed.file.name) as path:
            Intake(runner, path, feed.filename, Calls(self.attempt, preprocessor) if preprocessor else None).run()
        if first_call := self.process.calls.first():
            step = next(step for step in runner.results.steps if step.name == PREPROCESSOR)
            step.seconds = (timezone.now() - first_call.sent_at).total_seconds()  # the waits for callbacks too
        return runner

    def _transform(self, runner: Runner) -> None:
        try:
            transform(runner)
        finally:
            source = self.process.source | {"columns": runner.context.values.notation.choices()}
            self.attempt.update(source=source, baseline=asdict(runner.context.this_load))

    def _under_current_schema(self, runner: Runner) -> Runner:
        """An edit that makes the constructed values unfit sends the rows through the steps again."""
        schema = current_schema()
        if schema.extends(runner.context.schema):
            return runner
        self.attempt.update(snapshot=self.process.snapshot | {"schema": schema.dump()})
        runner = self._runner([step for step in runner.results.steps if step.name in (PARSE, PREPROCESSOR)])
        self._transform(runner)
        return runner

    def _hold(self, changes: ChangeSet, reasons: list[str]) -> None:
        review = {"digest": changes.digest(), "hold_reasons": reasons, "approved_at": None, "approved_by": None}
        self.attempt.end(Status.AWAITING_REVIEW, **review, **_outcome(changes))


def run_undo(attempt: Attempt) -> None:
    assert attempt.process.undoes
    attempt.progress(COMPARE, 0)
    with catalog_lock():
        then = context_from(attempt.process.undoes.snapshot)
        results = ResultWriter(FILES, attempt.results_folder)
        runner = Runner(replace(then, schema=current_schema()), results, attempt)
        load = ChangeSet.open(FILES, attempt.process.undoes.changes)
        commit(attempt, runner, plan_undo(runner, load, then.schema, StoredCatalog(), attempt.changes_folder))


def commit(attempt: Attempt, runner: Runner, changes: ChangeSet, **fields: Any) -> None:
    """The records and the status change in one transaction."""
    attempt.progress(UPSERT, 0)
    with transaction.atomic():
        # Locks the process's row, so a cancel has either come already or waits for the end.
        attempt.update(progress=1)
        step = runner.results.begin(UPSERT)
        runner.results.keep_rows(step)
        with runner.phase(step):
            apply_changes(changes, attempt.process.pk)
        attempt.end(Status.COMPLETED, **_outcome(changes), **fields)


def _outcome(changes: ChangeSet) -> dict[str, object]:
    return {"changes": changes.name} | {key: changes.summary[key] for key in ("counts", "assortments", "projects")}
