"""What people do to processes. Each change of status is one conditional UPDATE, so a double click acts once."""

import hashlib
from typing import Any

from django.contrib.auth.models import User
from django.core.files import File
from django.db import IntegrityError, transaction
from django.db.models.functions import Now
from django.utils import timezone

from loader_admin.infra.access import require_role
from loader_admin.infra.errors import Refused
from loader_admin.models import Feed, LoaderConfig, LoaderProcess, Status
from loader_admin.models.processes import CORRECTIONS, FINISHED, LOAD, UNDO
from loader_admin.services.events.timers import note_arrival
from loader_admin.services.processes.feeds import FeedMappings, remove_file, require_file, store_feed
from loader_admin.services.processes.kinds import kind_of
from loader_admin.services.processes.queue import wake_next, wake_worker
from loader_admin.services.processes.stored import changes_of, take_snapshot
from loader_admin.services.rules.schema import current_schema
from pipeline.definitions.base import Definition
from pipeline.definitions.loader import ROOTS, LoadType

CHANGED_SINCE_SEEN = "The changes are no longer those that you saw. Review them again."


def start(kind: str, user: User | None, **fields: Any) -> LoaderProcess:
    """Queue a process of any kind. Its `snapshot` must name a config and a schema, by which pages show it."""
    starter = {"started_by": user, "started_by_name": _name_of(user)}
    with transaction.atomic():
        process = LoaderProcess.objects.create(kind=kind, due_at=Now(), **starter, **fields)
    wake_worker(process)
    return process


def _name_of(user: User | None) -> str:
    return user.get_username() if user else ""


def upload(
    config: LoaderConfig,
    file: File | Feed,
    user: User | None,
    *,
    dry_run: bool = False,
    idempotency_key: str = "",
    mappings: FeedMappings | None = None,
    as_corrections: bool = False,
    **fields: Any,
) -> LoaderProcess:
    """Queue the load of a feed, or of a file to keep. A key that this user has sent before gets the first process."""
    users_key = f"{user.pk if user else None} {idempotency_key}"
    key = hashlib.sha256(users_key.encode()).hexdigest() if idempotency_key else ""
    if key and (first := LoaderProcess.objects.filter(idempotency_key=key).first()):
        return first
    # A file of corrections is none of the loader's own, which its previews and its inbox show.
    owner = None if as_corrections else config
    feed = file if isinstance(file, Feed) else store_feed(file, owner, user, mappings=mappings)
    require_file(feed)
    try:
        kind = CORRECTIONS if as_corrections else LOAD
        return start_load(config, feed, user, kind, dry_run=dry_run, idempotency_key=key, **fields)
    except IntegrityError:
        if not key:
            raise
        if feed is not file:
            feed.delete()
            remove_file(str(feed.file))
        return LoaderProcess.objects.get(idempotency_key=key)


def start_load(config: LoaderConfig, feed: Feed, user: User | None, kind: str = LOAD, **fields: Any) -> LoaderProcess:
    snapshot = take_snapshot(config, feed)
    process = start(kind, user, config=config, config_name=config.name, feed=feed, snapshot=snapshot, **fields)
    if kind == LOAD:
        note_arrival(config, feed)
    return process


def start_request(kind: str, request: Definition, root: str, user: User | None, **fields: Any) -> LoaderProcess:
    """Queue a process that has no file. `root` is that of the types which it is about."""
    load_type = next((name for name, own in ROOTS.items() if own == root), LoadType.ITEM)
    rules = {"config": {"name": kind, "loadType": [load_type]}, "schema": current_schema().dump()}
    return start(kind, user, snapshot=rules | {"request": request.dump()}, **fields)


def require_rights(process: LoaderProcess, user: User | None) -> None:
    """Only those who may start such a process may steer it, or its undo. A command has no user, and all rights."""
    if user:
        require_role(user, kind_of(process.undoes or process).role)


def rerun(process: LoaderProcess, user: User | None, *, dry_run: bool | None = None) -> LoaderProcess:
    """Start a new process like this one. Unless told otherwise, it is reviewed if the first one was to be."""
    require_rights(process, user)
    start_again = kind_of(process).rerun
    if start_again is None:
        raise Refused(f"{process} cannot be run again.")
    return start_again(process, user, process.dry_run if dry_run is None else dry_run)


def cancel(process: LoaderProcess, user: User | None = None) -> None:
    """Stop a process before its commit, or discard one that waits for review."""
    require_rights(process, user)
    unfinished = LoaderProcess.objects.filter(pk=process.pk).exclude(status__in=FINISHED)
    unfinished.update(status=Status.CANCELLED, activity="", finished_at=timezone.now(), due_at=None, is_claimed=False)
    process.refresh_from_db()
    if process.status != Status.CANCELLED:
        raise Refused(f"{process} cannot be cancelled: it has {process.get_status_display().lower()}.")
    wake_next(process)


def approve(process: LoaderProcess, user: User | None, *, digest: str = "", foreground: bool = False) -> None:
    """Queue a reviewed process for its commit. `digest` is that of the changes which the user saw."""
    require_rights(process, user)
    waiting = LoaderProcess.objects.filter(pk=process.pk, status=Status.AWAITING_REVIEW)
    approval = {"approved_by": user, "approved_by_name": _name_of(user), "approved_at": timezone.now()}
    approved = waiting.filter(digest=digest or process.digest).update(
        status=Status.PENDING, due_at=Now(), foreground=foreground, **approval
    )
    process.refresh_from_db()
    if not approved and process.status == Status.AWAITING_REVIEW:
        raise Refused(CHANGED_SINCE_SEEN)
    if not approved:
        raise Refused(f"{process} is not waiting for review: its status is {process.get_status_display().lower()}.")
    wake_worker(process)


def undo(process: LoaderProcess, user: User | None, **fields: Any) -> LoaderProcess:
    """Queue the process that takes this one back."""
    require_rights(process, user)
    if refusal := why_not_undo(process):
        raise Refused(refusal)
    rules = {"config": process.config, "config_name": process.config_name, "snapshot": process.snapshot}
    try:
        return start(UNDO, user, undoes=process, **rules, **fields)
    except IntegrityError:
        raise Refused(why_not_undo(process)) from None


def why_not_undo(process: LoaderProcess) -> str | None:
    if refusal := kind_of(process).undo_refusal:
        return refusal
    if process.status != Status.COMPLETED:
        return f"{process} has written nothing, so there is nothing to undo."
    if (earlier := undo_of(process)) and not _may_go_further(earlier):
        return f"{process} is undone already, by process {earlier.pk}."
    if not process.changes:
        return f"{process} cannot be undone, because its change set has been pruned."
    return None


def _may_go_further(undo: LoaderProcess) -> bool:
    """Whether the undo left something alone, and a later process has been undone since."""
    if undo.status != Status.COMPLETED or undo.undoes is None or kind_of(undo.undoes).rewrite:
        return False
    undos = LoaderProcess.objects.filter(kind=UNDO, status=Status.COMPLETED, finished_at__gt=undo.finished_at)
    if not undos.filter(undoes__finished_at__gt=undo.undoes.finished_at).exists():
        return False
    changes = changes_of(undo)
    return bool(undo.warnings or (changes and changes.summary.get("leftAlone")))


def undo_of(process: LoaderProcess) -> LoaderProcess | None:
    """The latest undo that has happened or is under way."""
    return process.undos.exclude(status__in=(Status.FAILED, Status.CANCELLED)).first()
