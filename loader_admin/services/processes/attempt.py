"""One worker's hold on a process."""

from typing import Any

from django.db import transaction
from django.utils import timezone

from loader_admin.models import LoaderProcess, Status
from loader_admin.models.processes import FINISHED
from loader_admin.services.jobs.kind import Attempt
from loader_admin.services.processes.earlier import file_mended
from loader_admin.services.processes.events import announce_end, has_reviewer
from pipeline.core.codes import CATALOGUE
from pipeline.engine.runner import Watcher
from pipeline.results.writer import ResultWriter


class ProcessAttempt(Attempt[LoaderProcess], Watcher):
    """Stores a run's progress and outcome on its process. Each write also notices a cancellation."""

    def __init__(self, process: LoaderProcess, observer: Watcher | None = None) -> None:
        super().__init__(process)
        self.results_folder = f"{process.folder}/results/{process.attempt}"
        self.changes_folder = f"{process.folder}/changes/{process.attempt}"
        self._observer = observer or Watcher()

    @transaction.atomic
    def end(self, status: Status, **fields: Any) -> None:
        is_attended = has_reviewer(self.job)
        finished_at = timezone.now() if status in FINISHED else None
        self.release(status=status, activity="", finished_at=finished_at, **fields)
        if not is_attended:
            announce_end(self.job)

    def fail(self, issue: dict[str, Any], **fields: Any) -> None:
        failure = {key: issue.get(key) for key in ("code", "row", "column", "message")}
        failure |= {"sheet": issue["sheet"]} if issue.get("sheet") else {}
        area = CATALOGUE[issue["code"]].area
        nothing: dict[str, Any] = {"changes": "", "counts": {}, "assortments": {}, "projects": {}, "hold_reasons": []}
        self.end(Status.FAILED, failure=failure, failure_area=area, **nothing, **fields)

    def progress(self, activity: str, fraction: float) -> None:
        self.update(activity=activity, progress=fraction)
        self._observer.progress(activity, fraction)

    def parsed(self, settings: dict[str, Any], headers: list[str]) -> None:
        self.update(source=settings, headers=headers)

    def found_part(self, load: int | None) -> None:
        self.update(part_of_id=file_mended(self.job, load))

    def saved(self, results: ResultWriter, manifest: str) -> None:
        self.update(results=manifest, steps=[step.summary() for step in results.steps])
