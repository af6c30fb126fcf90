"""Issues from comparing with the catalog, writing to it, and undoing."""

from pipeline.core.issues import Area, IssueKind

DUPLICATE_ID = Area.VALIDATING.error(
    "duplicate-id",
    "One id is on rows that differ",
    "Mend the rows, or choose in the loader's settings which one counts (duplicates).",
)
FAMILY_CONFLICT = Area.VALIDATING.error(
    "family-conflict",
    "A family's rows disagree",
    "Give the family's value once, or the same on each of its rows.",
)
TYPE_CLASH = Area.VALIDATING.error(
    "type-clash",
    "A stored entity has another type",
    "Use the entity's own type, or keep the two apart with an id prefix (idPrefix).",
)
MISSING_VALUE = Area.VALIDATING.error(
    "missing-value",
    "A new entity lacks a required value",
    "Fill in the value, or map the column that holds it.",
)
STORAGE_FAULT = Area.UPLOADING.error(
    "storage-fault",
    "The load could not be stored",
    "Nothing was written to the catalog. Remove the cause and run the load again.",
)
INTERRUPTED = Area.UPLOADING.error(
    "interrupted",
    "The load was interrupted",
    "Nothing was written to the catalog. Run the load again.",
)
PROGRAM_FAULT = Area.UPLOADING.error(
    "program-fault",
    "Loader Admin met a fault of its own",
    "Nothing was written to the catalog. The server's log has the details: please report them.",
)

REPEATED_ID = IssueKind(
    "repeated-id",
    "One id is on several rows",
    "The entity was loaded once. Check that the rows are meant to be the same product.",
)
UNKNOWN_REFERENCE = IssueKind(
    "unknown-reference",
    "A reference points to nothing",
    "Load the entity that it names first, or correct the id.",
)
DELETES_WITHHELD = IssueKind(
    "deletes-withheld",
    "No members were deleted",
    "Mend the skipped rows and load the file again.",
)
VALUE_KEPT = IssueKind(
    "value-kept",
    "A stored value was not cleared",
    "A skipped row or cell may hold it. Mend that and load the file again.",
)
LEFT_ALONE = IssueKind(
    "left-alone",
    "Undo left later work alone",
    "Undo the later load first, or load the value that you want.",
)
