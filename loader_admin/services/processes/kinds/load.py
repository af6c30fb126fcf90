"""The load: a feed goes through the steps, and its constructed rows say what changes."""

from dataclasses import asdict
from typing import Any

from django.contrib.auth.models import User
from django.utils import timezone

from loader_admin.infra.errors import Refused
from loader_admin.infra.storage import FILES, on_disk
from loader_admin.models import LoaderProcess
from loader_admin.services.catalog.records import StoredCatalog
from loader_admin.services.processes.actions import start_load
from loader_admin.services.processes.earlier import baseline_of, memory_of
from loader_admin.services.processes.kinds.base import Planner, ProcessKind
from loader_admin.services.processes.preprocessor import Calls
from loader_admin.services.processes.stored import context_from, results_of
from pipeline.catalog.change_set import ChangeSet
from pipeline.catalog.guards import GUARDS
from pipeline.definitions.schema import Schema
from pipeline.engine.compare import COMPARE, ChangePlan
from pipeline.engine.intake import PARSE, take_in
from pipeline.engine.load_plan import LoadPlan
from pipeline.engine.runner import Runner
from pipeline.engine.stages import phases, transform
from pipeline.remote.protocol import PREPROCESSOR
from pipeline.results.manifest import StepEntry
from pipeline.results.writer import ResultWriter


class LoadPlanner(Planner):
    """Reads and transforms the file once. Later plans go on from the stored steps."""

    # The runner that has just constructed the rows, and still has a small file's in memory.
    _fresh: Runner | None = None

    def prepare(self) -> None:
        if not self.process.approved_at:
            self._fresh = self._read()
            self._transform(self._fresh)

    def plan(self, schema: Schema) -> ChangePlan:
        runner = self._constructed()
        if not runner or not schema.extends(runner.context.schema):
            snapshot = self.process.snapshot | {"schema": schema.dump()}
            runner = self._runner(self._stored_steps(PARSE, PREPROCESSOR), snapshot)
            # In one write, or a crash could leave the new snapshot beside rows of the older schema.
            summaries = [step.summary() for step in runner.results.steps]
            self.attempt.update(snapshot=snapshot, results=runner.results.save(), steps=summaries)
            self._transform(runner)
        return LoadPlan(runner, StoredCatalog())

    def fields_at_commit(self, changes: ChangeSet) -> dict[str, Any]:
        memory = memory_of(self.process.config_id).updated(changes.summary["facts"])
        return {"baseline": self.process.baseline | {"facts": memory.facts}}

    def _constructed(self) -> Runner | None:
        """A runner at the constructed rows, with the loader's memory of today. None if the steps were cut short."""
        fresh = self._fresh
        self._fresh = None
        if fresh and fresh.context.last_load == baseline_of(self.process.config_id):
            return fresh
        stored = results_of(self.process)
        if not fresh and stored.steps[-1].name != COMPARE:
            return None
        runner = self._runner([step for step in stored.steps if step.name != COMPARE], self.process.snapshot)
        runner.context.values.notation.load(stored.evidence)
        return runner

    def _read(self) -> Runner:
        feed = self.process.feed
        assert feed and feed.file.name
        has_called = self.process.calls.exists()
        runner = self._runner(self._stored_steps(PARSE) if has_called else [], self.process.snapshot)
        preprocessor = runner.context.config.preprocessor
        calls = Calls(self.attempt, preprocessor) if preprocessor else None
        self.attempt.progress(PREPROCESSOR if has_called else PARSE, 0)
        with on_disk(feed.file.name) as path:
            take_in(runner, path, feed.filename, calls)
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

    def _stored_steps(self, *names: str) -> list[StepEntry]:
        """The first of the stored steps, as far as they have these names."""
        return [step for step in results_of(self.process).steps[: len(names)] if step.name in names]

    def _runner(self, steps: list[StepEntry], snapshot: dict[str, Any]) -> Runner:
        context = context_from(snapshot, baseline_of(self.process.config_id))
        context.values.notation.delimiter = self.process.source.get("delimiter")
        context.is_part = self.process.part_of_id is not None
        return Runner(context, ResultWriter(FILES, self.attempt.results_folder, steps), self.attempt)


def _load_again(load: LoaderProcess, user: User | None, dry_run: bool) -> LoaderProcess:
    """A new load of the stored file, with today's rules."""
    if load.config is None:
        raise Refused("Its loader has been deleted. Download the file and load it with another one.")
    if load.feed is None or not load.feed.file:
        raise Refused("Its file has been pruned. Upload it again.")
    return start_load(load.config, load.feed, user, dry_run=dry_run)


KIND = ProcessKind(
    planner=LoadPlanner,
    guards=GUARDS,
    waits_in_line=True,
    rerun=_load_again,
    phases=phases,
    counts=("created", "updated", "unchanged", "skipped"),
    figures=("create", "update", "cleared", "missing", "skipped", "not-stored"),
)
