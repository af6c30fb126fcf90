"""The event of a process that has completed, has failed or is held."""

from dataclasses import replace

from django.conf import settings

from loader_admin.models import FetchedFile, LoaderProcess, Status
from loader_admin.models.processes import LOAD
from loader_admin.services.events.announcing import RECOVERED, Event, announce, announce_fault, end_fault
from loader_admin.services.processes.report import count_lines, process_summary
from pipeline.definitions.notice import EventType

_EVENTS = {
    Status.COMPLETED: (EventType.COMPLETED, "has completed"),
    Status.FAILED: (EventType.FAILED, "has failed"),
    Status.AWAITING_REVIEW: (EventType.HELD, "waits for a review"),
}


def has_reviewer(process: LoaderProcess) -> bool:
    """Whether somebody has asked to see its changes, and so needs no notice of how that went."""
    if not process.dry_run or process.approved_at:
        return False
    return not FetchedFile.objects.filter(process=process, is_dry_run=False).exists()


def announce_end(process: LoaderProcess) -> None:
    """Call this in the transaction that stores its status."""
    event = _event(process)
    subject = f"load-{process.config_id}"
    if process.kind == LOAD and event.type == EventType.FAILED:
        announce_fault(subject, process.failure["message"], event)
        return
    announce(event)
    if process.kind == LOAD and event.type == EventType.COMPLETED:
        recovery = replace(event, type=RECOVERED, title=f"{process.config_name}: files load again")
        end_fault(subject, recovery, is_completion=True)


def _event(process: LoaderProcess) -> Event:
    event_type, happening = _EVENTS[Status(process.status)]
    what = f"the load of {process.feed.filename}" if process.feed else str(process).lower()
    is_held = event_type == EventType.HELD
    unwritten = [] if event_type == EventType.COMPLETED else ["Nothing has been written to the catalog."]
    return Event(
        type=event_type,
        title=f"{process.config_name or 'Catalog'}: {what} {happening}",
        lines=[*unwritten, *count_lines(process), *(process.hold_reasons if is_held else [])],
        page=("process-review" if is_held else "process-detail", process.pk),
        data=process_summary(process, settings.BASE_URL),
        config_id=process.config_id,
        process_id=process.pk,
    )
