"""One runner's hold on a process."""

from typing import Any

from django.db.models import QuerySet
from django.utils import timezone

from loader_admin.models import LoaderProcess, Status
from loader_admin.models.processes import FINISHED
from pipeline.core.codes import catalogue
from pipeline.engine.runner import Watcher
from pipeline.results.writer import ResultWriter


class Superseded(Exception):
    """The process is no longer this attempt's: it was cancelled, is claimed by another, or waits for a callback."""


class Attempt(Watcher):
    def __init__(self, process: LoaderProcess, observer: Watcher | None = None) -> None:
        self.process = process
        self._observer = observer or Watcher()

    @property
    def results_folder(self) -> str:
        return f"{self.process.folder}/results/{self.process.attempt}"

    @property
    def changes_folder(self) -> str:
        return f"{self.process.folder}/changes/{self.process.attempt}"

    def is_current(self) -> bool:
        return self._own().exists()

    def _own(self) -> QuerySet[LoaderProcess]:
        return LoaderProcess.objects.filter(pk=self.process.pk, attempt=self.process.attempt, status=Status.RUNNING)

    def update(self, **fields: Any) -> None:
        """Raises `Superseded` unless the process is still this attempt's."""
        if not self._own().update(**fields):
            raise Superseded
        for name, value in fields.items():
            setattr(self.process, name, value)

    def end(self, status: Status, **fields: Any) -> None:
        self.update(status=status, activity="", finished_at=timezone.now() if status in FINISHED else None, **fields)

    def fail(self, issue: dict[str, Any], **fields: Any) -> None:
        failure = {key: issue.get(key) for key in ("code", "row", "column", "message")}
        area = catalogue()[issue["code"]].area
        nothing: dict[str, Any] = {"changes": "", "counts": {}, "assortments": {}, "projects": {}, "hold_reasons": []}
        self.end(Status.FAILED, failure=failure, failure_area=area, **nothing, **fields)

    def progress(self, activity: str, fraction: float) -> None:
        self.update(activity=activity, progress=fraction)
        self._observer.progress(activity, fraction)

    def parsed(self, settings: dict[str, str | int], headers: list[str]) -> None:
        self.update(source=settings, headers=headers)

    def saved(self, results: ResultWriter, manifest: str) -> None:
        self.update(results=manifest, steps=[step.summary() for step in results.steps])
