"""A file that is dropped without a loader: matching its first rows to one, and starting its load."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

from django.conf import settings
from django.contrib.auth.models import User

from loader_admin import models
from loader_admin.infra.errors import Refused
from loader_admin.infra.storage import on_disk
from loader_admin.models import Status
from loader_admin.models.processes import LOAD
from loader_admin.services.assist.guided.files import unfinished_feeds
from loader_admin.services.assist.live_feeds import rules_for
from loader_admin.services.processes.actions import upload
from loader_admin.services.processes.earlier import ids_of
from loader_admin.services.processes.feeds import remove_file, require_file
from loader_admin.services.rules import adapters, loaders
from loader_admin.services.rules.schema import current_schema
from loader_admin.services.rules.schema.editing import editing
from loader_admin.services.rules.supplier_rules import change_adapter, change_config, with_adapter
from pipeline.context.context import Context
from pipeline.core.issues import StopLoad, located
from pipeline.core.names import quote
from pipeline.core.table import is_one_of
from pipeline.definitions.base import Invalid
from pipeline.definitions.schema import ID_COLUMNS
from pipeline.definitions.source import Source
from pipeline.formats.files import peek
from pipeline.formats.nested.shape import Shape, ShapingNames
from pipeline.suggest.dropped.matching import LEAST_FIT, Columns, Match, UsualFiles, columns_of, ids_in, match
from pipeline.suggest.dropped.renames import LostHeader, Remapping, lost_headers

_LOADS_COMPARED = 5
_ROWS_READ = 60
_READINGS_KEPT = 256


class _Settings(NamedTuple):
    """What makes loaders read a file alike: their source settings, and the names that shape a nested file."""

    source: tuple[tuple[str, Any], ...] = tuple(Source().for_reading().items())
    selectors: tuple[str, ...] = ()
    inner_ids: frozenset[str] = frozenset()

    @classmethod
    def of(cls, rules: Context) -> "_Settings":
        inner_ids = frozenset(name for name in rules.headers_giving(ID_COLUMNS) if "." in name)
        return cls(tuple(rules.source.for_reading().items()), rules.shape.selectors, inner_ids)


class KnownLoader:
    """A loader with what its recent files looked like."""

    def __init__(self, config: models.LoaderConfig, rules: Context) -> None:
        self.config = config
        self.rules = rules
        self.settings = _Settings.of(rules)
        loads = config.processes.filter(kind=LOAD).select_related("feed").only("headers", "changes", "config", "feed")
        # A load that was discarded or undone may have been another supplier's file.
        applied = loads.filter(status=Status.COMPLETED).exclude(undos__status=Status.COMPLETED)
        # A mended part has few of the ids, so it counts only for want of a whole file.
        best_first = (applied.filter(part_of=None), applied, loads.filter(status=Status.AWAITING_REVIEW))
        recent = next(filter(None, (list(found[:_LOADS_COMPARED]) for found in best_first)), [])
        self._recent = recent
        self.feeds = [load.feed for load in recent if load.feed]
        self.usual = UsualFiles(rules, [load.headers for load in recent], [feed.filename for feed in self.feeds])

    @cached_property
    def with_adapter(self) -> Context:
        return with_adapter(self.rules)

    def may_have_ids(self, columns: Columns) -> bool:
        """Whether these rows may be its own. Not if its recent files are known and have none of their ids."""
        ids = ids_in(columns, self.rules)
        known = (of_file for load in self._recent if (of_file := ids_of(load)) is not None)
        have_some = [is_one_of(of_file, ids).any() for of_file in known] if ids else []
        return not have_some or any(have_some)


class KnownLoaders:
    """All the loaders. A file is read once for all those that read alike."""

    def __init__(self) -> None:
        schema = current_schema()
        by_name = {adapter.name: adapters.definition_of(adapter) for adapter in models.Adapter.objects.all()}
        self.all: dict[int, KnownLoader] = {}
        known: dict[_Settings, set[str]] = {_Settings(): set()}
        ids: dict[_Settings, set[str]] = defaultdict(set)
        for config in models.LoaderConfig.objects.all():
            definition = loaders.definition_of(config)
            rules = Context(definition, schema, settings.LIMITS, adapter=by_name.get(definition.adapter or ""))
            loader = self.all[config.pk] = KnownLoader(config, rules)
            known.setdefault(loader.settings, set()).update(rules.known_names(), *loader.usual.layouts)
            ids[loader.settings] |= rules.headers_giving(ID_COLUMNS)
        self.known = {
            reading: ShapingNames.of(names, ids[reading], Shape(reading.selectors)) for reading, names in known.items()
        }

    def read(self, feed: models.Feed, reading: _Settings) -> Columns:
        """A file's first rows under some source settings. Raises `Refused` if they cannot be read."""
        require_file(feed)
        found = _read(feed.file.name, feed.filename, reading, self.known[reading])
        if isinstance(found, str):
            raise Refused(found)
        return found


