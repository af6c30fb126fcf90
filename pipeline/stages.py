"""The way from a file to constructed entities, which loads and previews share."""

from collections.abc import Iterator
from pathlib import Path

from pipeline import construct
from pipeline.catalog.plan import COMPARE
from pipeline.context import Context, Stage, Step
from pipeline.issues import Report
from pipeline.normalize import NORMALIZATION
from pipeline.preprocess import SIX_STEPS
from pipeline.read import read_file
from pipeline.runner import Runner
from pipeline.table import Table
from pipeline.validate import validate

PARSE = "Parse"
VALIDATE = "Validate"
CONSTRUCT = "Construct Entities"
UPSERT = "Upsert"


class FileRows:
    """The rows of the Parse step. The file is opened inside the step, so that a refusal is that step's issue."""

    def __init__(self, path: Path, filename: str, context: Context) -> None:
        self._open = lambda: read_file(path, filename, context.source, context.known_names(), context.limits)
        self.columns: list[str] = []
        self.progress = 0.0
        self.used: dict[str, str | int] = {}

    def chunks(self) -> Iterator[tuple[Table, Report]]:
        reading = self._open()
        self.used = reading.used
        for chunk in reading.chunks():
            self.progress = reading.progress
            yield chunk
        self.columns = reading.columns


def stages(context: Context) -> list[Stage]:
    return [
        *(NORMALIZATION if context.adapter else ()),
        Stage(VALIDATE, (Step(VALIDATE, validate),)),
        Stage("Preprocess", SIX_STEPS, survey=construct.survey),
        Stage(CONSTRUCT, (Step(CONSTRUCT, construct.construct),)),
    ]


def transform(runner: Runner) -> None:
    """From the rows that were brought in to constructed entities."""
    for stage in stages(runner.context):
        runner.run_stage(stage)


def phases(context: Context) -> dict[str, list[str]]:
    """The steps of a load that runs to its end, under the names by which it reports its progress."""
    staged: dict[str, list[str]] = {}
    for stage in stages(context):
        staged.setdefault(stage.title, []).extend(step.name for step in stage.steps)
    return {PARSE: [PARSE], **staged, COMPARE: [COMPARE], UPSERT: [UPSERT]}
