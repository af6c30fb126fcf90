"""The catalogue of issue kinds. Codes are stored and public: never rename one."""

from pipeline.core.issues import Area, IssueKind

# Issues found while reading a file.
UNSUPPORTED_FILE = Area.PARSING.error(
    "unsupported-file", "Not a data file", "Save the table as CSV, xlsx, xls, ods, JSON or XML."
)
BROKEN_FILE = Area.PARSING.error(
    "broken-file", "Damaged file", "Mend the place that the message names, or export the file again."
)
NO_DATA = Area.PARSING.error(
    "no-data", "No data rows", "Check that the file has a header and at least one row below it."
)
OVER_LIMIT = Area.PARSING.error(
    "file-over-limit", "File past a limit", "Split the file, or ask an administrator for a higher limit."
)
UNDECODABLE = Area.PARSING.error(
    "undecodable-text", "Wrong encoding", "Set encoding in the source settings, or save the file as UTF-8."
)
UNCLOSED_QUOTE = Area.PARSING.error("unclosed-quote", "Quote never closes", "Close the quote or remove it.")
EXTRA_CELLS = Area.PARSING.error(
    "extra-cells", "More cells than headers", "Name the column in the header, or take the extra cells out."
)
LOST_CELL = Area.PARSING.error(
    "lost-cell", "A cell is missing from a row", "Put the missing value or its delimiter back."
)
CUT_OFF = Area.PARSING.error(
    "cut-off", "The file seems cut off", "Fetch or export the file again. If it is whole, end it with a line break."
)
OTHER_COLUMNS = Area.PARSING.error(
    "other-columns", "A second header has other columns", "Load the parts one by one, or give them the same columns."
)
SEVERAL_LISTS = Area.PARSING.error(
    "several-lists", "Several lists may hold products", "Export the products as one list, without the others."
)
MISSING_HEADER_ROW = Area.PARSING.error(
    "missing-header-row", "Header row not found", "Correct headerRow in the source settings."
)
MISSING_SHEET = Area.PARSING.error("missing-sheet", "Sheet not found", "Correct sheet in the source settings.")
SEVERAL_MEMBERS = Area.PARSING.error(
    "several-members", "Several data files in the archive", "Name the one to read (member) in the source settings."
)
MISSING_MEMBER = Area.PARSING.error(
    "missing-member", "File not found in the archive", "Correct member in the source settings."
)
PROTECTED_FILE = Area.PARSING.error(
    "protected-file", "The file has a password", "Open it, and save a copy without the password."
)
MISSING_FILL_COLUMN = Area.PARSING.error(
    "missing-fill-column", "A column to fill down is missing", "Correct fillDown in the source settings."
)
NO_HEADER = Area.PARSING.error(
    "no-header", "The file seems to have no header", "If it has none, set headerRow to 0 in the source settings."
)
LIST_FOR_ONE_VALUE = Area.VALIDATING.error(
    "list-for-one-value", "A list where one value is needed", "Pick one entry with a selector, such as images[1].src."
)
NOT_RECORDS = Area.PARSING.error(
    "not-records", "No list of records", "Export one JSON object or XML element for each row."
)

ASSUMED_ENCODING = IssueKind(
    "assumed-encoding", "Encoding assumed", "If letters look wrong, set encoding in the source settings."
)
DOUBTFUL_ENCODING = IssueKind(
    "doubtful-encoding", "Encoding guessed", "Check the letters, and set encoding in the source settings."
)
ROWS_ABOVE_HEADER = IssueKind(
    "rows-above-header", "Rows above the header", "If the header is another row, set headerRow in the source settings."
)
UNIT_ROW = IssueKind("unit-row", "A row of units", "If the row is a product, give it its id.")
NESTED_RECORDS = IssueKind(
    "nested-records", "Rows taken from a nested list", "If that is the wrong list, map the id from the right one."
)
# Every file of some suppliers has these.
ROUTINE_NOTICES = (ASSUMED_ENCODING, ROWS_ABOVE_HEADER, UNIT_ROW, NESTED_RECORDS)
REPEATED_HEADER = IssueKind("repeated-header", "Repeated header", "Give each column a name of its own.")
UNNAMED_COLUMN = IssueKind("unnamed-column", "Column without a header", "Give the column a name in the header row.")
SHORT_ROW = IssueKind("short-row", "Fewer cells than headers", "Check that the row's values are in the right columns.")
NO_PRODUCT = IssueKind(
    "total-row", "Rows that are no product", "If one of them is a product, give it its id and a name of its own."
)
TEXT_AFTER_QUOTE = IssueKind(
    "text-after-quote", "Text after a closing quote", "Put quotes around the whole value and double those inside it."
)
NO_MATCH = IssueKind(
    "no-match",
    "A selector picks nothing",
    "Stored values stay as they are. If a name has changed, correct the selector.",
)
DOUBTFUL_SHEET = IssueKind(
    "doubtful-sheet", "Perhaps the wrong sheet", "To read another sheet, set sheet in the source settings."
)
SEVERAL_SHEETS = Area.PARSING.error(
    "several-sheets",
    "Several sheets with the id column",
    'Name the one to read (sheet) in the source settings, or set it to "*" to read them as one table.',
)
HIDDEN_ROWS = IssueKind("hidden-rows", "Hidden rows", "If they are not to be loaded, delete them from the file.")
FORMATS_NOT_READ = IssueKind(
    "formats-not-read", "Cell formats not read", "Save the workbook as xlsx, so that its cells mean what they show."
)

