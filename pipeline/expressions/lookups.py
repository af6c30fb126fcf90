"""The lookups that an expression reads, and the row error for a key that one lacks."""

import re

import polars as pl

from pipeline.core.codes import LOOKUP_MISSING
from pipeline.core.issues import Report, quoted
from pipeline.core.names import quote

# As in runtime.js: starts the reason of a failure, before the lookup's name and the key as a JSON array.
NO_ROW = "has no row "
# The `setting` of such an issue, whose value is the lookup's name.
LOOKUPS = "lookups"
_CALL = re.compile(r"""(?<![\w$.])lookup\s*\(\s*(?:'([^'\\]*)'|"([^"\\]*)"|`([^`\\]*)`)\s*,""")


def lookups_named(source: str) -> list[str]:
    return list(dict.fromkeys(map("".join, _CALL.findall(source))))


def report_missing_rows(report: Report, rows: pl.Series, lookup: str, keys: pl.Series, column: str) -> None:
    """`keys` has '' for an empty one."""
    wanting = f"The lookup {quote(lookup)} has no row for " + quoted(keys) + ". Add one, or give the lookup a default."
    empty = f"The key for the lookup {quote(lookup)} is empty. Fill it in, or give the lookup a default."
    remedies = keys.to_frame().with_columns(setting=pl.lit(LOOKUPS), setting_value=pl.lit(lookup)).drop(keys.name)
    report.add_rows(LOOKUP_MISSING, rows, wanting.set(keys == "", empty), column=column, value=keys, remedies=remedies)
