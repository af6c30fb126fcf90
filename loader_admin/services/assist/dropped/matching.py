"""A dropped file held against every loader. Only its first rows are read, and nothing is written."""

from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

from django.conf import settings

from loader_admin import models
from loader_admin.infra.errors import Refused
from loader_admin.infra.storage import on_disk
from loader_admin.models import Status
from loader_admin.services.processes.earlier import ids_of
from loader_admin.services.processes.feeds import require_file
from loader_admin.services.rules import adapters, loaders
from loader_admin.services.rules.schema import current_schema
from loader_admin.services.rules.supplier_rules import with_adapter
from pipeline.context.context import Context
from pipeline.core.issues import StopLoad, located
from pipeline.core.table import is_one_of
from pipeline.definitions.schema import ID_COLUMNS
from pipeline.definitions.source import Source
from pipeline.formats.files import peek
from pipeline.formats.header import KnownNames
from pipeline.suggest.dropped.matching import LEAST_FIT, Columns, Match, UsualFiles, columns_of, ids_in, match
from pipeline.suggest.dropped.renames import LostHeader, lost_headers

_LOADS_COMPARED = 5
_ROWS_READ = 60
_READINGS_KEPT = 256
_Settings = tuple[tuple[str, Any], ...]


class Loader:
    def __init__(self, config: models.LoaderConfig, rules: Context) -> None:
        self.config, self.rules = config, rules
        self.settings = _settings(rules.source)
        loads = config.processes.filter(undoes=None).select_related("feed").only("headers", "changes", "config", "feed")
        # A load that was discarded or undone may have been another supplier's file.
        applied = loads.filter(status=Status.COMPLETED).exclude(undos__status=Status.COMPLETED)
        recent = applied[:_LOADS_COMPARED] or loads.filter(status=Status.AWAITING_REVIEW)[:_LOADS_COMPARED]
        self._recent = recent
        self.feeds = [load.feed for load in recent if load.feed]
        self.usual = UsualFiles(rules, [load.headers for load in recent], [feed.filename for feed in self.feeds])

    @cached_property
    def with_adapter(self) -> Context:
        return with_adapter(self.rules)

    def may_have_ids(self, columns: Columns) -> bool:
        """False where its recent files are known, and have none of these rows' ids: the layout is then shared."""
        ids = ids_in(columns, self.rules)
        known = (of_file for load in self._recent if (of_file := ids_of(load)) is not None)
        have_some = [is_one_of(of_file, ids).any() for of_file in known] if ids else []
        return not have_some or any(have_some)


class Loaders:
    """All of them. A file is read once for all those that read alike."""

    def __init__(self) -> None:
        schema = current_schema()
        by_name = {adapter.name: adapters.definition_of(adapter) for adapter in models.Adapter.objects.all()}
        self.all: dict[int, Loader] = {}
        known: dict[_Settings, set[str]] = {_settings(Source()): set()}
        ids: dict[_Settings, set[str]] = defaultdict(set)
        for config in models.LoaderConfig.objects.all():
            definition = loaders.definition_of(config)
            rules = Context(definition, schema, settings.LIMITS, adapter=by_name.get(definition.adapter or ""))
            loader = self.all[config.pk] = Loader(config, rules)
            known.setdefault(loader.settings, set()).update(rules.known_names(), *loader.usual.layouts)
            ids[loader.settings] |= rules.headers_giving(ID_COLUMNS)
        self.known = {reading: KnownNames(names, ids[reading]) for reading, names in known.items()}

    def read(self, feed: models.Feed, reading: _Settings) -> Columns:
        """Raises `Refused`."""
        require_file(feed)
        found = _read(feed.file.name, feed.filename, reading, self.known[reading])
        if isinstance(found, str):
            raise Refused(found)
        return found


def _settings(source: Source) -> _Settings:
    return tuple(source.for_reading().items())


@lru_cache(_READINGS_KEPT)
def _read(stored: str, filename: str, reading: _Settings, known: frozenset[str]) -> Columns | str:
    source = Source.parse(dict(reading))
    try:
        with on_disk(stored) as path:
            return columns_of(
                peek(path, filename, source, known, settings.LIMITS, (source.header_row or 0) + _ROWS_READ)
            )
    except StopLoad as stop:
        return located(stop.message, stop.row, stop.column)


@dataclass
class Arrival:
    feed: models.Feed
    loaders: Loaders

    @cached_property
    def _readings(self) -> dict[_Settings, Columns]:
        readings = {}
        for reading in self.loaders.known:
            with suppress(Refused):
                readings[reading] = self.loaders.read(self.feed, reading)
        return readings

    @cached_property
    def match(self) -> Match:
        loaders = self.loaders.all
        fits = {pk: one.usual.fit(list(self._readings.get(one.settings, ()))) for pk, one in loaders.items()}
        fits = {
            pk: fit
            for pk, fit in fits.items()
            if fit >= LEAST_FIT and loaders[pk].may_have_ids(self.columns(loaders[pk]))
        }
        return match(self.feed.filename, fits, {pk: one.usual for pk, one in loaders.items()})

    def why_unreadable(self, loader: Loader | None) -> str | None:
        """Under a loader's settings, or without any."""
        try:
            self.loaders.read(self.feed, loader.settings if loader else _settings(Source()))
        except Refused as refusal:
            return str(refusal)
        return None

    def columns(self, loader: Loader) -> Columns:
        return self._readings.get(loader.settings, {})

    def lost_headers(self, loader: Loader) -> list[LostHeader]:
        """Not behind a preprocessor, since the adapter sees the service's headers and not the file's."""
        now, layouts = self.columns(loader), loader.usual.layouts
        if not layouts or loader.rules.config.preprocessor or layouts[0] == list(now):
            return []
        samples: Columns = {}
        with suppress(Refused):  # the last file may have been pruned
            samples = self.loaders.read(loader.feeds[0], loader.settings)
        before = {header: samples.get(header, []) for header in layouts[0]}
        return lost_headers(before, now, loader.usual, loader.with_adapter)
