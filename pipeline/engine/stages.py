"""The way from a file's rows to constructed entities, which loads and previews share."""

from dataclasses import replace

from pipeline.context.context import Context
from pipeline.core.threads import AT_ONCE
from pipeline.engine.compare import COMPARE
from pipeline.engine.intake import PARSE
from pipeline.engine.runner import Runner
from pipeline.expressions.placeholders import is_expression
from pipeline.remote.protocol import PREPROCESSOR
from pipeline.steps.construct import construct, survey_stored_columns
from pipeline.steps.normalize import NORMALIZATION
from pipeline.steps.preprocess import SIX_STEPS
from pipeline.steps.preprocess.conditional import adds_evidence, survey_operands
from pipeline.steps.step import Stage, Step
from pipeline.steps.validate import validate

VALIDATE = "Validate"
CONSTRUCT = "Construct Entities"
UPSERT = "Upsert"

_VALIDATING = Stage(VALIDATE, (Step(VALIDATE, validate),), survey=survey_operands)
_PREPROCESSING = Stage("Preprocess", SIX_STEPS, survey=survey_stored_columns)
_CONSTRUCTING = Stage(CONSTRUCT, (Step(CONSTRUCT, construct),))
STEPS = {
    step.name: step for stage in (*NORMALIZATION, _VALIDATING, _PREPROCESSING, _CONSTRUCTING) for step in stage.steps
}
# The steps that see the whole file at once, and so are no `Step`.
_DESCRIPTIONS = {
    PARSE: "Reads the file into rows and columns, and trims the spaces around each value.",
    PREPROCESSOR: "Sends the data to the loader's outside service, and goes on with what that returns.",
    COMPARE: "Checks the rows against each other and the catalog, to find what the load would change.",
    UPSERT: "Writes the changes to the catalog, all at once.",
}


def stages(context: Context) -> list[Stage]:
    """The stages that a load with these rules goes through."""
    normalizing = NORMALIZATION if context.adapter else ()
    return [*normalizing, _VALIDATING, *_preprocessing(context), _CONSTRUCTING]


def _preprocessing(context: Context) -> list[Stage]:
    if not adds_evidence(context):
        return [_PREPROCESSING]
    # What one chunk's new cells show must not reach the expressions of the next.
    return [Stage(_PREPROCESSING.title, SIX_STEPS[:-1]), replace(_PREPROCESSING, steps=SIX_STEPS[-1:])]


def description_of(name: str) -> str:
    """What a step does, in one plain sentence."""
    return STEPS[name].description if name in STEPS else _DESCRIPTIONS.get(name, "")


def transform(runner: Runner, first_stage: int = 0) -> None:
    """Take the rows that were brought in through every stage."""
    context = runner.context
    if any(column.conditions or is_expression(column.default) for column in context.config.conditional_columns):
        context.evaluator.warm_up(min(AT_ONCE, len(runner.results.steps[-1].chunks)))
    for stage in stages(context)[first_stage:]:
        runner.run_stage(stage)


def phases(context: Context) -> dict[str, list[str]]:
    """The steps of a load that runs to its end, under the names by which it reports its progress."""
    staged: dict[str, list[str]] = {}
    for stage in stages(context):
        staged.setdefault(stage.title, []).extend(step.name for step in stage.steps)
    intake = [PARSE, PREPROCESSOR] if context.config.preprocessor else [PARSE]
    return {**{name: [name] for name in intake}, **staged, COMPARE: [COMPARE], UPSERT: [UPSERT]}
