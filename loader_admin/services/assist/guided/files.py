"""A feed that has no loader yet, read under the settings that a person is trying."""

from contextlib import suppress
from functools import lru_cache
from pathlib import PurePath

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
from pipeline.definitions.source import Source
from pipeline.engine.feed_rows import FeedRows
from pipeline.formats.files import peek
from pipeline.formats.reading import Peek
from pipeline.suggest.proposals import words
from pipeline.suggest.proposals.columns import readable
from pipeline.suggest.proposals.deriving import profile_with_derived
from pipeline.suggest.proposals.profile import FileProfile

_FILES_KEPT = 4
_SHEETS_TRIED = 6
# More filled cells than a cover page has among its first rows.
_CLEAR_TABLE = 60


def unfinished_feeds() -> QuerySet[models.Feed]:
    """Uploads that nothing was made of yet. The newest first."""
    return models.Feed.objects.filter(config=None, adapter=None, processes=None).exclude(file="")


def first_rows(feed: models.Feed, source: Source) -> Peek:
    """The top of a file as these settings read it. Raises `Refused` if they cannot."""
    require_file(feed)
    try:
        with on_disk(feed.file.name) as path:
            return peek(path, feed.filename, source, _context(feed, source).known_names(), settings.LIMITS)
    except StopLoad as stop:
        raise Refused(located(stop.message, stop.row, stop.column)) from None


def likeliest_sheet(feed: models.Feed) -> str:
    """The sheet that holds the table, where a load would take a cover page by itself. Otherwise empty."""
    try:
        found = first_rows(feed, Source())
    except Refused:
        return ""
    sizes = {"": 2 * _filled_cells(found)}
    for sheet in found.sheets[:_SHEETS_TRIED]:
        if _filled_cells(found) < _CLEAR_TABLE and sheet != found.used["sheet"]:
            with suppress(Refused):
                sizes[sheet] = _filled_cells(first_rows(feed, Source(sheet=sheet)))
    return max(sizes, key=sizes.__getitem__)


def _filled_cells(found: Peek) -> int:
    return sum(bool(cell) for _, cells in found.grid for cell in cells)


def profile_of(feed: models.Feed, source: Source) -> FileProfile:
    """What each of a file's columns holds. Raises `Refused` if the file cannot be read."""
    return _profile(rows_of(feed, _context(feed, source)))


@lru_cache(_FILES_KEPT)
def _profile(rows: FeedRows) -> FileProfile:
    return profile_with_derived(rows)


def _context(feed: models.Feed, source: Source) -> Context:
    return rules_for(feed, adapter=AdapterDefinition(name="First load", type_path="item", source=source))


def names_in_use() -> set[str]:
    """The folded names of all loaders and adapters. A supplier's loader and adapter both take its name."""
    kinds = (models.LoaderConfig, models.Adapter)
    return {fold(name) for kind in kinds for name in kind.objects.values_list("name", flat=True)}


def supplier_name(feed: models.Feed) -> str:
    """The file's name without its dates, version numbers and such words as `price list`."""
    parts = readable(PurePath(feed.filename).stem.replace("-", " ")).split()
    undated = [part for part in parts if not any(map(str.isdigit, part))]
    name = " ".join([part for part in undated if not words.FILE_KIND.starts(part)] or undated or parts)
    return free_name(readable(name) or "Supplier", names_in_use(), key=fold)
