"""A stage's work as files, so that other workers can do some of its chunks, and a later attempt can go on from it."""

import uuid
from dataclasses import dataclass, replace
from typing import Any, Self

from pydantic_core import to_json

from pipeline.context.context import Baseline, Context
from pipeline.core.files import Files, Manifest, read_frame, write_frame
from pipeline.core.issues import ISSUE_SCHEMA
from pipeline.engine.chunks import StoredStep, work_on_chunk
from pipeline.engine.stages import stages
from pipeline.results.manifest import StepEntry
from pipeline.results.writer import ResultWriter, StoredChunk


class Handover(Manifest):
    """All that is known of a load as one of its `stages` begins. `rules` are whatever its context was made from."""

    format: int = 1
    rules: dict[str, Any]
    last_load: Baseline
    learned: dict[str, Any]
    stage: int
    steps: list[StepEntry]
    results_folder: str

    def is_for(self, rules: dict[str, Any], last_load: Baseline) -> bool:
        # As JSON, in which a fact and the list that it is stored as are the same.
        return self.rules == rules and to_json(self.last_load) == to_json(last_load)

    def work_on(self, chunk: int, context: Context, files: Files, folder: str) -> str:
        """Do a chunk, and return the name of its `ChunkOutcome`. What the context has learned so far plays no part."""
        own = replace(context, last_load=self.last_load, this_load=Baseline())
        own.evaluator = context.evaluator  # whose engines have started already
        own.learn(self.learned)
        results = ResultWriter(files, self.results_folder, self.steps)
        steps = work_on_chunk(results, len(self.steps) - 1, chunk, stages(own)[self.stage], own)
        name = f"{folder}/{uuid.uuid4().hex}"
        sent = [_SentStep.of(step, files, f"{name}-{place}.parquet") for place, step in enumerate(steps)]
        ChunkOutcome(steps=sent, learned=own.learned()).write(files, name)
        return name


@dataclass
class _SentStep:
    """A `StoredStep` whose issues, if it has any, are in a file."""

    name: str
    chunk: StoredChunk
    issues: str | None
    seconds: float

    @classmethod
    def of(cls, step: StoredStep, files: Files, issues_file: str) -> Self:
        if step.issues.is_empty():
            return cls(step.name, step.chunk, None, step.seconds)
        write_frame(files, issues_file, step.issues)
        return cls(step.name, step.chunk, issues_file, step.seconds)

    def received(self, files: Files) -> StoredStep:
        issues = read_frame(files, self.issues) if self.issues else ISSUE_SCHEMA.to_frame()
        return StoredStep(self.name, self.chunk, issues, self.seconds)


class ChunkOutcome(Manifest):
    """What a chunk came to, and what it has shown of the file."""

    format: int = 1
    steps: list[_SentStep]
    learned: dict[str, Any]

    def take_into(self, context: Context, files: Files) -> list[StoredStep]:
        context.learn(self.learned)
        return [step.received(files) for step in self.steps]
