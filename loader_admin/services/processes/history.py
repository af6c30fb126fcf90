"""An entity's history: its record names the last process that wrote it, and each change names the one before.

An item's history also follows its memberships, from their records or from their removals.
"""

import re
from typing import Any, NamedTuple

from loader_admin.models import DeletedRecord, LoaderProcess, MemberRemoval, Record, Status
from loader_admin.services.catalog.entities import member_scopes
from loader_admin.services.processes.overview import listed
from loader_admin.services.processes.stored import changes_of
from pipeline.catalog.review import with_values

# Each process costs a file.
PAGE_SIZE = 10
_CURSOR = re.compile(r"[0-9]{1,18}(-[0-9]{1,18})*")


class HistoryEvent(NamedTuple):
    """What one process did to the entity, or to one of its memberships."""

    process: LoaderProcess
    # None where the change set has been pruned, which ends the history.
    change: dict[str, Any] | None


class HistoryPage(NamedTuple):
    """Some of an entity's events, the newest first."""

    events: list[HistoryEvent]
    # Where the next page starts: the processes that are named so far and not yet shown. Empty at the end.
    older: str


def history_of(scope: str, federated_id: str, start: str = "") -> HistoryPage:
    """A page of a record's history, from an earlier page's `older` or else from the latest process."""
    scopes = _scopes_followed(scope, federated_id)
    pending = set(map(int, start.split("-"))) if _CURSOR.fullmatch(start) else _last_processes(scopes, federated_id)
    latest_first = listed().filter(status=Status.COMPLETED).order_by("-commit_number")
    events: list[HistoryEvent] = []
    for _ in range(PAGE_SIZE):
        process = latest_first.filter(pk__in=pending).first()
        if process is None:
            return HistoryPage(events, "")
        changes = changes_of(process)
        if changes is None:
            return HistoryPage([*events, HistoryEvent(process, None)], "")
        found = [change for change in changes.about(federated_id) if change["scope"] in scopes]
        found.sort(key=lambda change: scopes.index(change["scope"]))
        events += [HistoryEvent(process, change) for change in with_values(found)]
        pending |= {change["previous"] for change in found if change["previous"]}
        pending.remove(process.pk)
    return HistoryPage(events, "-".join(map(str, sorted(pending))))


def has_history(scope: str, federated_id: str) -> bool:
    """Whether the record exists, or was a member that has been removed."""
    return bool(_last_processes([scope], federated_id))


def _scopes_followed(scope: str, federated_id: str) -> list[str]:
    """The record's own scope and, for an item, those that it may be or have been a member of."""
    if scope != "item":
        return [scope]
    left = MemberRemoval.objects.filter(federated_id=federated_id).values_list("scope", flat=True)
    return [scope, *sorted({*member_scopes(), *left})]


def _last_processes(scopes: list[str], federated_id: str) -> set[int]:
    """The processes that no change names as the one before it."""
    key = {"scope__in": scopes, "federated_id": federated_id}
    wrote = Record.objects.filter(**key).values_list("last_process_id", flat=True)
    deleted = DeletedRecord.objects.filter(**key).values_list("last_process_id", flat=True)
    removed = MemberRemoval.objects.filter(**key).values_list("process_id", flat=True)
    return {*wrote, *deleted, *removed}
