"""Spreading a large load's chunks over the free workers. The load's own worker does those that no other has taken."""

import time
import uuid
from collections.abc import Generator, Iterator
from contextlib import closing, suppress
from dataclasses import replace

from django.conf import settings
from django.db import transaction
from django.db.models.functions import Now

from loader_admin.infra.locks import is_free
from loader_admin.infra.storage import FILES, delete_folder
from loader_admin.models import Chunk, LoaderProcess, Status
from loader_admin.services.jobs.kind import Attempt, JobKind
from loader_admin.services.jobs.waking import wake
from loader_admin.services.processes.attempt import ProcessAttempt
from loader_admin.services.processes.queue import is_any_waiting
from loader_admin.services.processes.stored import context_from
from pipeline.context.context import Baseline, Context
from pipeline.core.issues import IssueKind
from pipeline.core.memory import Fact
from pipeline.core.threads import map_ahead
from pipeline.engine.chunks import Crew, StoredStep
from pipeline.engine.handover import ChunkOutcome, Handover
from pipeline.engine.stages import stages
from pipeline.results.writer import ResultWriter
from pipeline.steps.step import Stage

# One worker does two at once, and fewer are not worth handing over.
FEWEST_SHARED = 3
_POLL_SECONDS = 0.02


class SharingCrew(Crew):
    """Offers each chunk of a stage as a job. Those rows outlast this worker, so that the next can go on from them."""

    def __init__(self, attempt: ProcessAttempt) -> None:
        self._attempt = attempt
        self._process = attempt.job
        self._resumed: Handover | None = None

    def resume(self, last_load: Baseline) -> Handover | None:
        """The stage at which an earlier attempt was stopped, if that ran under the same rules and memory."""
        chunk = self._process.chunks.first()
        with suppress(FileNotFoundError):
            handover = Handover.read(FILES, chunk.handover) if chunk else None
            if handover and handover.is_for(self._process.snapshot, last_load):
                self._resumed = handover
        return self._resumed

    def work(self, results: ResultWriter, stage: Stage, context: Context) -> Generator[list[StoredStep]]:
        count = len(results.steps[-1].chunks)
        if not self._resumed and (count < FEWEST_SHARED or not settings.SHARES_CHUNKS):
            return super().work(results, stage, context)
        handover = self._resumed or self._offer(results, stage, context)
        self._resumed = None
        return self._gather(handover, count, context)

    def _offer(self, results: ResultWriter, stage: Stage, context: Context) -> Handover:
        name = f"{self._process.chunks_folder}/{uuid.uuid4().hex}"
        Handover(
            rules=self._process.snapshot,
            last_load=replace(context.last_load, facts=[Fact(*fact) for fact in context.last_load.facts]),
            learned=context.learned(),
            stage=stages(context).index(stage),
            steps=results.steps,
            results_folder=results.folder,
        ).write(FILES, name)
        numbers = range(len(results.steps[-1].chunks))
        with transaction.atomic():
            self._attempt.update(progress=0)  # fails unless the load is still this worker's
            self._process.chunks.all().delete()
            chunks = [Chunk(process=self._process, handover=name, number=number, due_at=Now()) for number in numbers]
            for chunk in Chunk.objects.bulk_create(chunks):
                wake(chunk)
        # Read back, so that this worker's chunks start from just what the others' do.
        return Handover.read(FILES, name)

    def _gather(self, handover: Handover, count: int, context: Context) -> Generator[list[StoredStep]]:
        chunks = self._process.chunks
        done = 0
        with closing(self._work_or_wait(handover, context)) as turns:
            for _ in turns:
                for outcome in chunks.filter(number__gte=done).values_list("outcome", flat=True):
                    if not outcome:
                        break
                    yield ChunkOutcome.read(FILES, outcome).take_into(context, FILES)
                    done += 1
                if done == count:
                    return

    def _work_or_wait(self, handover: Handover, context: Context) -> Generator[None]:
        """Pauses after each chunk of its own, and after each short wait for those of others."""

        def work(chunk: Chunk) -> tuple[Chunk, str]:
            return chunk, handover.work_on(chunk.number, context, FILES, self._process.chunks_folder)

        while True:
            with closing(map_ahead(work, self._take_free_chunks())) as worked:
                for chunk, outcome in worked:
                    self._attempt.require_current()
                    Chunk.objects.filter(pk=chunk.pk).update(outcome=outcome)
                    yield
            yield
            time.sleep(_POLL_SECONDS)
            self._attempt.require_current()

    def _take_free_chunks(self) -> Iterator[Chunk]:
        """Those that nobody has begun, that another worker has given up, or whose worker has died."""
        for chunk in self._process.chunks.filter(outcome=""):
            if not chunk.is_claimed or is_free(chunk.lock_name):
                unchanged = Chunk.objects.filter(pk=chunk.pk, attempt=chunk.attempt, outcome="")
                if unchanged.update(due_at=None, is_claimed=False):
                    yield chunk


class ChunkJob(JobKind[Chunk]):
    """A free worker's help with another's load."""

    model = Chunk

    def may_start(self, job: Chunk) -> bool:
        return not is_any_waiting()

    def run(self, attempt: Attempt[Chunk]) -> None:
        chunk = attempt.job
        # Its files go when the load ends, which may be at any moment.
        with suppress(FileNotFoundError):
            if process := LoaderProcess.objects.filter(pk=chunk.process_id, status=Status.RUNNING).only("key").first():
                handover = Handover.read(FILES, chunk.handover)
                context = context_from(handover.rules)
                attempt.release(outcome=handover.work_on(chunk.number, context, FILES, process.chunks_folder))

    def fail(self, attempt: Attempt[Chunk], fault: IssueKind, cause: str) -> None:
        """Leaves the chunk to the load's own worker, which reports the fault if it meets it too."""
        attempt.release()


def end_sharing(process: LoaderProcess) -> None:
    """Remove what a load that has stopped running had handed over, and call the workers back to other loads' chunks."""
    if not settings.SHARES_CHUNKS:
        return
    if process.chunks.exclude(process__status=Status.RUNNING).delete()[0]:
        with suppress(OSError):  # housekeeping tries again
            delete_folder(process.chunks_folder)
    for chunk in ChunkJob().due().filter(is_claimed=False).order_by("pk"):
        wake(chunk)
