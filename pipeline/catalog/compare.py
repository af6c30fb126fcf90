"""Sets what drafts say of some records against what is stored."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import polars as pl

from pipeline.catalog.change_set import EVERY_SLUG, Bucket, beside_stored
from pipeline.catalog.drafts import FAMILY, FLAT, MEMBER, OPTION, is_fallback
from pipeline.catalog.edits import NO_DIFFERENCES, Overlay, overlay
from pipeline.catalog.matching import Links
from pipeline.catalog.skipped import keep_unread
from pipeline.catalog.statements.entries import split_by
from pipeline.catalog.statements.speaker import Speaker
from pipeline.catalog.statements.text import is_deleted
from pipeline.catalog.stored import CLEAR, NO_VALUES, fragment_of_list, marker, texts_in, without_clears
from pipeline.context.placement import Target
from pipeline.context.records import KEY, are_related
from pipeline.core.codes import DELETED_FAMILY, MISSING_VALUE, TYPE_CLASH, UNKNOWN_OPTION
from pipeline.core.issues import IssueKind, Report, quoted
from pipeline.core.names import quote
from pipeline.core.table import ROW_NUMBER, is_one_of, map_distinct, repeated
from pipeline.definitions.entity_types import PropertyType
from pipeline.definitions.schema import NAME, OPTION_NAME, TYPE_PATH, Schema
from pipeline.results.issue_list import IssueList
from pipeline.results.reader import Results
from pipeline.values.choices import OptionIndex

_IS_NEW = pl.col("pk").is_null()
_NAMED = pl.Schema({"row": ROW_NUMBER(), "slug": pl.String(), "key": pl.String()})


@dataclass
class DraftComparison:
    """Compares one bucket's drafts with the catalog. A record's error is reported on each of its `drafts`' rows."""

    drafts: pl.DataFrame
    schema: Schema
    speaker: Speaker
    report: Report
    # Each slug's header in the file, and what `archived_named` finds in it.
    headers: dict[str, str] = field(default_factory=dict)
    archived: pl.DataFrame = field(default_factory=pl.DataFrame)
    links: Links = field(default_factory=Links)

    def run(self, settled: pl.DataFrame) -> Bucket:
        """The sound records among `settled`, which has one draft for each."""
        return self.finish(self.checked(settled))

    def checked(self, settled: pl.DataFrame) -> pl.DataFrame:
        """The sound drafts beside their stored records. It is the part of `run` that reads the catalog."""
        frame = beside_stored(settled, self.speaker.catalog).filter(~(pl.col("dropped") & _IS_NEW))
        frame = self.links.beside(self._without_deleted(frame))
        frame = frame.with_columns(after_data=without_clears(frame["patch"]))
        of_stored = [self._check_types, self._check_nesting] if frame["pk"].count() else []
        for check in (*of_stored, self._check_new):
            frame = check(frame)
        return frame

    def finish(self, frame: pl.DataFrame) -> Bucket:
        """The rest of `run`, which any thread may do."""
        frame = self.speaker.with_own(frame)
        is_first = pl.col("own_data").is_null()
        frame = frame.with_columns(is_stranger=is_first & ~_IS_NEW & ~pl.col("is_matched"))
        keeps_type = pl.col("before_type").str.starts_with(pl.col("type") + ":")
        keeps_name = pl.col("name").is_null() | (is_fallback(pl.lit(NAME)) & ~_IS_NEW)
        # A supplier that joins an option under its own numbers does not move it into another family.
        keeps_parent = pl.col("parent").is_null() | (pl.col("own_id") != "") & (pl.col("before_parent") != "")
        frame = frame.with_columns(
            after_type=pl.when(keeps_type).then("before_type").otherwise("type"),
            after_name=pl.when(keeps_name).then("own_name").otherwise("name").fill_null(""),
            after_parent=pl.when(keeps_parent).then("before_parent").otherwise("parent").fill_null(""),
        )
        edits, after_data = self._merged(frame)
        frame = frame.with_columns(after_data=after_data)
        said = frame.filter(~pl.col("dropped")).select(
            *KEY,
            said=_with_name(pl.col("said"), ~keeps_name),
            says_type=pl.col("type") == pl.col("after_type"),
            says_parent=pl.col("parent").is_not_null(),
        )
        return replace(self.speaker.state(frame, edits, self.report), said=said)

    def _without_deleted(self, frame: pl.DataFrame) -> pl.DataFrame:
        """The drafts without those that would hang on an item that a person has deleted."""
        is_gone = is_deleted(pl.col("before_statements"))
        joining = frame.filter(pl.col("parent").is_not_null(), pl.col("parent").ne_missing(pl.col("before_parent")))
        if joining.is_empty() and not frame.select(is_gone.any()).item():
            return frame
        families = self.speaker.catalog.fetch("item", joining["parent"].unique(), deleted_too=True)
        gone_families = families.filter(is_deleted(pl.col("statements")))["id"]
        orphans = joining.filter(is_one_of(joining["parent"], gone_families))
        message = quoted(orphans["id"]) + " is not loaded, because its family " + quoted(orphans["parent"])
        self.report.add_rows(DELETED_FAMILY, orphans["row"], message + " has been deleted.", value=orphans["id"])
        outside = pl.concat([frame.filter(is_gone, scope="item")["id"], orphans.filter(_IS_NEW)["id"]])
        return self._without(frame, [orphans, frame.filter(is_one_of(frame["id"], outside), role=MEMBER)])

    def _merged(self, frame: pl.DataFrame) -> tuple[pl.DataFrame, pl.Series]:
        """The `differences` that the drafts make to what their speaker has said so far, and the data after them."""
        # Equal text means equal values, so only the records whose text differs are taken apart.
        text_differs = pl.col("own_data") != pl.col("after_data")
        records = frame.with_row_index("position").filter(text_differs, ~pl.col("dropped"))
        if records.is_empty():
            return NO_DIFFERENCES, frame["after_data"]
        found, partial = overlay(records["own_data"], records["patch"])
        doubtful, sure = split_by(found, self._may_not_stand(records, found))
        edits = pl.concat([sure, self._standing(doubtful, records)])
        standing = Overlay(edits, pl.concat([partial, doubtful["index"]]).unique())
        merged = standing.applied(records["own_data"], records["after_data"])
        edits = edits.with_columns(index=records["position"].gather(edits["index"]))
        return edits, frame["after_data"].clone().scatter(records["position"], merged)

    def _may_not_stand(self, records: pl.DataFrame, edits: pl.DataFrame) -> pl.Expr:
        """The few edits that `_standing` has to look at."""
        fallbacks = {slug for slugs in records["fallback"].unique().drop_nulls() for slug in slugs.split(",")}
        slugs = [*fallbacks, *self.archived.get_column("slug", default=pl.Series()).unique()]
        has_unread = records["unread"].fill_null("") != ""
        return (pl.col("after") == CLEAR) | pl.col("slug").is_in(slugs) | pl.lit(has_unread.gather(edits["index"]))

    def _standing(self, edits: pl.DataFrame, records: pl.DataFrame) -> pl.DataFrame:
        """The edits without what a default, an empty cell or an unread one must not take away."""
        if edits.is_empty():
            return edits
        owners = records.select("row", *KEY, "after_type", "fallback", "unread")
        edits = edits.hstack(owners[edits["index"]])
        if not self.archived.is_empty():
            edits = keep_archived(edits, self.drafts.select("row", *KEY).join(self.archived, on="row"))
        required = [
            f"{path} {slug}"
            for path in records["after_type"].unique()
            for slug, prop in self.schema.properties(path).items()
            if prop.required
        ]
        may_clear = pl.col("before").is_not_null() & ~is_one_of(edits["after_type"] + " " + edits["slug"], required)
        may_set = pl.col("before").is_null() | ~is_fallback(pl.col("slug"))
        edits = edits.filter(pl.when(pl.col("after") == CLEAR).then(may_clear).otherwise(may_set))
        edits = keep_unread(edits, self.headers, self.report)
        return edits.select("index", "slug", "before", after=pl.col("after").replace(CLEAR, None))

    def _check_types(self, frame: pl.DataFrame) -> pl.DataFrame:
        """Fail the records whose type would become an unrelated one, and return the others."""
        clashes = frame.filter(~are_related(pl.col("type"), pl.col("before_type")))
        message = " is stored as " + clashes["before_type"] + ", and its type (typePath) cannot become "
        self._fail(TYPE_CLASH, clashes, message + clashes["type"] + f". {TYPE_CLASH.advice}", TYPE_PATH)
        return self._without(frame, [clashes])

    def _check_nesting(self, frame: pl.DataFrame) -> pl.DataFrame:
        """Fail the entities that would be both a family and an option, and return the others."""
        nested = frame.filter(pl.col("role") == FAMILY, pl.col("before_parent") != "")
        message = " is an option of " + quoted(nested["before_parent"]) + " and cannot be a family as well."
        self._fail(TYPE_CLASH, nested, message, "")
        adopted = frame.filter(pl.col("parent").is_not_null(), before_parent="")
        if not adopted.is_empty():
            adopted = adopted.filter(is_one_of(adopted["id"], self.speaker.catalog.options_of(adopted["id"])["parent"]))
            message = " has options of its own and cannot be an option of " + quoted(adopted["parent"]) + " as well."
            self._fail(TYPE_CLASH, adopted, message, "")
        return self._without(frame, [nested, adopted])

    def _check_new(self, frame: pl.DataFrame) -> pl.DataFrame:
        """Fail the new records that lack a name or a required value, and return the others."""
        failed = []
        for (path, role), new in frame.filter(_IS_NEW).partition_by("type", "role", as_dict=True).items():
            for slug, lacks_it in self._needed_values(path, role):
                lacking = new.filter(lacks_it)
                advice = f"Fill in {quote(self.headers[slug])}." if slug in self.headers else "Map a column to it."
                message = repeated(f" is new, so it needs a value for {slug}. {advice}", lacking.height)
                waits = f" is new, and its {slug} may stand on a row that has an error. Mend that row first."
                message = message.set(lacking["unread"].eq_missing(EVERY_SLUG), waits)
                self._fail(MISSING_VALUE, lacking, message, slug)
                failed.append(lacking)
        return self._without(frame, failed)

    def _needed_values(self, type_path: str, role: str) -> Iterator[tuple[str, pl.Expr]]:
        """Each slug that a new record of this type and role needs, with the test for its absence."""
        if role != MEMBER:
            yield (OPTION_NAME if role == OPTION else NAME), pl.col("name").is_null()
        for slug, prop in self.schema.properties(type_path).items():
            is_at_its_level = role in (FLAT, MEMBER) or (prop.level == "family") == (role == FAMILY)
            if prop.required and not prop.archived and is_at_its_level:
                yield slug, ~pl.col("after_data").fill_null(NO_VALUES).str.contains(marker(slug), literal=True)

    def _fail(self, kind: IssueKind, records: pl.DataFrame, predicate: pl.Series, slug: str) -> None:
        """Report an error on each row of these records. Its message is the record's id and its `predicate`."""
        if records.is_empty():
            return
        faults = records.select(*KEY, message=quoted(records["id"]) + predicate)
        issues = self.drafts.select("row", *KEY).join(faults, on=KEY).unique().sort("row")
        column = self.headers.get(slug, slug or None)
        self.report.add_rows(kind, issues["row"], issues["message"], column=column, name=slug or None)

    @staticmethod
    def _without(frame: pl.DataFrame, failed: list[pl.DataFrame]) -> pl.DataFrame:
        keys = [records.select(KEY) for records in failed if not records.is_empty()]
        return frame.join(pl.concat(keys), on=KEY, how="anti", maintain_order="left") if keys else frame


