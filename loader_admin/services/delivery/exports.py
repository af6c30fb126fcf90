"""Deliveries as a kind of job: make the file, hold it or keep it, and send it."""

import uuid
from datetime import timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

from django.contrib.auth.models import User
from django.core.files import File
from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models.functions import Now
from django.utils import timezone

from loader_admin.infra import storage
from loader_admin.infra.downloads import content_type_of
from loader_admin.infra.errors import Refused
from loader_admin.infra.outbound.terms import TransferFault
from loader_admin.models import Delivery, Outcome, SavedExport
from loader_admin.services.delivery.making import MadeFile, make_file
from loader_admin.services.events.announcing import RECOVERED, Event
from loader_admin.services.jobs.kind import Attempt
from loader_admin.services.jobs.waking import wake
from loader_admin.services.rules.exports import definition_of
from loader_admin.services.transfers.connecting import TEST_SECONDS, connected, with_host_key
from loader_admin.services.transfers.report import delivery_json
from loader_admin.services.transfers.retrying import TransferJob
from pipeline.definitions.base import Invalid
from pipeline.definitions.notice import EventType
from pipeline.definitions.remote import CHANGED, DeliverDefinition

_HAPPENINGS = {
    EventType.FAILED: "the delivery has failed",
    EventType.HELD: "the delivery is held",
    RECOVERED: "deliveries work again",
}


def try_delivering(export: SavedExport, remote: DeliverDefinition) -> str:
    """Whether a file could be put there. The export's own is not touched. Raises `TransferFault`."""
    with connected(remote, export.secrets, TEST_SECONDS) as connection:
        return with_host_key(connection.call("try_upload"), remote)


def approve(delivery: Delivery, user: User | None) -> None:
    """Let a file go that has as many rows as the held one, or more."""
    approval = {"approved_rows": delivery.rows, "approved_by_name": user.get_username() if user else ""}
    _decide(delivery, outcome=Outcome.WAITING, due_at=Now(), finished_at=None, message="", **approval)
    wake(delivery)


def discard(delivery: Delivery) -> None:
    _decide(delivery, outcome=Outcome.DISCARDED)


def _decide(delivery: Delivery, **fields: object) -> None:
    was_held = Delivery.objects.filter(pk=delivery.pk, outcome=Outcome.HELD).update(**fields)
    delivery.refresh_from_db()
    if not was_held:
        raise Refused(f"{delivery} is not held any more.")


class DeliveryJob(TransferJob[Delivery]):
    """Each try makes the file anew, so that a late one never sends an old catalog."""

    model = Delivery
    patience = timedelta(days=1)

    def transfer(self, attempt: Attempt[Delivery]) -> None:
        export = SavedExport.objects.get(pk=attempt.job.export_id)
        with TemporaryDirectory(prefix="loader-admin-") as folder:
            path = Path(folder, "export")
            try:
                made = make_file(definition_of(export), path)
            except (Invalid, Refused) as error:
                raise TransferFault(f"The file could not be made. {error}") from None
            _take_over(attempt, made)
            outcome, message = _deliver(attempt.job, export, path, made)
        self.finish(attempt, outcome, " ".join([message, *made.left_out.in_words()]))

    def event_about(self, transfer: Delivery, event_type: str) -> Event:
        return Event(
            type=event_type,
            title=f"{transfer.export.name}: {_HAPPENINGS[event_type]}",
            lines=[transfer.message, *(["It is being tried again."] if transfer.is_waiting else [])],
            page=("export-deliveries", transfer.export_id),
            data=delivery_json(transfer),
        )


@transaction.atomic
def _take_over(attempt: Attempt[Delivery], made: MadeFile) -> None:
    """A newer file takes the place of one that is held or has just failed, and goes where that was to go."""
    own = Delivery.objects.filter(export=attempt.job.export_id)
    held = own.filter(outcome=Outcome.HELD)
    last = own.filter(pk__lt=attempt.job.pk).first()
    is_owed = last is not None and last.is_demanded and last.outcome == Outcome.FAILED
    is_demanded = attempt.job.is_demanded or is_owed or held.filter(is_demanded=True).exists()
    attempt.update(rows=made.rows, left_out=made.left_out.count, is_demanded=is_demanded)
    held.update(outcome=Outcome.DISCARDED, message="It was held, and a newer file has taken its place.")


def _deliver(delivery: Delivery, export: SavedExport, path: Path, made: MadeFile) -> tuple[Outcome, str]:
    rows = made.rows_in_words
    remote = definition_of(export).deliver
    is_sent = remote and (
        delivery.is_demanded or (remote.when == CHANGED and export.delivered != _receipt(remote, made))
    )
    is_approved = delivery.approved_rows is not None and made.rows >= delivery.approved_rows
    # The file that is pulled may have shrunk step by step since the last one was sent.
    before = max(export.rows or 0, (export.delivered_rows or 0) if is_sent else 0)
    if 2 * made.rows < before and not is_approved:
        return Outcome.HELD, f"The file has {rows}, less than half of the {before:,} of the last one, which stays."
    if export.rows is None and not made.rows and not delivery.is_demanded:
        return Outcome.UNCHANGED, "The file would have no rows, so none is made yet."
    if is_sent and export.delivered_rows is None and not made.rows and not is_approved:
        return Outcome.HELD, "The file has no rows, and would replace whatever is at the address."
    is_new = made.checksum != export.checksum
    if is_new or made.filename != export.filename:
        _keep(export, path, made)
    if remote and is_sent:
        with connected(remote, export.secrets, content_type=content_type_of(made.filename)) as connection:
            connection.call("upload", path, made.filename)
        SavedExport.objects.filter(pk=export.pk).update(delivered=_receipt(remote, made), delivered_rows=made.rows)
        message = f"Delivered {rows} to {remote.address}."
        return Outcome.DONE, message if export.delivered else with_host_key(message, remote)
    if is_new:
        return Outcome.DONE, f"Made a file of {rows}."
    return Outcome.UNCHANGED, "The file is the same as the last one."


def _receipt(remote: DeliverDefinition, made: MadeFile) -> str:
    return f"{made.checksum} {remote.address} {remote.endpoint or ''}"


def _keep(export: SavedExport, path: Path, made: MadeFile) -> None:
    """Make it the file that is pulled. The one before stays, since somebody may be about to read it."""
    with path.open("rb") as content:
        name = storage.save(f"{export.folder}/{uuid.uuid4().hex}", File(content))
    described = {"filename": made.filename, "checksum": made.checksum, "rows": made.rows, "made_at": timezone.now()}
    SavedExport.objects.filter(pk=export.pk).update(file=name, **described)
    for other in default_storage.listdir(export.folder)[1]:
        if f"{export.folder}/{other}" not in (name, export.file):
            default_storage.delete(f"{export.folder}/{other}")
