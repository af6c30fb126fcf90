"""Records as their statements make them. Every kind of process ends here."""

import polars as pl

from pipeline.catalog.change_set import UPDATE, Bucket, with_action
from pipeline.catalog.edits import Comparisons
from pipeline.catalog.statements.entries import IS_ID, VALUE_KEY, entries_of, of_records, split_by, statements_from
from pipeline.catalog.statements.ranking import winners
from pipeline.catalog.statements.resolving import resolved
from pipeline.catalog.statements.text import CONTESTED, CORRECTION, FILE, statements_text
from pipeline.catalog.stored import CLEAR, NO_VALUES
from pipeline.context.records import FIELDS, Catalog
from pipeline.core.table import is_one_of


def settle(records: pl.DataFrame, statements: pl.DataFrame, catalog: Catalog, process: int | None = None) -> Bucket:
    """The records, as `beside_stored` gives them, with the name and the values that these statements resolve to.

    An entity that no statement has an id for is gone. `records` may give an `after_type`, an `after_parent`, and the
    `after_name` for where no statement has one. Unless they say `stays_sole`, one that had no statements of its own
    gets none while only its creator speaks. The values of `process` that do not show are counted.
    """
    unchanged = {f"after_{field}": pl.col(f"before_{field}") for field in ("type", "parent", "name")}
    defaults = unchanged | {"stays_sole": pl.col("before_statements").is_null()}
    records = records.with_columns(value.alias(name) for name, value in defaults.items() if name not in records)
    statements = statements.filter(of_records(statements.drop_nulls("id")["index"]))
    statements = _without_retired(statements, catalog)
    comparisons = Comparisons()
    shown, outranked = resolved(statements, catalog, process, comparisons)

    positions = records.with_row_index()["index"]
    shown = positions.to_frame().join(shown, on="index", how="left", maintain_order="left")
    exists = is_one_of(positions, statements["index"])
    records = records.with_columns(
        after_name=shown["name"].fill_null(records["after_name"]).fill_null(""),
        after_data=shown["data"].fill_null(NO_VALUES),
    )
    after = pl.when(pl.lit(exists)).then(pl.col("after_type", "after_name", "after_parent", "after_data"))
    texts = _texts(records, statements, comparisons)
    records = with_action(records.with_columns(after, after_statements=texts).drop("stays_sole"))
    return Bucket(records, _differences(records, comparisons), outranked=outranked)


def shown_as(bucket: Bucket, state: str, where: pl.Expr) -> Bucket:
    """The bucket with some of its records just as they are in another of their states, whatever would resolve."""
    if not bucket.records.select(where.any()).item():
        return bucket
    after = {f"after_{name}": f"{state}_{name}" for name in (*FIELDS, "statements")}
    pinned = {column: pl.when(where).then(other).otherwise(column) for column, other in after.items()}
    records = with_action(bucket.records.with_columns(**pinned))
    return Bucket(records, _differences(records, Comparisons()))


def _texts(records: pl.DataFrame, statements: pl.DataFrame, comparisons: Comparisons) -> pl.Series:
    """What each record keeps of its statements: nothing, if it can stand for them."""
    owners = records.select("creator", "stays_sole")[statements["index"]]
    is_creators = (statements["loader"] == owners["creator"]) & (statements["kind"] == FILE)
    is_plain = owners["stays_sole"] & is_creators & (statements["id"].fill_null("") == "")
    kept = statements.filter(of_records(statements["index"].filter(~is_plain.fill_null(False))))
    texts = statements_text(kept, records["after_data"], comparisons)
    return records.with_row_index().select("index").join(texts, on="index", how="left", maintain_order="left")["text"]


def _differences(records: pl.DataFrame, comparisons: Comparisons) -> pl.DataFrame:
    updated = pl.when(action=UPDATE).then("before_data")
    return comparisons.edits(records.select(before=updated, after="after_data").with_row_index())


def _without_retired(statements: pl.DataFrame, catalog: Catalog) -> pl.DataFrame:
    """The statements without the corrections that say what would show anyway."""
    personal, others = split_by(statements, pl.col("kind").is_in([CORRECTION, CONTESTED]))
    if personal.is_empty():
        return statements
    entries = entries_of(personal)
    suppliers = others.filter(of_records(personal["index"]))
    theirs = winners(suppliers, catalog, entries["slug"].unique()).select(*VALUE_KEY, theirs="fragment")
    corrections = entries.filter(kind=CORRECTION).join(theirs, on=VALUE_KEY, how="left")
    standing = corrections.filter(IS_ID | (pl.col("fragment") != pl.col("theirs").fill_null(CLEAR))).drop("theirs")
    contested = entries.filter(kind=CONTESTED).join(standing, on=VALUE_KEY, how="semi")
    return pl.concat([others, statements_from(pl.concat([standing, contested]))])
