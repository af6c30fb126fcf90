"""The Compare step, which serves every kind of process: a plan in, a guarded change set out."""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, closing, nullcontext
from dataclasses import asdict
from typing import Any

import polars as pl

from pipeline.catalog.change_set import Bucket, ChangeSet, batches
from pipeline.catalog.change_writer import ChangeWriter
from pipeline.catalog.guards import Guard, GuardedLoad, Hold, LoaderHistory
from pipeline.context.records import Catalog
from pipeline.core.codes import CHANGE_REFUSED
from pipeline.core.id_sets import without_ids
from pipeline.core.issues import ERROR, Report, StopLoad
from pipeline.core.threads import map_ahead
from pipeline.definitions.entity_types import PropertyDefinition
from pipeline.engine.runner import Runner

COMPARE = "Compare"


class ChangePlan:
    """What a process would change. Only `buckets` has to be written; the rest is for a plan that comes from a file."""

    def __init__(self, runner: Runner, catalog: Catalog) -> None:
        self.runner = runner
        self.catalog = catalog
        # The properties whose values are counted: on new records, and on stored ones.
        self.slugs: set[str] = set()
        self.guarded_slugs: set[str] = set()
        # The properties that each of the file's headers stores, and the file's ids.
        self.properties: dict[str, list[PropertyDefinition]] = {}
        self.ids: pl.Series | None = None
        # How many entities the file's loader has stated so far, and further lists to keep with the change set.
        self.stated = 0
        self.attachments: dict[str, pl.DataFrame] = {}

    def prepared(self) -> AbstractContextManager[None]:
        """Holds whatever `buckets` needs, for as long as the step lasts."""
        return nullcontext()

    def buckets(self, report: Report) -> Iterator[Bucket]:
        """The records that it is about, before and after, in order of id."""
        raise NotImplementedError

    def in_batches(self, keys: pl.DataFrame) -> Iterator[pl.DataFrame]:
        """`batches` of keys, with the progress reported."""
        done = 0
        for batch in batches(keys, self.runner.context.limits):
            self.runner.watcher.progress(COMPARE, done / keys.height)
            done += batch.height
            yield batch

    def drop_failed_rows(self, errors: pl.DataFrame) -> bool:
        """Leave these errors' rows out of the next `buckets`. False if that could change no other record."""
        return False

    def drop_repeated_values(self, issues: Report) -> bool:
        """Leave out of the next `buckets` what the last would have stored twice, with its issues. False if nothing."""
        return False

    def holds(self) -> list[Hold]:
        """Its own reasons to wait for a review, beside those of the guards."""
        return []

    def summary(self) -> dict[str, Any]:
        """What it adds to the change set's summary."""
        return {}


class RefusedPlan(ChangePlan):
    """Fails its process, for a reason that was found before any record was read."""

    def __init__(self, runner: Runner, reason: str) -> None:
        assert runner.context.catalog
        super().__init__(runner, runner.context.catalog)
        self._reason = reason

    def buckets(self, report: Report) -> Iterator[Bucket]:
        raise StopLoad(CHANGE_REFUSED, self._reason)


def compare(plan: ChangePlan, guards: Sequence[type[Guard]], history: LoaderHistory, folder: str) -> ChangeSet:
    """Store the plan's change set in the folder, with the guards' holds. Nothing is written to the catalog."""
    runner = plan.runner
    step = runner.results.begin(COMPARE)
    runner.results.keep_rows(step)
    with runner.phase(step), plan.prepared():
        missing = _missing_ids(plan, history)
        issues = Report()
        while True:
            report = Report()
            writer = ChangeWriter(runner.results.files, folder, history.loader_id, plan.slugs, plan.guarded_slugs)
            of_file = (plan.properties, plan.ids, missing, plan.stated)
            load = GuardedLoad(runner.context, runner.results, plan.catalog, history, writer, *of_file)
            watching = [guard(load) for guard in guards]
            with closing(map_ahead(writer.work_out, plan.buckets(report))) as worked_out:
                for changes in worked_out:
                    writer.add(changes)
                    for guard in watching:
                        guard.watch(changes.bucket)
            errors = report.frame().filter(severity=ERROR)
            if not errors.is_empty() and plan.drop_failed_rows(errors):
                issues.extend(errors)
            elif not plan.drop_repeated_values(issues):
                break
        issues.extend(report.frame())
        runner.record(step, issues.frame().unique(maintain_order=True).sort("row", "code", "column"))
        runner.require_sound_rows()
        return _finish(plan, load, watching)


def _missing_ids(plan: ChangePlan, history: LoaderHistory) -> pl.Series | None:
    """The ids of the loader's last file that this one lacks. None unless there are two whole files."""
    if plan.ids is None or plan.runner.context.is_part or (last_ids := history.last_ids()) is None:
        return None
    return without_ids(last_ids.to_frame("id"), plan.ids)["id"].sort()


def _finish(plan: ChangePlan, load: GuardedLoad, guards: list[Guard]) -> ChangeSet:
    facts = list(load.context.values.notation.facts())
    for guard in guards:
        facts += guard.facts()
    holds = [*plan.holds(), *(hold for guard in guards for hold in guard.holds())]
    summary = {
        "missing": 0 if load.missing is None else len(load.missing),
        "holds": list(map(asdict, holds)),
        "facts": facts,
        **plan.summary(),
    }
    id_lists = {"ids": load.ids, "missing": load.missing}
    attachments = {name: ids.to_frame("id") for name, ids in id_lists.items() if ids is not None}
    return load.changes.finish(len(plan.runner.skipped), summary, attachments | plan.attachments)
