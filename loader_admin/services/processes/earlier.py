"""A loader's earlier loads: what it remembers of them, and what the guards ask about them."""

from collections.abc import Iterable
from functools import cached_property

import polars as pl
from django.db.models import QuerySet

from loader_admin.models import LoaderConfig, LoaderProcess, Status
from loader_admin.services.processes.stored import changes_of
from pipeline.context.records import KEY
from pipeline.core.memory import Fact, Memory
from pipeline.core.names import quote
from pipeline.core.table import is_one_of


def applied_loads(config_id: int | None) -> QuerySet[LoaderProcess]:
    """A loader's loads that are in the catalog, the latest first."""
    loads = LoaderProcess.objects.filter(config_id=config_id or 0, status=Status.COMPLETED, undoes=None)
    return loads.exclude(undos__status=Status.COMPLETED).defer("snapshot").order_by("-finished_at")


def last_load(config_id: int | None) -> LoaderProcess | None:
    return applied_loads(config_id).first()


def memory_of(config_id: int | None) -> Memory:
    last = last_load(config_id)
    return Memory(last.baseline.get("facts", []) if last else [])


def forget(config: LoaderConfig, facts: Iterable[Fact]) -> None:
    if last := last_load(config.pk):
        remaining = memory_of(config.pk).updated(fact._replace(value="") for fact in facts)
        LoaderProcess.objects.filter(pk=last.pk).update(baseline=last.baseline | {"facts": remaining.facts})


def newer_file(process: LoaderProcess, ids: pl.Series | None = None) -> str | None:
    """In words, the loader's newest file in the catalog that came after this load's and may have one of the `ids`."""
    for newer in applied_loads(process.config_id).filter(feed__gt=process.feed_id or 0).order_by("-feed_id"):
        own = None if ids is None else ids_of(newer)
        if newer.feed and (ids is None or own is None or is_one_of(own, ids).any()):
            return f"{quote(newer.feed.filename)} ({str(newer).lower()})"
    return None


def ids_of(load: LoaderProcess) -> pl.Series | None:
    """Those in its file, unless its change set is pruned."""
    changes = changes_of(load)
    ids = changes.side_frame("ids") if changes else None
    return None if ids is None else ids["id"]


class StoredHistory:
    """Implements `pipeline.catalog.guards.History`."""

    def __init__(self, process: LoaderProcess) -> None:
        self._process = process
        self.loader_id = process.config_id or 0

    def last_ids(self) -> pl.Series | None:
        last = last_load(self.loader_id)
        return ids_of(last) if last else None

    def written(self, records: pl.DataFrame) -> pl.Series:
        loads = list(applied_loads(self.loader_id).only("changes"))
        unwritten = records.with_row_index().filter(~is_one_of(records["previous"], [load.pk for load in loads]))
        for changes in filter(None, map(changes_of, loads)):
            if unwritten.is_empty():
                break
            for keys in changes.frames(KEY):
                unwritten = unwritten.join(keys, on=KEY, how="anti")
        return ~is_one_of(records.with_row_index()["index"], unwritten["index"])

    def loader_names(self) -> dict[int, str]:
        return dict(LoaderConfig.objects.values_list("pk", "name"))

    def other_memories(self) -> dict[str, Memory]:
        return self._other_memories

    @cached_property
    def _other_memories(self) -> dict[str, Memory]:
        return {name: memory_of(pk) for pk, name in self.loader_names().items() if pk != self.loader_id}

    def newer_file(self, ids: pl.Series | None) -> str | None:
        return newer_file(self._process, ids)