# Issues from calling a preprocessor.
UNREACHABLE = Area.PREPROCESSOR.error(
    "service-unreachable", "The service could not be reached", "Check that it is running, and its address."
)
TIMED_OUT = Area.PREPROCESSOR.error(
    "service-timeout", "The service took too long", "Raise the timeout (timeoutMs), or send fewer rows (batchSize)."
)
SERVICE_ERROR = Area.PREPROCESSOR.error(
    "service-error", "The service reported an error", "Remove its cause and run the load again."
)
BAD_REPLY = Area.PREPROCESSOR.error(
    "bad-reply", "The service's reply cannot be used", "Show the message to whoever runs the service."
)
TOO_LARGE = Area.PREPROCESSOR.error(
    "payload-too-large",
    "Too much data for one call",
    "Send the rows in smaller batches (batchSize), or raise PIPELINE_MATERIALIZE_MAX_MB.",
)

OTHER_HEADER = IssueKind(
    "other-header",
    "A later batch came back with another header",
    "The first header was used for all rows. Make the service return the same one each time.",
)
RENUMBERED = IssueKind(
    "renumbered",
    "The service added or removed rows",
    "Row numbers are those of the returned data, which the Preprocessor step shows.",
)

# Issues from the 13 normalization steps.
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

LOOKUP_MISSING = Area.TRANSFORMING.error(
    "lookup-missing",
    "A lookup has no usable value for a key",
    "Add the row in the adapter's inbox or to the lookup, or give the lookup a default.",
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

# Issues from the JavaScript in conditional columns and rules.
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

# Issues from validation, the six steps and entity construction.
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
    "Columns are not stored",
    "Map each to a property, add a property for it, or list it among the columns to remove.",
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

# Issues from comparing with the catalog, writing to it, and undoing.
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
AMBIGUOUS_MATCH = Area.VALIDATING.error(
    "ambiguous-match",
    "A row could be one of several products",
    "Correct the value that rows are matched on (matchOn), in the file or in the catalog.",
)
CHANGE_REFUSED = Area.VALIDATING.error(
    "change-refused",
    "This change cannot be made",
    "Do what the message says, and start it again.",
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
    "Nothing was taken as missing",
    "Mend the skipped rows and load the file again.",
)
VALUE_KEPT = IssueKind(
    "value-kept",
    "A stored value was not cleared",
    "A skipped row or cell may hold it. Mend that and load the file again.",
)
CORRECTION_STANDS = IssueKind(
    "correction-stands",
    "A supplier changed a corrected value",
    "The correction still shows. Keep it or release it, on Home.",
)
STILL_REFERRED_TO = IssueKind(
    "still-referred-to",
    "An entity was not deleted",
    "Delete or correct what refers to it first.",
)
DELETED_FAMILY = IssueKind(
    "deleted-family",
    "An option's family has been deleted",
    "Restore the family and load the file again.",
)
VALUE_DROPPED = IssueKind(
    "value-dropped",
    "A value could not be converted, and was dropped",
    "Correct it by hand, or undo this change.",
)
LEFT_ALONE = IssueKind(
    "left-alone",
    "Undo left later work alone",
    "Undo the later load first, or load the value that you want.",
)

# Warnings that stored step results may hold. A load today has a row error in their place.
_ADVICE = "Only older loads have this warning. Mend the cell and load the file again."

COLOR_MISMATCH = IssueKind("color-mismatch", "A color's hex and RGB values disagree", _ADVICE)
DAMAGED_NUMBER = IssueKind("damaged-number", "A spreadsheet may have damaged a code", _ADVICE)
ERROR_CELL = IssueKind("error-cell", "Spreadsheet error in a cell", _ADVICE)
UNSAVED_FORMULAS = IssueKind("unsaved-formulas", "Formulas without values", _ADVICE)

CATALOGUE = {kind.code: kind for kind in list(globals().values()) if isinstance(kind, IssueKind)}
