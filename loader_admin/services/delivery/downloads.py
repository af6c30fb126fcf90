"""A large export from the console: a worker makes its file, which is kept for a day."""

import tempfile
from contextlib import suppress
from datetime import timedelta
from pathlib import PurePath
from typing import Any

from django.contrib.auth.models import User
from django.core.files import File
from django.db.models.functions import Now
from django.http import QueryDict
from django.utils import timezone

from loader_admin.infra import storage
from loader_admin.infra.downloads import started
from loader_admin.infra.errors import Refused
from loader_admin.models import Download
from loader_admin.services.catalog.exports import counted_export
from loader_admin.services.catalog.records import one_moment
from loader_admin.services.jobs.kind import Attempt, JobKind, Superseded
from loader_admin.services.jobs.waking import wake
from loader_admin.services.processes.filtering import catalog_filter
from loader_admin.services.rules.schema import current_schema
from pipeline.core.issues import IssueKind

# Fewer entities take about a second.
FEWEST_IN_BACKGROUND = 10_000
KEPT = timedelta(days=1)
# Of the whole time, roughly. Reading the catalog comes before, and packing and storing the file after.
_READ, _WRITTEN = 0.2, 0.8


def start_download(user: User, query: str, filename: str, entities: int) -> None:
    """A user has one made at a time, so that exports do not take the workers from the loads."""
    if unfinished := Download.objects.filter(user=user, file="", failure="").first():
        if (unfinished.query, unfinished.filename) == (query, filename):
            return
        raise Refused(f"{unfinished} is still being made. Wait for it or cancel it, and then export again.")
    wake(Download.objects.create(user=user, query=query, filename=filename, entities=entities, due_at=Now()))


def discard(download: Download) -> None:
    """Remove it. A worker that is making it stops at its next rows."""
    storage.delete_folder(download.folder)
    Download.objects.filter(pk=download.pk).delete()


class DownloadJob(JobKind[Download]):
    """Makes the file and, a day later, removes it."""

    model = Download

    def run(self, attempt: Attempt[Download]) -> None:
        if attempt.job.is_finished:
            discard(attempt.job)
            return
        try:
            _finish(attempt, **_make(attempt))
        except Refused as refusal:
            _finish(attempt, failure=str(refusal))
        except Superseded:
            if not Download.objects.filter(pk=attempt.job.pk).exists():
                with suppress(OSError):
                    storage.delete_folder(attempt.job.folder)
            raise

    def fail(self, attempt: Attempt[Download], fault: IssueKind, cause: str) -> None:
        _finish(attempt, failure="" if attempt.job.file else cause)


def _make(attempt: Attempt[Download]) -> dict[str, Any]:
    download = attempt.job
    with one_moment():
        form = catalog_filter(QueryDict(download.query), current_schema())
        if not form.is_valid():
            raise Refused("Its filters no longer fit the schema. Set them again in the catalog.")
        pieces, entities = counted_export(
            form.selection,
            PurePath(download.filename).suffix.removeprefix("."),
            lambda share: attempt.update(progress=_READ + share * (_WRITTEN - _READ)),
        )
    with tempfile.TemporaryFile(prefix="loader-admin-") as file:
        file.writelines(started(pieces))
        size = file.tell()
        name = storage.save(f"{download.folder}/{download.attempt}", File(file))
    return {"file": name, "size": size, "entities": entities}


def _finish(attempt: Attempt[Download], **fields: Any) -> None:
    attempt.release(timezone.now() + KEPT, **fields)
