"""The way from a file's rows to constructed entities, which loads and previews share."""

from pipeline import construct
from pipeline.context import Context, Stage, Step
from pipeline.preprocess import SIX_STEPS
from pipeline.validate import validate

PARSE = "Parse"
VALIDATE = "Validate"
CONSTRUCT = "Construct Entities"


def stages(context: Context) -> list[Stage]:
    return [
        Stage(VALIDATE, (Step(VALIDATE, validate),)),
        Stage("Preprocess", SIX_STEPS, survey=construct.survey),
        Stage(CONSTRUCT, (Step(CONSTRUCT, construct.construct),)),
    ]
