"""Issues found while reading a file."""

from pipeline.core.issues import Area, IssueKind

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
    "extra-cells", "More cells than headers", "Put quotes around values that hold the delimiter, or name the column."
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
# Every file of some suppliers has these.
ROUTINE_NOTICES = (ASSUMED_ENCODING, ROWS_ABOVE_HEADER)
REPEATED_HEADER = IssueKind("repeated-header", "Repeated header", "Give each column a name of its own.")
UNNAMED_COLUMN = IssueKind("unnamed-column", "Column without a header", "Give the column a name in the header row.")
SHORT_ROW = IssueKind("short-row", "Fewer cells than headers", "Check that the row's values are in the right columns.")
NO_PRODUCT = IssueKind(
    "total-row", "Rows that are no product", "If one of them is a product, give it its id and a name of its own."
)
TEXT_AFTER_QUOTE = IssueKind(
    "text-after-quote", "Text after a closing quote", "Put quotes around the whole value and double those inside it."
)
NESTED_RECORDS = IssueKind(
    "nested-records", "Rows taken from a nested list", "If that is the wrong list, export the right one by itself."
)
DOUBTFUL_SHEET = IssueKind(
    "doubtful-sheet", "Perhaps the wrong sheet", "To read another sheet, set sheet in the source settings."
)
SEVERAL_SHEETS = Area.PARSING.error(
    "several-sheets",
    "Several sheets with the id column",
    "Name the one to read (sheet) in the source settings, or put all the rows on one sheet.",
)
HIDDEN_ROWS = IssueKind("hidden-rows", "Hidden rows", "If they are not to be loaded, delete them from the file.")
FORMATS_NOT_READ = IssueKind(
    "formats-not-read", "Cell formats not read", "Save the workbook as xlsx, so that its cells mean what they show."
)
