"""An entity's history: its record names the last process that wrote it, and each change names the one before."""

import re
from typing import Any, NamedTuple

from loader_admin.models import LoaderProcess, Record, Status
from loader_admin.services.processes.overview import listed
from loader_admin.services.processes.stored import changes_of
from pipeline.catalog.review import with_values

# Each event costs a file.
PAGE_SIZE = 10


class Event(NamedTuple):
    """What one process did to the entity."""

    process: LoaderProcess
    # None where the change set has been pruned, which ends the history.
    change: dict[str, Any] | None


class HistoryPage(NamedTuple):
    """Some of an entity's events, the newest first."""

    events: list[Event]
    # The process that the next page starts from.
    older: int | None


def history_of(record: Record, start: str = "") -> HistoryPage:
    """A page of a record's history, from the process that `start` names or else from the latest."""
    completed = listed().filter(status=Status.COMPLETED).select_related("approved_by")
    events: list[Event] = []
    process_id = int(start) if re.fullmatch("[0-9]{1,18}", start) else record.last_process_id
    while process_id and len(events) < PAGE_SIZE:
        process = completed.filter(pk=process_id).first()
        if process is None:
            return HistoryPage(events, None)
        changes = changes_of(process)
        if changes is None:
            return HistoryPage([*events, Event(process, None)], None)
        change = changes.find(record.scope, record.federated_id)
        if change is None:
            return HistoryPage(events, None)
        events.append(Event(process, with_values([change])[0]))
        process_id = change["previous"]
    return HistoryPage(events, process_id)
