"""Turning an event into a notice for each recipient who has asked for its kind."""

from dataclasses import asdict, dataclass, field
from typing import Any

from django.db import transaction
from django.db.models.functions import Now

from loader_admin.models import Notice, Recipient, StandingFault
from loader_admin.services.jobs.waking import wake
from pipeline.definitions.notice import EventType

# The type of the event that ends a fault. It goes to those who have asked for that fault.
RECOVERED = "recovered"


@dataclass(frozen=True, kw_only=True)
class Event:
    """Something that has happened, in words for people and as data for programs."""

    type: str
    title: str
    lines: list[str] = field(default_factory=list)
    # The name of its page's route, and the key in that.
    page: tuple[str, int] | None
    data: dict[str, Any]
    config_id: int | None = None
    process_id: int | None = None


@transaction.atomic
def announce(event: Event) -> None:
    _tell(_recipients(event.type, event.config_id), event)


@transaction.atomic
def announce_fault(subject: str, identity: str, event: Event) -> None:
    """Tell of a fault, unless the same one has been told and has not ended."""
    recipients = _recipients(event.type, event.config_id)
    if recipients and not StandingFault.objects.filter(subject=subject, identity=identity).exists():
        StandingFault.objects.update_or_create(
            subject=subject, defaults={"identity": identity, "event_type": event.type}
        )
        _tell(recipients, event)


@transaction.atomic
def end_fault(subject: str, event: Event, *, is_completion: bool = False) -> None:
    """Tell that a fault has ended, if one stood. Those who hear of a completed load learn it from that."""
    if fault := StandingFault.objects.filter(subject=subject).first():
        fault.delete()
        informed = _recipients(EventType.COMPLETED, event.config_id) if is_completion else []
        _tell([one for one in _recipients(fault.event_type, event.config_id) if one not in informed], event)


def _recipients(event_type: str, config_id: int | None) -> list[Recipient]:
    # Locked, since a notice for a recipient who is being deleted would fail the caller's transaction.
    asking = (one for one in Recipient.objects.select_for_update().order_by("pk") if event_type in one.stored["events"])
    return [one for one in asking if not one.stored.get("loaders") or one.loaders.filter(pk=config_id or 0).exists()]


def _tell(recipients: list[Recipient], event: Event) -> None:
    for recipient in recipients:
        wake(Notice.objects.create(recipient=recipient, event=asdict(event), due_at=Now()))
