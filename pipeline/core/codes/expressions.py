"""Issues from the JavaScript in conditional columns and rules."""

from pipeline.core.issues import Area

EXPRESSION_FAILED = Area.TRANSFORMING.error(
    "expression-failed",
    "An expression gave no usable value",
    "Mend the row's cells, or add a condition that leaves such rows out of the expression.",
)
EXPRESSION_COLUMN_MISSING = Area.TRANSFORMING.error(
    "expression-column-missing",
    "An expression names a missing column",
    "Correct the name in braces, or add that column to the file.",
)
EXPRESSION_TIME_LIMIT = Area.TRANSFORMING.error(
    "expression-time-limit",
    "An expression took too long",
    "Look for a loop that never ends or a pattern with nested repeats.",
)
EXPRESSION_MEMORY_LIMIT = Area.TRANSFORMING.error(
    "expression-memory-limit",
    "An expression used too much memory",
    "Look for a text or a list that grows without end.",
)
