"""Queueing fetches and deliveries. Asking for one that waits already brings that one forward."""

from typing import Any, TypeVar

from django.db import transaction
from django.db.models.functions import Now

from loader_admin.models import Delivery, Fetch, Outcome, SavedExport, Transfer
from loader_admin.services.jobs.waking import wake
from pipeline.definitions.remote import CHANGED

AnyTransfer = TypeVar("AnyTransfer", bound=Transfer)


def queue_fetch(config_id: int) -> Fetch:
    return _queue(Fetch, {"config_id": config_id, "dry_run": False}, {})


def queue_delivery(export_id: int, *, is_demanded: bool = False) -> Delivery:
    return _queue(Delivery, {"export_id": export_id}, {"is_demanded": True} if is_demanded else {})


def follows_changes(export: SavedExport) -> bool:
    return bool(export.pull_digest) or export.stored.get("deliver", {}).get("when") == CHANGED


def catalog_has_changed() -> None:
    """Call this in the transaction of the change."""
    # Locked, since a row that refers to an export which is being deleted would fail that transaction.
    for export in SavedExport.objects.select_for_update().order_by("pk"):
        if follows_changes(export):
            queue_delivery(export.pk)


@transaction.atomic
def _queue(model: type[AnyTransfer], owner: dict[str, Any], fields: dict[str, Any]) -> AnyTransfer:
    """One that is running may have missed what this is for, so it does not count."""
    waiting = model._default_manager.filter(outcome=Outcome.WAITING, is_claimed=False, **owner)
    transfer = waiting.first()
    if transfer is None or not waiting.filter(pk=transfer.pk).update(due_at=Now(), **fields):
        transfer = model._default_manager.create(due_at=Now(), **owner, **fields)
    transfer.refresh_from_db()
    wake(transfer)
    return transfer
