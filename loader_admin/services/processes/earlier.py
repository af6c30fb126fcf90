"""A loader's earlier loads: what it remembers of them, and what the guards ask about them."""

from collections.abc import Iterable

import polars as pl
from django.db import transaction
from django.db.models import Q, QuerySet
from django.db.models.functions import Coalesce

from loader_admin.models import LoaderConfig, LoaderProcess, Status
from loader_admin.models.processes import LOAD
from loader_admin.services.catalog.records import raise_revision
from loader_admin.services.processes.stored import changes_of
from pipeline.context.context import Baseline
from pipeline.core.memory import Fact, Memory
from pipeline.core.names import quote
from pipeline.core.table import is_one_of


def applied_loads(config_id: int | None) -> QuerySet[LoaderProcess]:
    """A loader's loads that are in the catalog, the latest first."""
    loads = LoaderProcess.objects.filter(config_id=config_id or 0, status=Status.COMPLETED, kind=LOAD)
    return loads.exclude(undos__status=Status.COMPLETED).defer("snapshot").order_by("-finished_at")


def last_load(config_id: int | None) -> LoaderProcess | None:
    """The load of the loader's last whole file. A mended part shows too little of the supplier's ways to count."""
    return applied_loads(config_id).filter(part_of=None).first()


def file_mended(part: LoaderProcess, named: int | None) -> int | None:
    """The feed that a part was taken from: that of the load which it names, or else the newest in the catalog."""
    earlier = LoaderProcess.objects.filter(config=part.config_id or 0, feed__lt=part.feed_id).defer("snapshot")
    newest = applied_loads(part.config_id).order_by(Coalesce("part_of", "feed").desc())
    origin = earlier.filter(pk=named or 0).first() or newest.first() or part
    return origin.part_of_id or origin.feed_id


def baseline_of(config_id: int | None) -> Baseline:
    """What the loader's last load saw, for the next to compare with."""
    last = last_load(config_id)
    return Baseline(**last.baseline) if last else Baseline()


def memory_of(config_id: int | None) -> Memory:
    return Memory(baseline_of(config_id).facts)


@transaction.atomic
def forget(config: LoaderConfig, facts: Iterable[Fact]) -> None:
    """Take these facts out of the loader's memory."""
    if last := last_load(config.pk):
        remaining = memory_of(config.pk).updated(fact._replace(value="") for fact in facts)
        LoaderProcess.objects.filter(pk=last.pk).update(baseline=last.baseline | {"facts": remaining.facts})
        raise_revision()


def newer_file(process: LoaderProcess, ids: pl.Series | None = None) -> str | None:
    """In words, the loader's newest file in the catalog that came after this load's and may have one of the `ids`."""
    # A part stands just after the file that it was taken from, however late it was loaded.
    loads = applied_loads(process.config_id).alias(place=Coalesce("part_of", "feed"))
    feed = process.feed_id or 0
    place = process.part_of_id or feed
    for newer in loads.filter(Q(place__gt=place) | Q(place=place, feed__gt=feed)).order_by("-place", "-feed_id"):
        if newer.feed and (ids is None or _may_have_any(newer, ids)):
            return f"{quote(newer.feed.filename)} ({str(newer).lower()})"
    return None


def _may_have_any(load: LoaderProcess, ids: pl.Series) -> bool:
    own = ids_of(load)
    return own is None or is_one_of(own, ids).any()


def ids_of(load: LoaderProcess) -> pl.Series | None:
    """The ids in a load's file, unless its change set is pruned."""
    changes = changes_of(load)
    ids = changes.attachment("ids") if changes else None
    return None if ids is None else ids["id"]


def absent_from(config_id: int) -> pl.DataFrame | None:
    """What the loader has stated and its last file lacked, as in ABSENT_SCHEMA. None if that is not on record."""
    last = last_load(config_id)
    changes = changes_of(last) if last else None
    return changes.attachment("absent") if changes else None


def applied_since(process: LoaderProcess) -> QuerySet[LoaderProcess]:
    """The processes that came after this one, the earliest first, without those that were undone and their undos."""
    later = LoaderProcess.objects.filter(status=Status.COMPLETED, finished_at__gt=process.finished_at)
    standing = later.exclude(undos__status=Status.COMPLETED).exclude(undoes__finished_at__gte=process.finished_at)
    # Only a few kinds need their snapshot, which holds a whole schema.
    return standing.defer("snapshot").order_by("finished_at", "pk")


class StoredHistory:
    """The loads before a process, as the guards ask about them. Implements `LoaderHistory`."""

    def __init__(self, process: LoaderProcess, loader_names: dict[int, str]) -> None:
        self._process = process
        self.loader_names = loader_names
        self.loader_id = process.config_id or 0
        self._other_memories: dict[str, Memory] | None = None

    def last_ids(self) -> pl.Series | None:
        last = last_load(self.loader_id)
        return ids_of(last) if last else None

    def last_absent(self) -> pl.DataFrame | None:
        return absent_from(self.loader_id)

    @property
    def other_memories(self) -> dict[str, Memory]:
        if self._other_memories is None:
            self._other_memories = self._read_other_memories()
        return self._other_memories

    def others_remember_the_same(self) -> bool:
        """As when they were asked, if they were."""
        if self._other_memories is None:
            return True
        now = self._read_other_memories()
        return all(now[name].facts == memory.facts for name, memory in self._other_memories.items())

    def _read_other_memories(self) -> dict[str, Memory]:
        return {name: memory_of(pk) for pk, name in self.loader_names.items() if pk != self.loader_id}

    def newer_file(self, ids: pl.Series | None) -> str | None:
        return newer_file(self._process, ids)
