"""Issues from reading numbers, dates and measurements."""

from pipeline.core.issues import IssueKind

UNIT_ASSUMED = IssueKind(
    "unit-assumed",
    "Numbers without a unit",
    "If they are in another unit, name it under units in the source settings or in the header, as in Weight (g).",
)
