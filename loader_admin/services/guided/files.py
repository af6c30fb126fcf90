"""A feed that has no loader yet, read under the settings that a person is trying."""

from functools import lru_cache
from pathlib import PurePath

from django.conf import settings
from django.db.models import QuerySet

from loader_admin import models
from loader_admin.services.errors import Refused
from loader_admin.services.feeds import require_file
from loader_admin.services.live import rows_of, rules_for
from loader_admin.services.storage import on_disk
from pipeline.config.adapter import Adapter
from pipeline.config.source import Source
from pipeline.context import Context
from pipeline.issues import StopLoad, located
from pipeline.names import fold
from pipeline.preview import FeedRows
from pipeline.proposals.columns import free_name, readable
from pipeline.proposals.profile import FileProfile
from pipeline.read import Peek, peek

_FILES_KEPT = 4


def unfinished_feeds() -> QuerySet[models.Feed]:
    """Uploads that nothing was made of yet. The newest first."""
    return models.Feed.objects.filter(config=None, adapter=None, processes=None).exclude(file="")


def first_rows(feed: models.Feed, source: Source) -> Peek:
    require_file(feed)
    try:
        with on_disk(feed.file.name) as path:
            return peek(path, feed.filename, source, _context(feed, source).known_names(), settings.LIMITS)
    except StopLoad as stop:
        raise Refused(located(stop.message, stop.row, stop.column)) from None


def profile_of(feed: models.Feed, source: Source) -> FileProfile:
    """Raises `Refused` if the file cannot be read."""
    return _profile(rows_of(feed, _context(feed, source)))


@lru_cache(_FILES_KEPT)
def _profile(rows: FeedRows) -> FileProfile:
    return FileProfile(rows)


def _context(feed: models.Feed, source: Source) -> Context:
    return rules_for(feed, adapter=Adapter(name="First load", type_path="item", source=source))


def names_in_use() -> set[str]:
    """Folded. A supplier's loader and adapter both take its name."""
    kinds = (models.LoaderConfig, models.Adapter)
    return {fold(name) for kind in kinds for name in kind.objects.values_list("name", flat=True)}


def supplier_name(feed: models.Feed) -> str:
    """The file's name without its dates and version numbers."""
    parts = readable(PurePath(feed.filename).stem).split()
    name = " ".join(part for part in parts if not any(map(str.isdigit, part))) or " ".join(parts)
    return free_name(readable(name) or "Supplier", names_in_use())
