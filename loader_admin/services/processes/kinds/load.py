"""The load: a feed goes through the steps, and its constructed rows say what changes."""

from contextlib import suppress
from copy import deepcopy
from dataclasses import asdict, replace
from functools import cached_property
from typing import Any

from django.conf import settings
from django.contrib.auth.models import User
from django.db.models import Q
from django.utils import timezone

from loader_admin.infra.errors import Refused
from loader_admin.infra.storage import FILES, on_disk
from loader_admin.models import LoaderConfig, LoaderProcess, Status
from loader_admin.models.processes import SCHEMA_CHANGES
from loader_admin.services.processes.actions import start_load
from loader_admin.services.processes.earlier import StoredHistory, baseline_of, memory_of
from loader_admin.services.processes.kinds.base import Planner, ProcessKind
from loader_admin.services.processes.preprocessor import Calls
from loader_admin.services.processes.sharing import SharingCrew
from loader_admin.services.processes.stored import context_from, results_of, take_snapshot
from pipeline.catalog.change_set import ChangeSet
from pipeline.catalog.guards import GUARDS, OF_SUPPLIERS
from pipeline.catalog.statements.corrections import PersonSpeaker
from pipeline.catalog.statements.speaker import Speaker
from pipeline.catalog.statements.suppliers import LoaderSpeaker
from pipeline.catalog.statements.text import DELETED_LOADER, PERSON
from pipeline.context.context import Baseline
from pipeline.context.records import Catalog
from pipeline.core.issues import StopLoad
from pipeline.definitions.loader import ROOTS, LoaderDefinition
from pipeline.definitions.schema import FEDERATED_ID, TYPE_PATH, Schema
from pipeline.definitions.source import Source
from pipeline.engine.compare import COMPARE, ChangePlan
from pipeline.engine.intake import PARSE, take_in
from pipeline.engine.plans.load import LoadPlan
from pipeline.engine.runner import Runner
from pipeline.engine.stages import phases, transform
from pipeline.formats.files import peek
from pipeline.remote.protocol import PREPROCESSOR
from pipeline.results.manifest import StepEntry
from pipeline.results.writer import ResultWriter


class LoadPlanner(Planner):
    """Reads and transforms the file once. Later plans go on from the stored steps."""

    # The runner that has just constructed the rows, and still has a small file's in memory.
    _fresh: Runner | None = None

    @cached_property
    def _crew(self) -> SharingCrew:
        return SharingCrew(self.attempt)

    def prepare(self) -> None:
        if self.process.approved_at:
            return
        if handover := self._crew.resume(self._last_load()):
            self._fresh = self._runner(deepcopy(handover.steps), self.process.snapshot)
            self._fresh.context.learn(handover.learned)
        else:
            self._fresh = self._read()
        self._transform(self._fresh, handover.stage if handover else 0)

    def plan(self, schema: Schema) -> ChangePlan:
        runner = self._constructed()
        rewritten = self._rewritten_rules()
        if not runner or rewritten or not schema.extends(runner.context.schema):
            snapshot = self.process.snapshot | rewritten | {"schema": schema.dump()}
            runner = self._runner(self._stored_steps(PARSE, PREPROCESSOR), snapshot)
            # In one write, or a crash could leave the new snapshot beside rows of the older schema.
            summaries = [step.summary() for step in runner.results.steps]
            self.attempt.update(snapshot=snapshot, results=runner.results.save(), steps=summaries)
            self._transform(runner)
        return LoadPlan(runner, self._speaker(self.watched_catalog(schema)), StoredHistory(self.process, {}))

    def _speaker(self, catalog: Catalog) -> Speaker:
        return LoaderSpeaker(self.process.config_id or DELETED_LOADER, self.process.pk, catalog)

    def _last_load(self) -> Baseline:
        return baseline_of(self.process.config_id)

    def _rewritten_rules(self) -> dict[str, Any]:
        """Today's rules, if a change to the schema has rewritten any since the load began and its own differ."""
        process = self.process
        since = LoaderProcess.objects.filter(status=Status.COMPLETED, finished_at__gt=process.created_at)
        has_rewrite = since.filter(Q(kind__in=SCHEMA_CHANGES) | Q(undoes__kind__in=SCHEMA_CHANGES)).exists()
        config = LoaderConfig.objects.filter(pk=process.config_id or 0).first() if has_rewrite else None
        if not config or not process.feed:
            return {}
        today = take_snapshot(config, process.feed)
        return {key: today[key] for key in ("config", "adapter") if today[key] != process.snapshot.get(key)}

    def at_commit(self, changes: ChangeSet) -> dict[str, Any]:
        memory = memory_of(self.process.config_id).updated(changes.summary["facts"])
        return {"baseline": self.process.baseline | {"facts": memory.facts}}

    def _constructed(self) -> Runner | None:
        """A runner at the constructed rows, with the loader's memory of today. None if the steps were cut short."""
        fresh = self._fresh
        self._fresh = None
        if fresh and fresh.context.last_load == self._last_load():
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

    def _transform(self, runner: Runner, first_stage: int = 0) -> None:
        try:
            transform(runner, first_stage)
        finally:
            source = self.process.source | {"columns": runner.context.values.notation.choices()}
            self.attempt.update(source=source, baseline=asdict(runner.context.this_load))

    def _stored_steps(self, *names: str) -> list[StepEntry]:
        """The first of the stored steps, as far as they have these names."""
        return [step for step in results_of(self.process).steps[: len(names)] if step.name in names]

    def _runner(self, steps: list[StepEntry], snapshot: dict[str, Any]) -> Runner:
        context = context_from(snapshot, self._last_load())
        context.values.notation.delimiter = self.process.source.get("delimiter")
        context.is_part = self.process.part_of_id is not None
        return Runner(context, ResultWriter(FILES, self.attempt.results_folder, steps), self.attempt, self._crew)


