"""Issues from the 13 normalization steps."""

from pipeline.core.issues import Area, IssueKind

MAPPED_TWICE = Area.TRANSFORMING.error(
    "mapped-twice",
    "Two columns are mapped to one property",
    "In the adapter, ignore one of them or map it to another property.",
)
RULE_FAILED = Area.TRANSFORMING.error(
    "rule-failed",
    "A transform rule has no answer for a row",
    "Mend the row, or give the rule a condition (when) that leaves it out.",
)

LEFT_AS_TYPED = IssueKind(
    "left-as-typed",
    "A value could not be normalized",
    "Map the value in the adapter's inbox, or change the setting that the message names.",
)
RULE_NOT_APPLIED = IssueKind(
    "rule-not-applied",
    "A transform rule had nothing to work on",
    "Check the column that the rule names, or fill in the cell.",
)
