"""Statements taken apart into single values, and put together again.

An *entry* is one value of a statement: its `slug` and `fragment`. The name and the id are entries too.
"""

import polars as pl

from pipeline.catalog.statements.text import STATEMENT_SCHEMA, new_statements
from pipeline.catalog.stored import NO_VALUES, assembled, text_fragment, text_in, values_in
from pipeline.definitions.schema import FEDERATED_ID, NAME

# One value of one record, whoever gives it.
VALUE_KEY = ["index", "slug"]
# A record has at most one entry for each of these.
ENTRY_KEY = ["index", "loader", "kind", "slug"]
ENTRY_COLUMNS = [*ENTRY_KEY, "process", "row", "fragment"]
IS_ID = pl.col("slug") == FEDERATED_ID
# The id entry of a source that has no other id for the entity.
SAME_ID = '""'
_FIELDS = {"id": FEDERATED_ID, "name": NAME}
_ORIGIN = ["index", "loader", "kind", "process"]
_NO_ENTRIES = pl.DataFrame(schema={name: STATEMENT_SCHEMA.get(name, pl.String) for name in ENTRY_COLUMNS})


def entries_of(statements: pl.DataFrame, slugs: pl.Series | None = None) -> pl.DataFrame:
    """All entries, or those of `slugs`. The entries of one slug are in the order of their statements."""
    if statements.is_empty():
        return _NO_ENTRIES
    values = values_in(statements["data"], slugs)
    found = [statements.select(*_ORIGIN, "row")[values["index"]].hstack(values.drop("index")).select(ENTRY_COLUMNS)]
    for field, slug in _FIELDS.items():
        given = statements.drop_nulls(field).with_columns(slug=pl.lit(slug), fragment=text_fragment(pl.col(field)))
        found.append(given.select(ENTRY_COLUMNS))
    entries = pl.concat(found)
    return entries if slugs is None else entries.filter(pl.col("slug").is_in(slugs.implode()))


def statements_from(entries: pl.DataFrame) -> pl.DataFrame:
    """The reverse of `entries_of`."""
    if entries.is_empty():
        return STATEMENT_SCHEMA.to_frame()
    statements = entries.group_by(_ORIGIN).agg(pl.col("row").max())
    for field, slug in _FIELDS.items():
        given = entries.filter(slug=slug).select(*_ORIGIN, text_in(pl.col("fragment")).alias(field))
        statements = statements.join(given, on=_ORIGIN, how="left")
    values = entries.filter(~pl.col("slug").is_in(list(_FIELDS.values())))
    statements = statements.join(assembled(values, _ORIGIN), on=_ORIGIN, how="left")
    return new_statements(statements, data=pl.col("data").fill_null(NO_VALUES))


def new_entries(frame: pl.DataFrame, loader: int, kind: str, process: int) -> pl.DataFrame:
    """Entries of one origin, from a frame with `index`, `slug`, `fragment` and perhaps `row`."""
    fields = {"loader": loader, "kind": kind, "process": process} | ({} if "row" in frame else {"row": None})
    origin = (pl.lit(value, STATEMENT_SCHEMA[name]).alias(name) for name, value in fields.items())
    return frame.with_columns(origin).select(ENTRY_COLUMNS)


def split_by(frame: pl.DataFrame, condition: pl.Expr) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The rows that meet the condition, and the others."""
    meets = frame.select(condition.fill_null(False)).to_series()
    if meets.all():
        return frame, frame.clear()
    return (frame.filter(meets), frame.filter(~meets)) if meets.any() else (frame.clear(), frame)


def of_records(indexes: pl.Series) -> pl.Expr:
    """Whether a statement or an entry is about one of these records."""
    return pl.col("index").is_in(indexes.implode())
