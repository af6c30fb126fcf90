"""One chunk's way through one stage, which is the unit of work: any thread or worker can do it, and store it."""

from collections.abc import Generator
from dataclasses import dataclass

import polars as pl

from pipeline.context.context import Context
from pipeline.core.table import Table
from pipeline.core.threads import map_ahead
from pipeline.engine.steps import run_stage
from pipeline.results.writer import ResultWriter, StoredChunk
from pipeline.steps.step import Stage


@dataclass(frozen=True)
class StoredStep:
    """One step's work on one chunk. Its changes are in a file, and its issues are still to be recorded."""

    name: str
    chunk: StoredChunk
    issues: pl.DataFrame
    seconds: float
    # The rows after it, where they are at hand.
    table: Table | None = None


def work_on_chunk(results: ResultWriter, previous: int, chunk: int, stage: Stage, context: Context) -> list[StoredStep]:
    """Take a chunk, as the `previous` step left it, through a stage. The results do not list what it stores yet."""
    outcomes = run_stage(results.table(previous, chunk), stage, context)
    return [
        StoredStep(
            outcome.name,
            results.store_changes(outcome.before, outcome.after),
            outcome.issues,
            outcome.seconds,
            outcome.after if outcome is outcomes[-1] else None,
        )
        for outcome in outcomes
    ]


class Crew:
    """Who works on a load's chunks: here, the threads of this process."""

    def work(self, results: ResultWriter, stage: Stage, context: Context) -> Generator[list[StoredStep]]:
        """What each chunk of the last step comes to, in order. The context learns what it has shown of the file."""
        previous = len(results.steps) - 1
        chunks = range(len(results.steps[previous].chunks))
        return map_ahead(lambda chunk: work_on_chunk(results, previous, chunk, stage, context), chunks)
