"""Issues from validation, the six steps and entity construction."""

from pipeline.core.issues import Area, IssueKind

NO_SOURCE = Area.VALIDATING.error(
    "no-source",
    "A needed column comes from nowhere",
    "Map it from one of the file's columns in the loader's settings.",
)
MISSING_SOURCE = Area.VALIDATING.error(
    "missing-source",
    "A mapped column is not in the file",
    "If the supplier renamed the column, point the mapping at its new name.",
)
BAD_ID = Area.VALIDATING.error("bad-id", "A row has no usable id", "Fill in the id, or remove the row.")
UNKNOWN_TYPE = Area.VALIDATING.error(
    "unknown-type",
    "The entity type cannot be used",
    "Correct the type's path, or create the type.",
)
MISSING_INPUT = Area.TRANSFORMING.error(
    "missing-input",
    "A rule reads a column that is not there",
    "Correct the column's name in the rule.",
)
UNREADABLE_VALUE = Area.TRANSFORMING.error(
    "unreadable-value",
    "A value cannot be read",
    "Mend the value in the file, or change the setting that the message names.",
)

COLUMN_GONE = IssueKind(
    "column-gone",
    "A column of the last load is missing",
    "Its stored values stay as they are. If it was renamed, map its new name.",
)
CONSTANT_LIKE_HEADER = IssueKind(
    "constant-like-header",
    "A fixed value looks like a column's name",
    "If the column was meant, correct the mapping's spelling.",
)
UNKNOWN_COLUMN = IssueKind(
    "unknown-column",
    "A column is not stored",
    "Map it to a property, add a property for it, or list it among the columns to remove.",
)
ARCHIVED_COLUMN = IssueKind(
    "archived-column",
    "A column belongs to an archived property",
    "Restore the property, or list the column among the columns to remove.",
)
COMPETING_COLUMNS = IssueKind(
    "competing-columns",
    "Two columns name one property",
    "List the one that you do not want among the columns to remove.",
)
NOT_IN_TYPE = IssueKind(
    "not-in-type",
    "Some rows' type lacks a column's property",
    "Add the property to that type, or give the rows another type.",
)
UNKNOWN_OPTION = IssueKind(
    "unknown-option",
    "A value is not one of the options",
    "Add it to the option set, or map it to an existing option.",
)
REFUSED_CELL = IssueKind(
    "refused-cell",
    "An unreadable value was left out",
    "The rest of its row was loaded. Mend the value and load the file again.",
)
OPTION_VALUES_UNUSED = IssueKind(
    "option-values-unused",
    "A family's row holds values for an option",
    "Give the row an option id, or set those properties' level to family.",
)
NO_ASSORTMENT = IssueKind(
    "no-assortment",
    "A row belongs to no assortment",
    "Its item was loaded and keeps its memberships. Correct the value, or add it to the loader's split.",
)
UNIT_ASSUMED = IssueKind(
    "unit-assumed",
    "Numbers without a unit",
    "If they are in another unit, name it under units in the source settings or in the header, as in Weight (g).",
)