class CorrectionsPlanner(LoadPlanner):
    """Reads a file as its loader would, for a person. The loader learns nothing from it.

    An export is read as it stands: its ids and values have been through the loader's rules already.
    """

    def prepare(self) -> None:
        snapshot = self.process.snapshot
        if not self.process.approved_at and self._has_headers_of_export():
            config = LoaderDefinition.parse(snapshot["config"])
            of_entities = [kind for kind in config.load_type if kind in ROOTS]
            plain = {"name": config.name, "loadType": of_entities, "onRowError": config.on_row_error}
            rules = {"config": plain, "adapter": None, "columnMappings": {}, "isExport": True}
            self.attempt.update(snapshot=snapshot | rules)
        super().prepare()

    def _has_headers_of_export(self) -> bool:
        feed = self.process.feed
        assert feed and feed.file.name
        # What keeps a file from being read is reported by Parse.
        with suppress(StopLoad), on_disk(feed.file.name) as path:
            headers = {FEDERATED_ID, TYPE_PATH}
            return headers <= set(peek(path, feed.filename, Source(), headers, settings.LIMITS).names)
        return False

    def _last_load(self) -> Baseline:
        return Baseline() if "isExport" in self.process.snapshot else super()._last_load()

    def _rewritten_rules(self) -> dict[str, Any]:
        return {} if "isExport" in self.process.snapshot else super()._rewritten_rules()

    def _speaker(self, catalog: Catalog) -> Speaker:
        return PersonSpeaker(PERSON, self.process.pk, catalog)

    def at_commit(self, changes: ChangeSet) -> dict[str, Any]:
        return {}


def _load_again(load: LoaderProcess, user: User | None, dry_run: bool) -> LoaderProcess:
    """A new load of the stored file, with today's rules."""
    if load.config is None:
        raise Refused("Its loader has been deleted. Download the file and load it with another one.")
    if load.feed is None or not load.feed.file:
        raise Refused("Its file has been pruned. Upload it again.")
    return start_load(load.config, load.feed, user, kind=load.kind, dry_run=dry_run)


KIND = ProcessKind(
    planner=LoadPlanner,
    guards=GUARDS,
    waits_in_line=True,
    rerun=_load_again,
    phases=phases,
    counts=("created", "updated", "unchanged", "skipped"),
    figures=("create", "update", "cleared", "missing", "skipped", "not-stored"),
)
AS_CORRECTIONS = replace(
    KIND,
    planner=CorrectionsPlanner,
    guards=[guard for guard in GUARDS if guard not in OF_SUPPLIERS],
    figures=("create", "update", "cleared", "skipped", "not-stored"),
)
