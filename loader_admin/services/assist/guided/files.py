"""A feed that has no loader yet, read under the settings that a person is trying."""

from collections.abc import Hashable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path, PurePath
from threading import Lock

from cachetools import LRUCache, cached
from django.conf import settings
from django.db.models import QuerySet

from loader_admin import models
from loader_admin.infra.errors import Refused
from loader_admin.infra.storage import on_disk
from loader_admin.services.assist.feed_reading import rows_of
from loader_admin.services.assist.live_feeds import rules_for
from loader_admin.services.processes.feeds import require_file
from pipeline.context.context import Context
from pipeline.core.issues import StopLoad, located
from pipeline.core.names import fold, free_name
from pipeline.definitions.adapter import AdapterDefinition
from pipeline.definitions.source import ALL_SHEETS, Source
from pipeline.engine.feed_rows import FeedRows
from pipeline.formats.archives.members import data_files
from pipeline.formats.archives.unpacking import plain_name
from pipeline.formats.files import peek
from pipeline.formats.reading import Peek
from pipeline.suggest.layout import propose_layout
from pipeline.suggest.meanings import is_usual_header
from pipeline.suggest.nested import NestedProposal, propose_nested
from pipeline.suggest.proposals import words
from pipeline.suggest.proposals.columns import readable
from pipeline.suggest.proposals.deriving import profile_with_derived
from pipeline.suggest.proposals.pairs import unnamed_pairs
from pipeline.suggest.proposals.profile import FileProfile

_FILES_KEPT = 4


def unfinished_feeds() -> QuerySet[models.Feed]:
    """Uploads that nothing was made of yet. The newest first."""
    return models.Feed.objects.filter(config=None, adapter=None, processes=None).exclude(file="")


def first_rows(feed: models.Feed, source: Source) -> Peek:
    """The top of a file as these settings read it. Raises `Refused` if they cannot."""
    known = _context(feed, source).known_names()
    with _opened(feed) as path:
        return peek(path, feed.filename, source, known, settings.LIMITS)


def members_of(feed: models.Feed) -> list[str]:
    """The data files of a zip archive, and none for any other file."""
    with suppress(Refused), _opened(feed) as path:
        return data_files(path, feed.filename)
    return []


def with_proposed_layout(feed: models.Feed, source: Source) -> Source:
    """The settings, with those that the file's layout needs. A file that cannot be read needs none."""
    with suppress(Refused):
        known = _context(feed, source).known_names()
        with _opened(feed) as path:
            source = propose_layout(path, feed.filename, source, known, settings.LIMITS)
        # Where pairs are named on a family's first row alone, its other gaps are not to be filled.
        unfilled = source.model_copy(update={"fill_down": ()})
        if not _nested(feed, source) and (names := unnamed_pairs(profile_of(feed, unfilled))):
            return Source(fill_down=tuple(names)).over(unfilled)
    return source


def profile_of(feed: models.Feed, source: Source) -> FileProfile:
    """What each of a file's columns holds. Raises `Refused` if the file cannot be read."""
    return _profile(rows_of(feed, _context(feed, source)), _nested(feed, source))


@cached(LRUCache(_FILES_KEPT), lambda rows, nested: rows, Lock())
def _profile(rows: FeedRows, nested: NestedProposal | None) -> FileProfile:
    return profile_with_derived(rows, nested)


def _context(feed: models.Feed, source: Source) -> Context:
    """Rules without mappings, which know the usual words among the file's first cells, or its nested columns."""
    nested = _nested(feed, source)
    usual = [] if nested else _usual_headers(feed, source)
    adapter = AdapterDefinition(name="First load", type_path="item", source=source, ignored_columns=usual)
    context = rules_for(feed, adapter=adapter)
    return nested.applied(context) if nested else context


def _text_of_file(feed: models.Feed, source: Source) -> Hashable:
    return feed.file.name, source.member, source.encoding, source.delimiter


@cached(LRUCache(_FILES_KEPT), _text_of_file, Lock())
def _nested(feed: models.Feed, source: Source) -> NestedProposal | None:
    with _opened(feed) as path:
        return propose_nested(path, feed.filename, source, settings.LIMITS)


@cached(LRUCache(_FILES_KEPT), _text_of_file, Lock())
def _usual_headers(feed: models.Feed, source: Source) -> list[str]:
    """Without them, a product's row with the words `Size` and `Color` could pass for the header."""
    every_sheet = Source(member=source.member, encoding=source.encoding, delimiter=source.delimiter, sheet=ALL_SHEETS)
    with _opened(feed) as path:
        found = peek(path, feed.filename, every_sheet, (), settings.LIMITS)
    cells = {cell for top in (found, *found.tops.values()) for _, cells in top.grid for cell in cells}
    return sorted(filter(is_usual_header, cells))


@contextmanager
def _opened(feed: models.Feed) -> Iterator[Path]:
    require_file(feed)
    try:
        with on_disk(feed.file.name) as path:
            yield path
    except StopLoad as stop:
        raise Refused(located(stop.message, stop.row, stop.column)) from None


def names_in_use() -> set[str]:
    """The folded names of all loaders and adapters. A supplier's loader and adapter both take its name."""
    kinds = (models.LoaderConfig, models.Adapter)
    return {fold(name) for kind in kinds for name in kind.objects.values_list("name", flat=True)}


def supplier_name(feed: models.Feed) -> str:
    """The file's name without its dates, version numbers and such words as `price list`."""
    parts = readable(PurePath(plain_name(feed.filename)).stem.replace("-", " ")).split()
    undated = [part for part in parts if not any(map(str.isdigit, part))]
    name = " ".join([part for part in undated if not words.FILE_KIND.starts(part)] or undated or parts)
    return free_name(readable(name) or "Supplier", names_in_use(), key=fold)
