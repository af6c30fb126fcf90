"""The way from a file's rows to constructed entities, which loads and previews share."""

from pipeline.context.context import Context
from pipeline.engine.compare import COMPARE
from pipeline.engine.intake import PARSE
from pipeline.engine.runner import Runner
from pipeline.remote.service import PREPROCESSOR
from pipeline.steps import construct
from pipeline.steps.normalize import NORMALIZATION
from pipeline.steps.preprocess import SIX_STEPS, expression_survey
from pipeline.steps.step import Stage, Step
from pipeline.steps.validate import validate

VALIDATE = "Validate"
CONSTRUCT = "Construct Entities"
UPSERT = "Upsert"
_PREPROCESS = "Preprocess"


def stages(context: Context) -> list[Stage]:
    return [
        *(NORMALIZATION if context.adapter else ()),
        Stage(VALIDATE, (Step(VALIDATE, validate),), survey=expression_survey.survey),
        *_preprocessing(context),
        Stage(CONSTRUCT, (Step(CONSTRUCT, construct.construct),)),
    ]


def _preprocessing(context: Context) -> list[Stage]:
    if not expression_survey.adds_evidence(context):
        return [Stage(_PREPROCESS, SIX_STEPS, survey=construct.survey)]
    # What one chunk's new cells show must not reach the expressions of the next.
    return [Stage(_PREPROCESS, SIX_STEPS[:-1]), Stage(_PREPROCESS, SIX_STEPS[-1:], survey=construct.survey)]


def transform(runner: Runner) -> None:
    """From the rows that were brought in to constructed entities."""
    for stage in stages(runner.context):
        runner.run_stage(stage)


def phases(context: Context) -> dict[str, list[str]]:
    """The steps of a load that runs to its end, under the names by which it reports its progress."""
    staged: dict[str, list[str]] = {}
    for stage in stages(context):
        staged.setdefault(stage.title, []).extend(step.name for step in stage.steps)
    intake = [PARSE, PREPROCESSOR] if context.config.preprocessor else [PARSE]
    return {**{name: [name] for name in intake}, **staged, COMPARE: [COMPARE], UPSERT: [UPSERT]}
