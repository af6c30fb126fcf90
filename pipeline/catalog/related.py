"""The rows that must be loaded together with a skipped one, since they give values to the same record."""

import polars as pl

from pipeline.catalog.skipped import subjects_of
from pipeline.context.context import Context
from pipeline.context.records import Catalog
from pipeline.core.codes import BAD_ID
from pipeline.core.table import is_one_of
from pipeline.definitions.schema import ID_COLUMNS, TYPE_PATH
from pipeline.results.issue_list import IssueList, error_rows
from pipeline.results.reader import Results


def rows_to_mend(results: Results, context: Context, catalog: Catalog) -> pl.Series:
    """The rows with errors, and every other row of their families and ids. The load must have constructed its rows."""
    subjects = _subjects(results, context, catalog)
    links = subjects.unpivot(index="row", value_name="subject").drop_nulls().select("row", "subject").unique()
    rows = error_rows(results, 0, len(results.steps))
    if _could_be_of_any(results, subjects):
        has_several_rows = pl.col("family").is_not_null() | (context.config.duplicates == "merge")
        rows = pl.concat([rows, subjects.filter(has_several_rows)["row"]]).unique()
    # An id may lead to a family, and the ids of that family's options to further rows.
    while True:
        named = links["subject"].filter(is_one_of(links["row"], rows))
        related = pl.concat([rows, links["row"].filter(is_one_of(links["subject"], named))]).unique()
        if len(related) == len(rows):
            return rows
        rows = related


def _subjects(results: Results, context: Context, catalog: Catalog) -> pl.DataFrame:
    """Each row's `id` and `family`. Only the columns that decide those are read."""
    properties = (prop for kind in context.schema.types.values() for prop in kind.properties)
    of_families = [prop.slug for prop in properties if prop.level == "family"]
    tables = results.tables(len(results.steps) - 1, {*ID_COLUMNS, TYPE_PATH, *of_families, *context.config.on_family})
    return pl.concat(subjects_of(table, context, catalog) for table in tables)


def _could_be_of_any(results: Results, subjects: pl.DataFrame) -> bool:
    """Whether there is no telling which family or id some row will have once it is mended."""
    is_nameless = subjects["id"].is_null() & subjects["family"].is_null()
    if IssueList(results, code=BAD_ID.code) or is_nameless.any():
        return True
    # Its cells may be in the wrong columns, unless another row bears out what they say.
    misread = error_rows(results, 0, results.steps[-1].origin + 1)
    borne_out = subjects.filter(pl.coalesce("family", "id").is_duplicated())["row"]
    return not is_one_of(misread, borne_out).all()
