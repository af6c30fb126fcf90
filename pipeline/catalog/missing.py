"""The entities that a loader has stated and that its file lacks, and what becomes of them (whenMissing)."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import polars as pl

from pipeline.catalog.change_set import DELETE, Bucket, batches, beside_stored
from pipeline.catalog.members import removals
from pipeline.catalog.referrers import Referrers
from pipeline.catalog.skipped import SkippedRows
from pipeline.catalog.statements.entries import new_entries, of_records, split_by, statements_from
from pipeline.catalog.statements.suppliers import LoaderSpeaker
from pipeline.catalog.statements.text import MISSING, statements_of
from pipeline.catalog.stored import CLEAR
from pipeline.catalog.typed import TypedReader
from pipeline.context.context import Context
from pipeline.context.records import KEY, KEY_SCHEMA
from pipeline.core.codes import DELETES_WITHHELD, STILL_REFERRED_TO, UNREADABLE_VALUE
from pipeline.core.id_sets import without_ids
from pipeline.core.issues import Report, StopLoad, quoted
from pipeline.core.names import listing
from pipeline.core.table import ROW_NUMBER, Column, is_one_of, repeated
from pipeline.definitions.loader import MissingValues

# `since` is the first load that lacked the entity, and `files` how many have in a row.
ABSENT_SCHEMA = pl.Schema({**KEY_SCHEMA, "since": pl.Int64(), "files": pl.Int64()})
_VALUE_SCHEMA = pl.Schema(dict.fromkeys(("before_type", "slug", "level", "fragment"), pl.String()))


class Absences:
    """Follows a whole file's buckets, and adds those of what it lacks. `absent` then lists that for the next load."""

    def __init__(
        self, context: Context, speaker: LoaderSpeaker, stated: pl.DataFrame, last: pl.DataFrame | None
    ) -> None:
        self._context = context
        self._speaker = speaker
        self._catalog = speaker.catalog
        self._stated = stated
        self._last = ABSENT_SCHEMA.to_frame() if last is None else last
        self._deletes = context.config.when_missing == "delete"
        self._values = self._read_values()
        self.absent = ABSENT_SCHEMA.to_frame()

    def after(
        self, buckets: Iterable[Bucket], ids: pl.Series, skipped: SkippedRows, report: Report
    ) -> Iterator[Bucket]:
        """The buckets of the file's rows, which have these `ids`, and then those of the missing entities."""
        lacking = without_ids(self._stated, pl.concat([ids, skipped.subjects["family"]]))
        referrers = Referrers(lacking if self._deletes else lacking.clear(), self._catalog, self._context.schema)
        for bucket in buckets:
            if not lacking.is_empty():
                # A file of options speaks for their families too.
                lacking = lacking.filter(~is_one_of(lacking["id"], bucket.records["after_parent"].unique()))
                referrers.note(bucket.records)
            yield bucket
        if not self._may_tell(lacking, skipped, report):
            self.absent = self._last.join(lacking, on=KEY, how="semi")
            return
        counted = lacking.join(self._last, on=KEY, how="left").sort("id", "scope")
        self.absent = counted.with_columns(
            pl.col("since").fill_null(self._speaker.process), pl.col("files").fill_null(0) + 1
        )
        due = self.absent.filter(pl.col("files") >= self._context.config.missing_files).select(KEY)
        if self._deletes:
            yield from self._withdrawn(due, referrers, report)
        elif not self._values.is_empty():
            yield from (self._with_values(records, report) for records in self._records(due))

    def _may_tell(self, lacking: pl.DataFrame, skipped: SkippedRows, report: Report) -> bool:
        """Whether no skipped row could be about just any entity. A misread row's id counts if the loader knows it."""
        subjects = skipped.subjects.select("row", id=pl.coalesce("id", "family"))
        is_doubtful = is_one_of(subjects["row"], skipped.misread) & ~is_one_of(subjects["id"], self._stated["id"])
        nameless = subjects["row"].filter(subjects["id"].is_null() | is_doubtful)
        unseen = skipped.misread.filter(~is_one_of(skipped.misread, subjects["row"]))
        blocking = pl.concat([nameless, unseen]).unique().sort().to_list()
        if blocking and not lacking.is_empty() and self._context.config.when_missing != "keep":
            rows = f"{'row' if len(blocking) == 1 else 'rows'} {listing(list(map(skipped.sheets.label, blocking)))}"
            why = f"there is no telling which is meant by the skipped {rows}"
            report.add(DELETES_WITHHELD, f"No entity is taken as missing, because {why}.")
        return not blocking

    def _withdrawn(self, due: pl.DataFrame, referrers: Referrers, report: Report) -> Iterator[Bucket]:
        needed, leaving = KEY_SCHEMA.to_frame(), [KEY_SCHEMA.to_frame()]
        if referrers:
            for records in self._records(due):
                trial = self._without_own(records, Report()).records
                referrers.note(trial)
                leaving.append(trial.filter(action=DELETE).select(KEY))
            needed = referrers.needed(pl.concat(leaving), by_members=False).sort("id")
        warn_of_needed(needed, " is missing from the file, but stays because something else refers to it.", report)
        for records in self._records(due.join(needed, on=KEY, how="anti")):
            yield replace(self._without_own(records, report), gone_missing=records["id"])
        members = referrers.members_of(pl.concat(leaving).join(needed, on=KEY, how="anti"))
        yield from (Bucket(removals(keys, self._catalog)) for keys in batches(members, self._context.limits))

    def _without_own(self, records: pl.DataFrame, report: Report) -> Bucket:
        earlier = statements_of(records)
        return self._speaker.settled(records, earlier, earlier.filter(pl.col("loader") != self._speaker.loader), report)

    def _with_values(self, records: pl.DataFrame, report: Report) -> Bucket:
        """The loader states its values for missing entities, each on a family or an option as its level says."""
        earlier = statements_of(records)
        stated, others = split_by(earlier, (pl.col("loader") == self._speaker.loader) & (pl.col("kind") == MISSING))
        families = self._catalog.options_of(records.filter(scope="item")["id"])["parent"]
        of_option = pl.when(pl.col("before_parent") != "").then(pl.lit("option"))
        level = of_option.when(is_one_of(records["id"], families)).then(pl.lit("family"))
        values = (
            records.with_row_index().select("index", "before_type", own_level=level).join(self._values, "before_type")
        )
        values = values.filter(pl.col("own_level").fill_null(pl.col("level")) == pl.col("level"))
        new = statements_from(new_entries(values, self._speaker.loader, MISSING, self._speaker.process))
        first_time = records.with_row_index().filter(of_records(new["index"]), ~of_records(stated["index"]))
        bucket = self._speaker.settled(records, earlier, pl.concat([others, new]), report)
        return replace(bucket, gone_missing=first_time["id"])

    def _records(self, keys: pl.DataFrame) -> Iterator[pl.DataFrame]:
        for batch in batches(keys, self._context.limits):
            yield beside_stored(batch, self._catalog).drop_nulls("pk").with_columns(row=pl.lit(None, ROW_NUMBER))

    def _read_values(self) -> pl.DataFrame:
        """What the loader states of a missing entity of each type. A faulty value stops the load at once."""
        context, setting = self._context, self._context.config.when_missing
        found = []
        for name, cell in setting.values.items() if isinstance(setting, MissingValues) else ():
            slug = context.slug_for(name, "whenMissing")
            for path in context.vocabulary.types:
                if (prop := context.schema.properties(path).get(slug)) and not prop.archived:
                    fragment, fault = (
                        TypedReader(context.schema, self._catalog).read(Column.constant(cell, 1), prop).row(0)
                    )
                    if fault:
                        raise StopLoad(
                            UNREADABLE_VALUE, f"The loader's {slug} for missing entities (whenMissing): {fault}"
                        )
                    level = "family" if slug in context.config.on_family else prop.level
                    found.append((path, slug, level, fragment or CLEAR))
        return pl.DataFrame(found, _VALUE_SCHEMA, orient="row").unique(["before_type", "slug"], keep="last")


def warn_of_needed(needed: pl.DataFrame, predicate: str, report: Report) -> None:
    no_rows = repeated(None, needed.height).cast(ROW_NUMBER)
    report.add_rows(STILL_REFERRED_TO, no_rows, quoted(needed["id"]) + predicate, value=needed["id"])
