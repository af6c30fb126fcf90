"""Keeping an uploaded file, and the rules that are its own."""

import unicodedata
from typing import Any

from django.conf import settings
from django.contrib.auth.models import User
from django.core.files import File

from loader_admin.infra import storage
from loader_admin.infra.errors import Refused
from loader_admin.models import Adapter, Feed, LoaderConfig
from loader_admin.models.feeds import stored_name
from loader_admin.services.rules.adapters import adapter_of
from loader_admin.services.rules.versioning import RuleStore
from pipeline.core.issues import StopLoad
from pipeline.definitions.base import Definition, Name
from pipeline.formats.files import check_size


class FeedMappings(Definition):
    """A feed's own column mappings, which win over its adapter's."""

    column_mappings: dict[Name, Name] = {}


class MappingStore(RuleStore[Feed, FeedMappings]):
    """Saves a feed's own column mappings."""

    model = Feed
    definition_type = FeedMappings

    def _fields(self, dumped: dict[str, Any]) -> dict[str, Any]:
        return {"column_mappings": dumped.get("columnMappings", {})}


FEED_MAPPINGS = MappingStore()


def store_feed(
    file: File,
    config: LoaderConfig | None,
    user: User | None,
    *,
    adapter: Adapter | None = None,
    mappings: FeedMappings | None = None,
) -> Feed:
    """Keep an uploaded file, unless it is too large."""
    feed = unsaved_feed(file, config, user, adapter)
    feed.save()
    if mappings:
        FEED_MAPPINGS.save(mappings, user, feed)
    return feed


def unsaved_feed(file: File, config: LoaderConfig | None, user: User | None, adapter: Adapter | None = None) -> Feed:
    """Store the file alone, which takes too long for a transaction."""
    filename = _plain_filename(file.name or "")
    try:
        check_size(file.size, filename, settings.LIMITS)
    except StopLoad as stop:
        raise Refused(stop.message) from None
    feed = Feed(filename=filename, size=file.size, config=config, adapter=adapter, uploaded_by=user)
    feed.file = storage.save(stored_name(feed, filename), file)
    return feed


def adapter_for(feed: Feed) -> Adapter | None:
    """The adapter that reads a feed: its loader's or, without a loader, its own."""
    return adapter_of(feed.config) if feed.config else feed.adapter


def require_file(feed: Feed) -> None:
    if not feed.file or not feed.file.storage.exists(feed.file.name):
        raise Refused("This file is not stored any more. Upload it again.")


def _plain_filename(name: str) -> str:
    """A file's name without folders and control characters."""
    last = name.replace("\\", "/").rpartition("/")[2]
    return "".join(letter for letter in last if not unicodedata.category(letter).startswith("C"))[-255:] or "feed"
