"""Turns the drafts that share an id into one, or into errors."""

import polars as pl

from pipeline.catalog.drafts import DRAFT_SCHEMA, FAMILY, FLAT, MEMBER, OPTION, is_fallback
from pipeline.catalog.records import KEY
from pipeline.catalog.stored import CLEAR, NO_VALUES, edited, list_fragment, members, texts_in
from pipeline.codes.catalog import DUPLICATE_ID, FAMILY_CONFLICT, REPEATED_ID
from pipeline.config.loader import LoaderConfig
from pipeline.issues import IssueKind, Report, quoted
from pipeline.schema import FAMILY_ID, NAME, TYPE_PATH
from pipeline.table import MEMBER_SEPARATOR, repeated
from pipeline.vocabulary import ASSORTMENT_ITEM

_ROWS_NAMED = 10
# The fields of a draft that must agree just as its values must, under the names that users know.
_FIELDS = {"name": NAME, "type": TYPE_PATH, "parent": FAMILY_ID, "dropped": "the drop flag"}
_OUTCOMES = {
    "error": "The rows are the same, so it is loaded once.",
    "first": "The first of them is loaded.",
    "last": "The last of them is loaded.",
    "merge": "They are merged.",
}


def settle(drafts: pl.DataFrame, config: LoaderConfig, headers: dict[str, str], report: Report) -> pl.DataFrame:
    """One draft for each record whose drafts can be reconciled. `headers` gives each slug's header in the file."""
    shared = drafts.select(pl.len().over(KEY) > 1).to_series()
    if not shared.any():
        return drafts
    repeats = drafts.filter(shared)
    others = _settle_repeats(repeats.filter(pl.col("role") != FAMILY), config, headers, report)
    if (repeats["role"] == FAMILY).any():
        others = _settle_families(pl.concat([others, repeats.filter(role=FAMILY)]), headers, report)
    return pl.concat([drafts.filter(~shared), others]).sort("id", "scope")


def _settle_repeats(
    drafts: pl.DataFrame, config: LoaderConfig, headers: dict[str, str], report: Report
) -> pl.DataFrame:
    differs = drafts.select(pl.struct(*_FIELDS, "patch").n_unique().over(KEY) > 1).to_series()
    same, differing = drafts.filter(~differs), drafts.filter(differs)
    repeated_rows = same.filter(pl.len().over(KEY) > 1)
    # With assortments, an item is on one row for each of them: only a repeated membership is a repeat.
    counts_as_repeat = pl.col("type") == ASSORTMENT_ITEM if config.loads_assortments else pl.col("role") != MEMBER
    _report(REPEATED_ID, repeated_rows.filter(counts_as_repeat), pl.lit(f". {_OUTCOMES['error']}"), headers, report)

    if config.duplicates in ("first", "last"):
        kept = differing.unique(KEY, keep=config.duplicates, maintain_order=True)
    else:
        kept, conflicts = _merge(differing, strict=config.duplicates == "error")
        failed = differing.join(conflicts.unique([*KEY], keep="first").drop("row"), on=KEY, maintain_order="left")
        ending = ", which differ in " + _header(headers) + ". Mend them, or choose which one counts (duplicates)."
        _report(DUPLICATE_ID, failed, ending, headers, report)
    settled = differing.join(kept, on=KEY, how="semi", maintain_order="left")
    _report(REPEATED_ID, settled, pl.lit(f". {_OUTCOMES[config.duplicates]}"), headers, report)
    return pl.concat([same.unique(KEY, keep="first", maintain_order=True), kept])


def _settle_families(drafts: pl.DataFrame, headers: dict[str, str], report: Report) -> pl.DataFrame:
    shared = drafts.select(pl.len().over(KEY) > 1).to_series()
    family_rows = drafts.filter(shared).sort("row", maintain_order=True)
    also_option = family_rows.select((pl.col("role") == OPTION).any().over(KEY)).to_series()
    ending = pl.lit(", both as a family and as an option. Give the option an id of its own.")
    _report(DUPLICATE_ID, family_rows.filter(also_option).unique([*KEY, "row"]).sort("row"), ending, headers, report)

    merged, conflicts = _merge(family_rows.filter(~also_option), strict=False)
    conflicts = conflicts.with_columns(rows=_row_list([*KEY, "slug"]))
    for (slug,), of_slug in conflicts.partition_by("slug", as_dict=True).items():
        header = headers.get(slug, slug)
        message = "The family " + quoted(of_slug["id"]) + f" has different values for {header} on rows "
        report.add_rows(FAMILY_CONFLICT, of_slug["row"], message + of_slug["rows"] + ".", column=header, name=slug)
    return pl.concat([drafts.filter(~shared), merged])


