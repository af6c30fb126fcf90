"""What a loader says of entities, beside what others have said of them."""

import polars as pl

from pipeline.catalog.change_set import Bucket
from pipeline.catalog.drafts import is_fallback
from pipeline.catalog.edits import edited
from pipeline.catalog.statements.entries import (
    IS_ID,
    VALUE_KEY,
    entries_of,
    new_entries,
    of_records,
    split_by,
    statements_from,
)
from pipeline.catalog.statements.ranking import winners
from pipeline.catalog.statements.settling import settle
from pipeline.catalog.statements.speaker import Speaker
from pipeline.catalog.statements.text import CONTESTED, CORRECTION, FILE, PERSON, new_statements, statements_of
from pipeline.catalog.stored import CLEAR, as_text, fragment_in, has_line, without_clears, without_value
from pipeline.context.records import is_member
from pipeline.core.codes import CORRECTION_STANDS
from pipeline.core.issues import Report, quoted
from pipeline.definitions.schema import NAME, TYPE_PATH


class LoaderSpeaker(Speaker):
    """A loader, which changes only its own statements. Its frames have the `own_id` of each linked draft, or ''."""

    def with_own(self, frame: pl.DataFrame) -> pl.DataFrame:
        stands_for_own = pl.col("before_statements").is_null() & (pl.col("creator") == self.loader)
        is_own = stands_for_own | is_member(pl.col("scope"))
        frame = frame.with_columns(
            own_name=pl.when(is_own).then("before_name"), own_data=pl.when(is_own).then("before_data")
        )
        if frame["before_statements"].null_count() < frame.height:
            frame = self._with_stated(frame)
        return self._without_needless_fallbacks(frame, ~is_own & pl.col("pk").is_not_null())

    def _without_needless_fallbacks(self, frame: pl.DataFrame, is_shared: pl.Expr) -> pl.DataFrame:
        """A default gives way to any source's value. It stays in its patch only where none shows, or the same."""
        listed = frame.select(pl.col("fallback").filter(is_shared).unique().drop_nulls()).to_series()
        for slug in {slug for slugs in listed for slug in slugs.split(",")} - {"", NAME, TYPE_PATH}:
            given, own, shown = (fragment_in(pl.col(data), slug) for data in ("patch", "own_data", "before_data"))
            is_same = given.eq_missing(shown)
            if self._outranks_any(slug):
                # Taking up another's value would hide that source's next one.
                is_same &= given.eq_missing(own)
            gives_way = frame.select(is_shared & is_fallback(pl.lit(slug)) & shown.is_not_null() & ~is_same).to_series()
            if gives_way.any():
                patch = pl.when(gives_way).then(without_value(pl.col("patch"), slug)).otherwise("patch")
                frame = frame.with_columns(patch=patch)
                frame = frame.with_columns(after_data=without_clears(frame["patch"]))
        return frame

    def _outranks_any(self, slug: str) -> bool:
        priorities = {loader: own.of(slug) for loader, own in self.catalog.priorities().items()}
        return any(priorities.get(self.loader, 0) > other for other in priorities.values())

    def _with_stated(self, frame: pl.DataFrame) -> pl.DataFrame:
        own = statements_of(frame, loader=self.loader).filter(kind=FILE)
        several, one = split_by(own, pl.col("index").is_duplicated())
        joined = statements_from(entries_of(several).with_columns(process=pl.lit(self.process)))
        found = pl.concat([one, joined]).select("index", said_name="name", said_data="data")
        frame = frame.with_row_index().join(found, on="index", how="left", maintain_order="left")
        frame = frame.with_columns(
            own_name=pl.coalesce("said_name", "own_name"), own_data=pl.coalesce("said_data", "own_data")
        )
        return frame.drop("index", "said_name", "said_data")

    def _is_sole(self) -> pl.Expr:
        return pl.col("before_statements").is_null() & (pl.col("creator") == self.loader) & (pl.col("own_id") == "")

    def _settle(self, frame: pl.DataFrame, report: Report) -> Bucket:
        earlier = statements_of(frame)
        own, others = split_by(earlier, pl.col("loader") == self.loader)
        unsaid = _not_said_again(own.filter(kind=FILE), frame)
        names, values = split_by(unsaid, pl.col("slug") == NAME)
        taken_out = values.select("index", "slug", before="fragment", after=pl.lit(None, pl.String))
        new = new_statements(
            frame.with_row_index(),
            loader=pl.lit(self.loader),
            kind=pl.lit(FILE),
            process=pl.lit(self.process),
            id=pl.col("own_id"),
            name=pl.when(~of_records(names["index"])).then(pl.col("after_name").replace("", None)),
            data=pl.lit(edited(frame["after_data"], taken_out)),
        )
        statements = pl.concat([self._without_superseded(others, frame), statements_from(unsaid), new])
        return self.settled(frame.with_columns(after_name="before_name"), earlier, statements, report)

    def settled(self, records: pl.DataFrame, earlier: pl.DataFrame, now: pl.DataFrame, report: Report) -> Bucket:
        """The records with the statements of `now`, in which this loader has changed its `earlier` ones."""
        contested = self._contested(earlier, now)
        if not contested.is_empty():
            _warn_of_corrections(contested, records, report)
            marks, now = split_by(now, pl.col("kind") == CONTESTED)
            new = new_entries(contested.with_columns(fragment=pl.lit("true")), PERSON, CONTESTED, self.process)
            now = pl.concat([now, statements_from(pl.concat([new, entries_of(marks)]).unique(VALUE_KEY, keep="first"))])
        return settle(records, now, self.catalog, self.process)

    def _contested(self, earlier: pl.DataFrame, now: pl.DataFrame) -> pl.DataFrame:
        """Each correction under which this loader changes what would show. That value is in `theirs`."""
        if (personal := now.filter(kind=CORRECTION)).is_empty():
            return personal
        corrections = entries_of(personal).filter(~IS_ID).select(*VALUE_KEY, "fragment")
        slugs = corrections["slug"].unique()
        is_corrected = of_records(corrections["index"])
        corrections = corrections.filter(of_records(now.drop_nulls("id")["index"]))
        sides = {"was": earlier.filter(is_corrected), "theirs": now.filter(is_corrected)}
        for side, statements in sides.items():
            sources = {side: pl.col("loader") != PERSON, f"own_{side}": pl.col("loader") == self.loader}
            for name, is_source in sources.items():
                shown = winners(statements.filter(is_source), self.catalog, slugs)
                corrections = corrections.join(
                    shown.select(*VALUE_KEY, pl.col("fragment").alias(name)), VALUE_KEY, "left"
                )
        theirs = pl.col("theirs")
        has_changed = pl.col("own_was").ne_missing(pl.col("own_theirs")) & pl.col("was").ne_missing(theirs)
        return corrections.filter(has_changed, theirs.fill_null(CLEAR) != pl.col("fragment"))

    def _without_superseded(self, others: pl.DataFrame, frame: pl.DataFrame) -> pl.DataFrame:
        """A deleted loader can never take a value back, so its values give way to whatever another says of them."""
        of_deleted, others = split_by(others, ~pl.col("loader").is_in([PERSON, *self.catalog.priorities()]))
        if of_deleted.is_empty():
            return others
        entries = entries_of(of_deleted)
        is_said = pl.lit(frame["said"].gather(entries["index"])).str.contains("," + pl.col("slug") + ",", literal=True)
        is_renamed = (entries["slug"] == NAME) & frame["name"].is_not_null().gather(entries["index"])
        return pl.concat([others, statements_from(entries.filter(~is_said, ~is_renamed, ~IS_ID))])


