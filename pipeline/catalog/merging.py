"""Compares and merges the drafts of one record, entry by entry.

An *entry* is what one draft says of one field or property: its `slug` and `fragment`, key and `row`.
A frame of *conflicts* holds the entries that another contradicts. The fragment of a row that says nothing is null.
"""

import polars as pl

from pipeline.catalog.drafts import DRAFT_SCHEMA, FLAT, is_fallback
from pipeline.catalog.stored import CLEAR, NO_VALUES, as_text, edited, fragment_of_list, texts_in, values_in
from pipeline.context.records import KEY
from pipeline.core.issues import quoted
from pipeline.core.table import repeated
from pipeline.definitions.schema import FAMILY_ID, NAME, TYPE_PATH

# The fields of a draft that must agree just as its values must, under the names that users know.
DRAFT_FIELDS = {"name": NAME, "type": TYPE_PATH, "parent": FAMILY_ID, "dropped": "the drop flag"}
# An entry gives way to one of a higher rank.
_EMPTY, _FALLBACK, _GIVEN = range(3)
_SUBJECT = [*KEY, "slug"]
_FRAGMENT = pl.col("fragment")
_DISAGREE = _FRAGMENT.n_unique().over(_SUBJECT) > 1


def all_differences(drafts: pl.DataFrame) -> pl.DataFrame:
    """The conflicts where nothing gives way: a value differs from an empty cell too."""
    entries = _entries(drafts)
    asked = entries.select(*_SUBJECT, "is_field").unique().join(drafts.select(*KEY, "row"), on=KEY)
    identity = [*_SUBJECT, "is_field", "row"]
    answers = asked.join(entries.select(*identity, "fragment"), on=identity, how="left")
    return _conflicts(answers.filter(_DISAGREE))


def first_differences(conflicts: pl.DataFrame) -> pl.DataFrame:
    """For each key and slug, the `difference` in words: two of its rows, and what each says."""
    text = pl.when("is_field").then(_FRAGMENT).otherwise(as_text(pl.when(~pl.col("is_field")).then(_FRAGMENT)))
    texts = conflicts.select(pl.when((_FRAGMENT != CLEAR) | pl.col("is_field")).then(text)).to_series()
    blank = pl.when(_FRAGMENT.is_null()).then(pl.lit("no usable value")).otherwise(pl.lit("an empty cell"))
    said = pl.lit(quoted(texts)).fill_null(blank) + " on row " + pl.col("row").cast(pl.String)
    distinct = conflicts.with_columns(said=said).unique([*_SUBJECT, "fragment"], keep="first", maintain_order=True)
    return distinct.group_by(_SUBJECT, maintain_order=True).agg(difference=pl.col("said").head(2).str.join(", "))


def merge(drafts: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    """One draft for each record without conflicts, and the conflicts. Lists are joined and empty cells give way."""
    is_value = ~pl.col("is_field")
    rank = pl.when(is_value & (_FRAGMENT == CLEAR)).then(_EMPTY).when(is_fallback(pl.col("slug"))).then(_FALLBACK)
    entries = _entries(drafts).with_columns(rank=rank.otherwise(_GIVEN))
    strongest = entries.filter(pl.col("rank") == pl.col("rank").max().over(_SUBJECT))

    is_list = is_value & _FRAGMENT.str.starts_with("[")
    conflicts = _conflicts(strongest.filter(~is_list & _DISAGREE))
    lists = _joined(strongest.filter(is_list))
    chosen = pl.concat([strongest.filter(~is_list).unique(_SUBJECT).select(lists.columns), lists])
    return _assemble(drafts.join(conflicts, on=KEY, how="anti", maintain_order="left"), chosen), conflicts


def _entries(drafts: pl.DataFrame) -> pl.DataFrame:
    """The drafts taken apart, in row order."""
    drafts = drafts.with_row_index()
    values = values_in(drafts["patch"]).with_columns(is_field=False)
    fields = drafts.select("index", **{slug: pl.col(field).cast(pl.String) for field, slug in DRAFT_FIELDS.items()})
    fields = fields.unpivot(index="index", variable_name="slug", value_name="fragment").drop_nulls()
    entries = pl.concat([values, fields.with_columns(is_field=True)])
    return entries.join(drafts.select("index", "row", "fallback", *KEY), on="index").sort("row", maintain_order=True)


def _conflicts(entries: pl.DataFrame) -> pl.DataFrame:
    return entries.select(*_SUBJECT, "row", "fragment", "is_field").sort("slug", "row")


def _joined(lists: pl.DataFrame) -> pl.DataFrame:
    """One entry for each list, with the members of all its entries."""
    texts = lists.with_columns(fragment=texts_in(_FRAGMENT)).explode("fragment")
    joined = texts.group_by(_SUBJECT).agg(_FRAGMENT.unique(maintain_order=True), pl.col("rank", "is_field").first())
    return joined.with_columns(fragment=fragment_of_list(_FRAGMENT))


def _assemble(drafts: pl.DataFrame, chosen: pl.DataFrame) -> pl.DataFrame:
    """One draft for each record among `drafts`, made of its `chosen` entries."""
    # An entity with a row of its own stays as that row has it, though others name it as their family.
    role = pl.when((pl.col("role") == FLAT).any()).then(pl.lit(FLAT)).otherwise(pl.col("role").first())
    merged = drafts.group_by(KEY, maintain_order=True).agg(pl.col("row").min(), role=role).with_row_index()
    chosen = chosen.join(merged.select("index", *KEY), on=KEY)
    for field, slug in DRAFT_FIELDS.items():
        of_field = chosen.filter(is_field=True, slug=slug).select("index", _FRAGMENT.alias(field))
        merged = merged.join(of_field, on="index", how="left", maintain_order="left")
    fallbacks = chosen.filter(rank=_FALLBACK).group_by("index").agg(fallback=("," + pl.col("slug") + ",").str.join())
    values = chosen.filter(is_field=False).select("index", "slug", before=pl.lit(None, pl.String), after="fragment")
    merged = merged.join(fallbacks, on="index", how="left", maintain_order="left").with_columns(
        pl.col("fallback").fill_null(""),
        dropped=pl.col("dropped") == "true",
        unread=pl.lit(""),
        patch=edited(repeated(NO_VALUES, merged.height), values),
    )
    return merged.select(DRAFT_SCHEMA.names())
