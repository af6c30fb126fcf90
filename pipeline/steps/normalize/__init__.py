"""The 13 normalization steps, in their fixed order."""

from pipeline.steps.normalize import typed
from pipeline.steps.normalize.cleanup import clean_whitespace, normalize_case, strip_html
from pipeline.steps.normalize.columns import fill_defaults, map_columns
from pipeline.steps.normalize.rules import apply_rules
from pipeline.steps.normalize.typed import survey_notation
from pipeline.steps.normalize.value_mapping import map_values
from pipeline.steps.step import Stage, Step

NORMALIZE = "Normalize"
VALUE_MAPPING, TRANSFORM_RULES, DEFAULT_VALUES = "Value Mapping", "Transform Rules", "Default Values"

CLEANUP = Stage(NORMALIZE, (Step("Whitespace Cleanup", clean_whitespace), Step("HTML Stripping", strip_html)))

# Two stages, because a number or a date can be read only once its whole column has been seen.
NORMALIZATION = (
    Stage(NORMALIZE, (*CLEANUP.steps, Step("Column Mapping", map_columns)), survey=survey_notation),
    Stage(
        NORMALIZE,
        (
            Step(typed.UNITS, typed.extract_units),
            Step(typed.MEASUREMENTS, typed.convert_measurements),
            Step(typed.DATES, typed.normalize_dates),
            Step(typed.BOOLEANS, typed.normalize_booleans),
            Step(VALUE_MAPPING, map_values),
            Step(TRANSFORM_RULES, apply_rules),
            Step(DEFAULT_VALUES, fill_defaults),
            Step("Multiselect Parsing", typed.split_lists),
            Step("Approved Value Validation", typed.keep_approved),
            Step("Case Normalization", normalize_case),
        ),
    ),
)