def _not_said_again(own: pl.DataFrame, frame: pl.DataFrame) -> pl.DataFrame:
    """The loader's earlier entries that stay as they are, and so keep their date."""
    if own.is_empty():
        return entries_of(own)
    says_name = pl.col("name").is_not_null() & ~is_fallback(pl.lit(NAME))
    says_all = pl.col("after_data") == without_clears(frame["patch"])
    says_all &= says_name | pl.col("own_name").is_null()
    partly_said = frame.with_row_index().filter(~says_all.fill_null(False))["index"]
    entries = entries_of(own.filter(of_records(partly_said))).filter(~IS_ID)
    drafts = frame.select("patch", "fallback", "after_data", "name")[entries["index"]]
    slug, fragment = pl.col("slug"), pl.col("fragment")
    is_said = has_line(pl.col("patch"), slug, fragment)
    stays = pl.when(slug == NAME).then(~says_name).otherwise(has_line(pl.col("after_data"), slug, fragment) & ~is_said)
    return entries.hstack(drafts).filter(stays).select(entries.columns)


def _warn_of_corrections(contested: pl.DataFrame, records: pl.DataFrame, report: Report) -> None:
    owners = records.select("id", "row")[contested["index"]]
    for (slug,), found in contested.hstack(owners).sort("index").partition_by("slug", as_dict=True).items():
        texts = found.select(as_text(pl.col(name).replace(CLEAR, None)).alias(name) for name in ("fragment", "theirs"))
        ours, theirs = (quoted(text).fill_null("no value") for text in texts)
        message = quoted(found["id"]) + " keeps its correction (" + ours + "), though its supplier now gives " + theirs
        report.add_rows(CORRECTION_STANDS, found["row"], message + ".", column=slug, value=found["id"])