@lru_cache(_READINGS_KEPT)
def _read(stored: str, filename: str, reading: _Settings, known: frozenset[str]) -> Columns | str:
    """A stored file's first rows, or why they cannot be read: a cache keeps no exception."""
    source = Source.parse(dict(reading.source))
    rows = (source.header_row or 0) + _ROWS_READ
    try:
        with on_disk(stored) as path:
            return columns_of(peek(path, filename, source, known, settings.LIMITS, rows))
    except StopLoad as stop:
        return located(stop.message, stop.row, stop.column)


@dataclass
class DroppedFile:
    """A file that was dropped without a loader."""

    feed: models.Feed
    loaders: KnownLoaders

    @cached_property
    def _readings(self) -> dict[_Settings, Columns]:
        readings = {}
        for reading in self.loaders.known:
            with suppress(Refused):
                readings[reading] = self.loaders.read(self.feed, reading)
        return readings

    @cached_property
    def match(self) -> Match:
        fits = {}
        for pk, loader in self.loaders.all.items():
            columns = self.columns(loader)
            fit = loader.usual.fit(list(columns))
            if fit >= LEAST_FIT and loader.may_have_ids(columns):
                fits[pk] = fit
        return match(self.feed.filename, fits, {pk: self.loaders.all[pk].usual for pk in fits})

    def why_unreadable(self, loader: KnownLoader | None) -> str | None:
        """Why the file cannot be read under a loader's settings, or without any."""
        try:
            columns = self.loaders.read(self.feed, loader.settings if loader else _Settings())
        except Refused as refusal:
            return str(refusal)
        return None if columns or (loader and loader.rules.source.header_row) else "The file is empty."

    def columns(self, loader: KnownLoader) -> Columns:
        return self._readings.get(loader.settings, {})

    def lost_headers(self, loader: KnownLoader) -> list[LostHeader]:
        """What the file lacks of the loader's last. Nothing behind a preprocessor, whose headers count instead."""
        now = self.columns(loader)
        layouts = loader.usual.layouts
        if not layouts or loader.rules.config.preprocessor or layouts[0] == list(now):
            return []
        samples: Columns = {}
        with suppress(Refused):  # the last file may have been pruned
            samples = self.loaders.read(loader.feeds[0], loader.settings)
        before = {header: samples.get(header, []) for header in layouts[0]}
        return lost_headers(before, now, loader.usual, loader.with_adapter)


@editing()
def start(
    feed: models.Feed, config: models.LoaderConfig, renames: Mapping[str, str], user: User
) -> models.LoaderProcess:
    """Saves the mappings of renamed headers and queues a dry run, or does neither. Asked twice, it starts one."""
    if first := feed.processes.last():
        return first
    config.refresh_from_db()
    if not models.Feed.objects.filter(pk=feed.pk).update(config=config):
        raise Refused("Someone has just removed this file. Upload it again.")
    if renames:
        save_renames(config, feed, renames, user)
    return upload(config, feed, user, dry_run=True)


def save_renames(config: models.LoaderConfig, feed: models.Feed, renames: Mapping[str, str], user: User) -> None:
    """Maps each new header as its old one is, for every loader that shares the adapter. Call it while `editing`."""
    for header, count in Counter(renames.values()).items():
        if count > 1:
            old = [old for old, new in renames.items() if new == header][-1]
            raise Invalid.at(f"{quote(header)} can take the place of only one column.", old)
    rules = with_adapter(rules_for(feed, loaders.definition_of(config)))
    remapping = Remapping(rules, renames)
    change_adapter(config, rules.rules, remapping.adapter(), user)
    for other in adapters.configs_using(models.Adapter(name=rules.rules.name)):
        change_config(other, remapping.config(loaders.definition_of(other)), user)
    config.refresh_from_db()


def discard(pk: int) -> None:
    """Deletes a dropped file, unless something has been made of it."""
    with editing():
        feed = unfinished_feeds().filter(pk=pk).first()
        if feed is None:
            return
        feed.delete()
    remove_file(str(feed.file))
