"""Issues from the JavaScript in conditional columns and rules."""

from pipeline.core.issues import Area, IssueKind

EXPRESSION_FAILED = IssueKind(
    "expression-failed",
    "An expression gave no usable value",
    "Mend the row's cells, or add a condition that leaves such rows out of the expression.",
    Area.TRANSFORMING,
)
EXPRESSION_COLUMN_MISSING = IssueKind(
    "expression-column-missing",
    "An expression names a missing column",
    "Correct the name in braces, or add that column to the file.",
    Area.TRANSFORMING,
)
EXPRESSION_TIME_LIMIT = IssueKind(
    "expression-time-limit",
    "An expression took too long",
    "Look for a loop that never ends or a pattern with nested repeats.",
    Area.TRANSFORMING,
)
EXPRESSION_MEMORY_LIMIT = IssueKind(
    "expression-memory-limit",
    "An expression used too much memory",
    "Look for a text or a list that grows without end.",
    Area.TRANSFORMING,
)