def _merge(drafts: pl.DataFrame, *, strict: bool) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The merged drafts, and `scope`, `id`, `slug` and `row` of each value in conflict.

    Lists are joined and empty cells give way, unless `strict` makes every difference a conflict.
    """
    drafts = drafts.with_row_index()
    values = members(drafts["patch"]).with_columns(is_field=pl.lit(False))
    fields = drafts.select("index", *(pl.col(field).cast(pl.String).alias(slug) for field, slug in _FIELDS.items()))
    fields = fields.unpivot(index="index", variable_name="slug", value_name="fragment").drop_nulls()
    long = pl.concat([values, fields.with_columns(is_field=pl.lit(True))])
    long = long.join(drafts.select("index", "row", "fallback", *KEY), on="index").sort("row", maintain_order=True)
    group, text, is_value = [*KEY, "slug"], pl.col("fragment"), ~pl.col("is_field")
    if strict:
        long = long.join(drafts.group_by(KEY).len("drafts"), on=KEY, maintain_order="left")
        conflicts = long.filter((text.n_unique().over(group) > 1) | (pl.len().over(group) < pl.col("drafts")))
        return DRAFT_SCHEMA.to_frame(), conflicts.select(*group, "row").sort("slug")

    # A value from the file outranks a fallback, which outranks an empty cell.
    rank = pl.when(is_value & (text == CLEAR)).then(0).when(is_fallback(pl.col("slug"))).then(1).otherwise(2)
    long = long.with_columns(rank=rank).filter(pl.col("rank") == pl.col("rank").max().over(group))
    is_list = is_value & text.str.starts_with("[")
    conflicts = long.filter(~is_list & (text.n_unique().over(group) > 1)).select(*group, "row").sort("slug", "row")

    long = long.join(conflicts, on=KEY, how="anti", maintain_order="left")
    joined = long.filter(is_list).with_columns(fragment=texts_in(text)).explode("fragment")
    joined = joined.group_by(group).agg(text.unique(maintain_order=True), pl.col("rank", "is_field").first())
    joined = joined.with_columns(fragment=list_fragment(text.list.join(MEMBER_SEPARATOR)))
    chosen = pl.concat([long.filter(~is_list).unique(group).select(joined.columns), joined])
    return _assemble(drafts.join(conflicts, on=KEY, how="anti", maintain_order="left"), chosen), conflicts


def _assemble(drafts: pl.DataFrame, chosen: pl.DataFrame) -> pl.DataFrame:
    # An entity with a row of its own stays as that row has it, though others name it as their family.
    role = pl.when((pl.col("role") == FLAT).any()).then(pl.lit(FLAT)).otherwise(pl.col("role").first())
    merged = drafts.group_by(KEY, maintain_order=True).agg(pl.col("row").min(), role=role).with_row_index()
    chosen = chosen.join(merged.select("index", *KEY), on=KEY)
    for field, slug in _FIELDS.items():
        of_field = chosen.filter(is_field=True, slug=slug).select("index", pl.col("fragment").alias(field))
        merged = merged.join(of_field, on="index", how="left", maintain_order="left")
    fallbacks = chosen.filter(rank=1).group_by("index").agg(fallback=("," + pl.col("slug") + ",").str.join())
    edits = chosen.filter(is_field=False).select("index", "slug", before=pl.lit(None, pl.String), after="fragment")
    return (
        merged.join(fallbacks, on="index", how="left", maintain_order="left")
        .with_columns(
            pl.col("fallback").fill_null(""),
            dropped=pl.col("dropped") == "true",
            patch=edited(repeated(NO_VALUES, merged.height), edits),
        )
        .select(DRAFT_SCHEMA.names())
    )


def _header(headers: dict[str, str]) -> pl.Expr:
    return pl.col("slug").replace(headers)


def _row_list(group: list[str]) -> pl.Expr:
    named = pl.col("row").head(_ROWS_NAMED).cast(pl.String).str.join(", ").over(group)
    more = pl.len().over(group).cast(pl.Int64) - _ROWS_NAMED
    with_rest = named + " and " + more.cast(pl.String) + " more"
    return pl.when(more > 0).then(with_rest).otherwise(named.str.replace(r", (\d+)$", " and ${1}"))


def _report(kind: IssueKind, drafts: pl.DataFrame, ending: pl.Expr, headers: dict[str, str], report: Report) -> None:
    """An error is on each of the rows, so that all are skipped. A warning is on each after the first."""
    if drafts.is_empty():
        return
    message = "The id " + pl.lit(quoted(drafts["id"])) + " is on rows " + _row_list(KEY) + ending
    issues = drafts.select("row", "id", message=message, first=pl.col("row") == pl.col("row").min().over(KEY))
    issues = (issues if kind.area else issues.filter(first=False)).unique("row", keep="first", maintain_order=True)
    report.add_rows(kind, issues["row"], issues["message"], column=headers.get(""), value=issues["id"])