def _with_name(said: pl.Expr, says_name: pl.Expr) -> pl.Expr:
    return pl.when(says_name).then(said + f",{NAME},").otherwise(said)


def archived_named(results: Results, stored: list[Target], schema: Schema) -> pl.DataFrame:
    """`row`, `slug` and `key` of each archived option that the steps took out of a multi-select's cell."""
    found = [_NAMED.to_frame()]
    for prop in (target.prop for target in stored):
        options = schema.options(prop) if prop.type == PropertyType.MULTI_SELECT else []
        if not any(option.archived for option in options):
            continue
        index = OptionIndex(options)
        for issues in IssueList(results, code=UNKNOWN_OPTION.code).frames():
            refused = issues.filter(name=prop.slug)
            found.append(refused.select("row", slug="name", key=_keys(refused["value"], index)).drop_nulls())
    return pl.concat(found)


def keep_archived(edits: pl.DataFrame, named: pl.DataFrame) -> pl.DataFrame:
    """The edits, with each list keeping the archived options that it holds and that its rows name.

    `edits` has KEY, `slug`, `before` and `after`. `named` has KEY, `slug` and `key`.
    """
    subject = [*KEY, "slug"]
    edits = edits.join(named.group_by(subject).agg("key"), on=subject, how="left", maintain_order="left")
    is_affected = (pl.col("key").is_not_null() & pl.col("after").str.starts_with("[")).fill_null(False)
    is_affected &= pl.col("before").is_not_null()
    before, after = texts_in(pl.col("before")), texts_in(pl.col("after"))
    live = fragment_of_list(before.list.set_difference(pl.col("key")))
    with_archived = fragment_of_list(after.list.concat(before.list.set_intersection(pl.col("key"))))
    affected = edits.filter(is_affected).filter(live != pl.col("after")).with_columns(after=with_archived)
    return pl.concat([edits.filter(~is_affected), affected.filter(pl.col("after") != pl.col("before"))])


def _keys(texts: pl.Series, index: OptionIndex) -> pl.Series:
    return map_distinct(texts, lambda text: option.key if (option := index.find(text)) else None)
