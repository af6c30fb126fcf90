"""The six preprocessing steps."""

from pipeline.steps.preprocess.by_types import transform_quietly, transform_with_warnings
from pipeline.steps.preprocess.columns import apply_mappings, convert_booleans, remove_unwanted
from pipeline.steps.preprocess.conditional import evaluate_conditional_columns
from pipeline.steps.step import Step

SIX_STEPS = (
    Step("Convert Booleans", convert_booleans),
    Step("Apply Federated Mappings", apply_mappings),
    Step("Remove Unwanted Properties", remove_unwanted),
    Step("Transform by Types (no warnings)", transform_quietly),
    Step("Evaluate Conditional Columns", evaluate_conditional_columns),
    Step("Transform by Types (with warnings)", transform_with_warnings),
)
