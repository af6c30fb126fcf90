"""Issues that only a workbook has."""

from pipeline.core.issues import Area, IssueKind

SEVERAL_SHEETS = IssueKind(
    "several-sheets",
    "Several sheets with the id column",
    "Name the one to read (sheet) in the source settings, or put all the rows on one sheet.",
    Area.PARSING,
)
HIDDEN_ROWS = IssueKind("hidden-rows", "Hidden rows", "If they are not to be loaded, delete them from the file.")
FORMATS_NOT_READ = IssueKind(
    "formats-not-read", "Cell formats not read", "Save the workbook as xlsx, so that its cells mean what they show."
)
