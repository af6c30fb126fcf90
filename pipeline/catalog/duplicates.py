"""Turns the drafts that share an id into one, or into errors.

An *entry* is what one draft says of one field or property: its `slug` and `fragment`, key and `row`.
A frame of *conflicts* holds the entries that another contradicts. The fragment of a row that says nothing is null.
"""

from dataclasses import dataclass

import polars as pl

from pipeline.catalog.drafts import DRAFT_SCHEMA, FAMILY, FLAT, MEMBER, OPTION, TYPE_OF_OPTION, is_fallback
from pipeline.catalog.edits import edited
from pipeline.catalog.statements.entries import split_by
from pipeline.catalog.stored import CLEAR, NO_VALUES, as_text, fragment_of_list, texts_in, values_in
from pipeline.context.records import KEY, are_related
from pipeline.context.vocabulary import ASSORTMENT_ITEM
from pipeline.core.codes import DUPLICATE_ID, FAMILY_CONFLICT, REPEATED_ID
from pipeline.core.issues import IssueKind, Report, quoted
from pipeline.core.sheets import Sheets
from pipeline.core.table import repeated
from pipeline.definitions.loader import LoaderDefinition
from pipeline.definitions.schema import FAMILY_ID, NAME, OPTION_NAME, TYPE_PATH

_ROWS_NAMED = 10
_IS_SHARED = pl.len().over(KEY) > 1
_OUTCOMES = {
    "first": ". The first of them is loaded.",
    "last": ". The last of them is loaded.",
    "merge": ". They are merged.",
}
# The fields of a draft that must agree just as its values must, under the names that users know.
DRAFT_FIELDS = {"name": NAME, "type": TYPE_PATH, "parent": FAMILY_ID, "dropped": "the drop flag"}
# An entry gives way to one of a higher rank.
_EMPTY, _FALLBACK, _GIVEN = range(3)
_SUBJECT = [*KEY, "slug"]
_FRAGMENT = pl.col("fragment")
_DISAGREE = _FRAGMENT.n_unique().over(_SUBJECT) > 1


@dataclass
class Duplicates:
    """Applies the loader's `duplicates` setting to a bucket's drafts. `headers` gives each slug's in the file."""

    config: LoaderDefinition
    headers: dict[str, str]
    report: Report
    sheets: Sheets

    def settle(self, drafts: pl.DataFrame) -> pl.DataFrame:
        """One draft for each record whose drafts can be reconciled."""
        shared, single = split_by(drafts, _IS_SHARED)
        if shared.is_empty():
            return drafts
        families, repeats = split_by(shared, pl.col("role") == FAMILY)
        differing, identical = split_by(repeats, pl.struct(*DRAFT_FIELDS, "patch").n_unique().over(KEY) > 1)
        settled = pl.concat([self._once(identical), self._by_setting(differing)])
        if not families.is_empty():
            settled = self._families(pl.concat([settled, families]))
        return pl.concat([single, settled]).sort("id", "scope")

    def _once(self, identical: pl.DataFrame) -> pl.DataFrame:
        """One of each set of identical drafts, with a warning."""
        # With assortments, an item is on one row for each of them: only a repeated membership is a repeat.
        is_repeat = pl.col("type") == ASSORTMENT_ITEM if self.config.loads_assortments else pl.col("role") != MEMBER
        ending = pl.lit(". The rows are the same, so it is loaded once.")
        self._report(REPEATED_ID, identical.filter(_IS_SHARED, is_repeat), ending)
        return identical.unique(KEY, keep="first", maintain_order=True)

    def _by_setting(self, differing: pl.DataFrame) -> pl.DataFrame:
        """What the setting keeps of drafts that differ."""
        setting = self.config.duplicates
        if setting == "error":
            self._refuse(differing, all_differences(differing))
            return differing.clear()
        if setting == "merge":
            kept, conflicts = merge(differing)
            self._refuse(differing, conflicts)
        else:
            kept = differing.unique(KEY, keep=setting, maintain_order=True)
        settled = differing.join(kept, on=KEY, how="semi", maintain_order="left")
        self._report(REPEATED_ID, settled, pl.lit(_OUTCOMES[setting]))
        return kept

    def _refuse(self, drafts: pl.DataFrame, conflicts: pl.DataFrame) -> None:
        """Fail the rows of each record that has a conflict, naming its first."""
        if conflicts.is_empty():
            return
        failed = drafts.join(
            first_differences(conflicts, self.sheets).unique(KEY, keep="first"), on=KEY, maintain_order="left"
        )
        is_option_name = (pl.col("slug") == NAME) & pl.col("parent").is_not_null()
        header = pl.when(is_option_name).then(pl.lit(OPTION_NAME)).otherwise("slug").replace(self.headers)
        advice = ". Mend them, or choose which one counts (duplicates)."
        ending = ", which differ in " + header + ": " + pl.col("difference") + advice
        unmerged = merge(drafts)[1] if self.config.duplicates == "error" else conflicts
        would_merge = ~pl.struct(KEY).is_in(unmerged.select(pl.struct(KEY)).to_series().implode())
        self._report(
            DUPLICATE_ID, failed, ending, pl.when(would_merge).then(pl.lit("merge")).otherwise(pl.lit("first"))
        )

    def _families(self, drafts: pl.DataFrame) -> pl.DataFrame:
        """Merge each family's drafts: whatever the setting, it takes its values from all its rows."""
        shared, single = split_by(drafts.sort("row", maintain_order=True), _IS_SHARED)
        also_options, families = split_by(shared, (pl.col("role") == OPTION).any().over(KEY))
        ending = pl.lit(", both as a family and as an option. Give the option an id of its own.")
        self._report(DUPLICATE_ID, also_options.unique([*KEY, "row"], maintain_order=True), ending)

        merged, conflicts = merge(_with_one_type(families))
        conflicts = conflicts.join(first_differences(conflicts, self.sheets), on=[*KEY, "slug"], maintain_order="left")
        for (slug,), found in conflicts.partition_by("slug", as_dict=True).items():
            header = self.headers.get(slug, slug)
            message = "The family " + quoted(found["id"]) + f" has different values for {header}: "
            message += found["difference"] + "."
            self.report.add_rows(FAMILY_CONFLICT, found["row"], message, column=header, name=slug)
        return pl.concat([single, merged])

    def _report(self, kind: IssueKind, drafts: pl.DataFrame, ending: pl.Expr, remedy: pl.Expr | None = None) -> None:
        """Report shared ids: an error on each of the rows, so that all are skipped, or a warning after the first.

        `remedy` is a value of `duplicates` that would settle them.
        """
        if drafts.is_empty():
            return
        message = "The id " + pl.lit(quoted(drafts["id"])) + " is on rows " + _row_list(self.sheets) + ending
        is_first = pl.col("row") == pl.col("row").min().over(KEY)
        issues = drafts.select("row", "id", message=message, first=is_first, remedy=remedy)
        if not kind.area:
            issues = issues.filter(first=False)
        issues = issues.unique("row", keep="first", maintain_order=True)
        remedies = None if remedy is None else issues.select(setting=pl.lit("duplicates"), setting_value="remedy")
        self.report.add_rows(
            kind, issues["row"], issues["message"], column=self.headers.get(""), value=issues["id"], remedies=remedies
        )


