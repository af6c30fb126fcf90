"""Keeping an uploaded file, and the rules that are its own."""

import unicodedata
from typing import Any

from django.conf import settings
from django.contrib.auth.models import User
from django.core.files import File
from django.core.files.storage import default_storage

from loader_admin.infra import storage
from loader_admin.infra.errors import Refused
from loader_admin.infra.locks import lock
from loader_admin.infra.packing import LARGEST_PATCHED, base_of, is_packed, patch_folder
from loader_admin.models import Adapter, Feed, LoaderConfig, LoaderProcess, Status
from loader_admin.models.feeds import stored_name
from loader_admin.services.rules.adapters import adapter_of
from loader_admin.services.rules.versioning import RuleStore
from pipeline.core.issues import StopLoad
from pipeline.definitions.base import Definition, Name
from pipeline.formats.files import check_size

# A smaller file gains too little to be worth depending on another.
_PATCHED_SIZES = range(64 * 1024, LARGEST_PATCHED + 1)
# The lock that keeps a base from going while a patch to it is written.
_PATCHES = "patches"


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
    feed.file = _saved_as_patch(file, config) or storage.save(stored_name(feed, filename), file)
    return feed


def _saved_as_patch(file: File, config: LoaderConfig | None) -> str | None:
    """Next week's file is mostly last week's. Only a file that has been loaded is a base, so only pruning meets one."""
    if config is None or file.size not in _PATCHED_SIZES:
        return None
    loads = LoaderProcess.objects.filter(config=config, feed__config=config, status=Status.COMPLETED).order_by("-pk")
    with lock(_PATCHES, shared=True):
        name, size = loads.values_list("feed__file", "feed__size").first() or ("", 0)
        return storage.save_as_patch(base_of(name), file) if is_packed(name) and size in _PATCHED_SIZES else None


def remove_file(name: str) -> None:
    """Delete a file that no feed names any more. A base goes only with the last of its patches."""
    base = base_of(name)
    with lock(_PATCHES):
        if name != base:
            default_storage.delete(name)
        if not storage.has_patches(base) and (name == base or not Feed.objects.filter(file=base).exists()):
            default_storage.delete(base)
            if is_packed(base):
                storage.delete_folder(patch_folder(base))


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
