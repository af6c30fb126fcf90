"""Every change to the catalog in commit order, for a shop to follow from a cursor."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple, Self

from django.db.models import Max

from loader_admin.models import LoaderProcess
from loader_admin.services.processes.overview import listed
from loader_admin.services.processes.stored import changes_of
from pipeline.catalog.change_set import ChangeList

LATEST = "latest"
# Each costs a file, even if it changed nothing.
_MOST_COMMITS = 50
_CURSOR = re.compile(r"([0-9]{1,15})-([0-9]{1,15})")


class Cursor(NamedTuple):
    """A place among all changes: after so many of those of a commit."""

    commit: int = 1
    passed: int = 0

    @classmethod
    def read(cls, text: str) -> Self:
        """Raises ValueError for one that this catalog has not given out."""
        end = last_commit_number() + 1
        if text == LATEST:
            return cls(end)
        found = _CURSOR.fullmatch(text or str(cls()))
        if not found or (int(found[1]), int(found[2])) > (end, 0):
            raise ValueError(f"Give the `next` of an earlier answer, or `{LATEST}`.")
        return cls(int(found[1]), int(found[2]))

    def __str__(self) -> str:
        return f"{self.commit}-{self.passed}"


class ChangesPruned(Exception):
    """The changes after a cursor are no longer kept."""


class ChangePage(NamedTuple):
    """Some changes by their processes, and where to go on."""

    changes: list[tuple[LoaderProcess, list[dict[str, Any]]]]
    following: Cursor
    has_more: bool


def last_commit_number() -> int:
    return LoaderProcess.objects.aggregate(last=Max("commit_number"))["last"] or 0


def changes_after(cursor: Cursor, size: int) -> ChangePage:
    found: list[tuple[LoaderProcess, list[dict[str, Any]]]] = []
    for process in _commits_from(cursor.commit):
        assert process.commit_number
        skip = cursor.passed if process.commit_number == cursor.commit else 0
        change_set = changes_of(process)
        if change_set is None and _has_changed_anything(process):
            if found:
                break
            raise ChangesPruned
        changes = ChangeList(change_set)[skip : skip + size] if change_set else []
        if changes:
            found.append((process, changes))
        size -= len(changes)
        is_through = not change_set or skip + len(changes) >= len(ChangeList(change_set))
        cursor = Cursor(process.commit_number + 1) if is_through else Cursor(process.commit_number, skip + len(changes))
        if not size:
            break
    return ChangePage(found, cursor, cursor.commit <= last_commit_number())


def _commits_from(number: int) -> Iterator[LoaderProcess]:
    return iter(listed().filter(commit_number__gte=number).order_by("commit_number")[:_MOST_COMMITS])


def _has_changed_anything(process: LoaderProcess) -> bool:
    of_entities = (process.counts.get(word) for word in ("created", "updated", "deleted"))
    return any(of_entities) or any(process.members[word] for word in ("adds", "updates", "deletes"))
