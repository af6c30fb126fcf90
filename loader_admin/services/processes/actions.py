"""What people do to processes. Each change of status is one conditional UPDATE, so a double click acts once."""

import hashlib
from typing import Any

from django.contrib.auth.models import User
from django.core.files import File
from django.db import IntegrityError, transaction
from django.utils import timezone

from loader_admin.infra.errors import Refused
from loader_admin.models import Feed, LoaderConfig, LoaderProcess, Status
from loader_admin.models.processes import FINISHED
from loader_admin.services.processes.feeds import FeedMappings, require_file, store_feed
from loader_admin.services.processes.queue import wake_next, wake_worker
from loader_admin.services.processes.snapshot import take_snapshot

CHANGED_SINCE_SEEN = "The changes are no longer those that you saw. Review them again."


def upload(
    config: LoaderConfig,
    file: File | Feed,
    user: User | None,
    *,
    dry_run: bool = False,
    idempotency_key: str = "",
    mappings: FeedMappings | None = None,
) -> LoaderProcess:
    """Queue the load of a feed, or of a file to keep. A key that this user has sent before gets the first process."""
    key = idempotency_key and hashlib.sha256(f"{user and user.pk} {idempotency_key}".encode()).hexdigest()
    if key and (first := LoaderProcess.objects.filter(idempotency_key=key).first()):
        return first
    feed = file if isinstance(file, Feed) else store_feed(file, config, user, mappings=mappings)
    require_file(feed)
    try:
        return start_load(config, feed, user, dry_run=dry_run, idempotency_key=key)
    except IntegrityError:
        if not key:
            raise
        if feed is not file:
            feed.file.delete(save=False)
            feed.delete()
        return LoaderProcess.objects.get(idempotency_key=key)


def start_load(config: LoaderConfig, feed: Feed, user: User | None, **fields: Any) -> LoaderProcess:
    snapshot = take_snapshot(config, feed)
    return _create(config=config, config_name=config.name, feed=feed, snapshot=snapshot, started_by=user, **fields)


def rerun(process: LoaderProcess, user: User | None, *, dry_run: bool | None = None) -> LoaderProcess:
    """A new process on the stored file, with today's rules. It is reviewed if the first one was to be."""
    if process.undoes:
        return undo(process.undoes, user)
    if process.config is None:
        raise Refused("Its loader has been deleted. Download the file and load it with another one.")
    if process.feed is None or not process.feed.file:
        raise Refused("Its file has been pruned. Upload it again.")
    return start_load(process.config, process.feed, user, dry_run=process.dry_run if dry_run is None else dry_run)


def cancel(process: LoaderProcess) -> None:
    """Also discards a load that waits for review."""
    unfinished = LoaderProcess.objects.filter(pk=process.pk).exclude(status__in=FINISHED)
    unfinished.update(status=Status.CANCELLED, activity="", finished_at=timezone.now())
    process.refresh_from_db()
    if process.status != Status.CANCELLED:
        raise Refused(f"{process} cannot be cancelled: it has {process.get_status_display().lower()}.")
    wake_next(process)


def approve(process: LoaderProcess, user: User | None, *, digest: str = "", foreground: bool = False) -> None:
    """`digest` is that of the changes which the user saw."""
    waiting = LoaderProcess.objects.filter(pk=process.pk, status=Status.AWAITING_REVIEW)
    approved = waiting.filter(digest=digest or process.digest).update(
        status=Status.PENDING, approved_by=user, approved_at=timezone.now(), foreground=foreground, interruptions=0
    )
    process.refresh_from_db()
    if not approved and process.status == Status.AWAITING_REVIEW:
        raise Refused(CHANGED_SINCE_SEEN)
    if not approved:
        raise Refused(f"{process} is not waiting for review: its status is {process.get_status_display().lower()}.")
    wake_worker(process)


def undo(load: LoaderProcess, user: User | None, **fields: Any) -> LoaderProcess:
    if refusal := why_not_undo(load):
        raise Refused(refusal)
    try:
        return _create(
            config=load.config,
            config_name=load.config_name,
            undoes=load,
            snapshot=load.snapshot,
            started_by=user,
            **fields,
        )
    except IntegrityError:
        raise Refused(why_not_undo(load)) from None


def why_not_undo(load: LoaderProcess) -> str | None:
    if load.undoes_id:
        return "An undo cannot be undone. Run the load again instead."
    if load.status != Status.COMPLETED:
        return f"{load} has written nothing, so there is nothing to undo."
    if earlier := undo_of(load):
        return f"{load} is undone already, by process {earlier.pk}."
    return None if load.changes else f"{load} cannot be undone, because its change set has been pruned."


def undo_of(load: LoaderProcess) -> LoaderProcess | None:
    """The undo that has happened or is under way."""
    return load.undos.exclude(status__in=(Status.FAILED, Status.CANCELLED)).first()


def _create(**fields: Any) -> LoaderProcess:
    with transaction.atomic():
        process = LoaderProcess.objects.create(**fields)
    wake_worker(process)
    return process