def _with_one_type(families: pl.DataFrame) -> pl.DataFrame:
    """Give a family the type of its own row, or its options' most specific. An unrelated one stays a conflict."""
    path, fallback = pl.col("type"), pl.col("fallback")
    is_own_row = ~fallback.str.contains(TYPE_OF_OPTION, literal=True)
    chosen = path.sort_by(is_own_row, path.str.len_bytes()).last().over(KEY)
    return families.with_columns(
        type=pl.when(are_related(path, chosen)).then(chosen).otherwise(path),
        fallback=fallback.str.replace(TYPE_OF_OPTION, "", literal=True),
    )


def _row_list(sheets: Sheets) -> pl.Expr:
    """The rows of each record's drafts in words, such as `2, 5 and 9`."""
    named = sheets.labels(pl.col("row")).head(_ROWS_NAMED).str.join(", ").over(KEY)
    more = pl.len().over(KEY).cast(pl.Int64) - _ROWS_NAMED
    with_rest = named + " and " + more.cast(pl.String) + " more"
    return pl.when(more > 0).then(with_rest).otherwise(named.str.replace(r', (\d+(?: of "[^"]*")?)$', " and ${1}"))


def all_differences(drafts: pl.DataFrame) -> pl.DataFrame:
    """The conflicts where nothing gives way: a value differs from an empty cell too."""
    entries = _entries(drafts)
    asked = entries.select(*_SUBJECT, "is_field").unique().join(drafts.select(*KEY, "row"), on=KEY)
    identity = [*_SUBJECT, "is_field", "row"]
    answers = asked.join(entries.select(*identity, "fragment"), on=identity, how="left")
    return _conflicts(answers.filter(_DISAGREE))


def first_differences(conflicts: pl.DataFrame, sheets: Sheets) -> pl.DataFrame:
    """For each key and slug, the `difference` in words: two of its rows, and what each says."""
    text = pl.when("is_field").then(_FRAGMENT).otherwise(as_text(pl.when(~pl.col("is_field")).then(_FRAGMENT)))
    texts = conflicts.select(pl.when((_FRAGMENT != CLEAR) | pl.col("is_field")).then(text)).to_series()
    blank = pl.when(_FRAGMENT.is_null()).then(pl.lit("no usable value")).otherwise(pl.lit("an empty cell"))
    said = pl.lit(quoted(texts)).fill_null(blank) + " on row " + sheets.labels(pl.col("row"))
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
    listed = "," + pl.col("slug") + ","
    is_weak = pl.col("rank") == _FALLBACK
    fallbacks = chosen.group_by("index").agg(
        fallback=listed.filter(is_weak).str.join(), said=listed.filter(~is_weak, ~pl.col("is_field")).sort().str.join()
    )
    values = chosen.filter(is_field=False).select("index", "slug", before=pl.lit(None, pl.String), after="fragment")
    merged = merged.join(fallbacks, on="index", how="left", maintain_order="left").with_columns(
        pl.col("fallback", "said").fill_null(""),
        dropped=pl.col("dropped") == "true",
        unread=pl.lit(""),
        patch=edited(repeated(NO_VALUES, merged.height), values),
    )
    return merged.select(DRAFT_SCHEMA.names())
