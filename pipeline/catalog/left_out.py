"""How many of a file's values no property takes, though they are no error and have no warning each."""

from collections import Counter

from pipeline.core import codes
from pipeline.results.issue_list import IssueList
from pipeline.results.reader import Results

COLUMN_LEFT_OUT = (codes.UNKNOWN_COLUMN, codes.ARCHIVED_COLUMN, codes.COMPETING_COLUMNS, codes.NOT_IN_TYPE)


def columns_left_out(results: Results) -> set[str]:
    """The headers of the columns that are not stored."""
    general = (step.general.counts for step in results.steps if step.general)
    return {column for counts in general for kind in COLUMN_LEFT_OUT for column in counts.get(kind.code, ())} - {""}


def values_left_out(results: Results, constructed: int) -> dict[str, int]:
    """Count, by header, the values of those columns, and an option's values on a row without an option."""
    counts: Counter[str] = Counter()
    entry = results.steps[constructed]
    if unused := columns_left_out(results):
        for table in results.tables(entry.origin, unused):
            counts.update({header: column.text.count() for header, column in table.columns.items()})
    # A column may be stored for some types of row, and left out for the others.
    if partly_stored := {column.header: column.name for column in entry.columns if column.header in counts}:
        for table in results.tables(constructed, set(partly_stored.values())):
            counts.subtract({header: table[name].text.count() for header, name in partly_stored.items() if header})
    headers = {column.name: column.header or column.name for column in entry.columns}
    for issues in IssueList(results, code=codes.OPTION_VALUES_UNUSED.code).frames():
        for name, count in issues["value"].str.split(", ").explode().drop_nulls().value_counts().iter_rows():
            counts[headers[name]] += count
    return dict(sorted((+counts).items()))
