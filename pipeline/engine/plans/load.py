"""The plan of a load: its constructed rows as drafts, set against the stored records."""

import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import partial
from typing import Any

import polars as pl

from pipeline.catalog.change_set import Bucket
from pipeline.catalog.compare import DraftComparison, archived_named
from pipeline.catalog.drafts import FAMILY, MEMBER, family_drafts, find_parents, make_drafts, named_memberships
from pipeline.catalog.duplicates import Duplicates
from pipeline.catalog.guards import LoaderHistory
from pipeline.catalog.matching import Links, Matcher
from pipeline.catalog.members import absent_members, may_delete, without_protected
from pipeline.catalog.missing import Absences
from pipeline.catalog.references import resolve_references
from pipeline.catalog.review import values_left_out
from pipeline.catalog.skipped import SUBJECTS, SkippedRows, rows_in_doubt, subjects_of, with_family_values
from pipeline.catalog.spool import Spool
from pipeline.catalog.statements.speaker import Speaker
from pipeline.catalog.statements.suppliers import LoaderSpeaker
from pipeline.catalog.stored import fragment
from pipeline.catalog.uniqueness import UniqueValues
from pipeline.context.placement import Target, targets
from pipeline.core.id_sets import distinct_ids
from pipeline.core.issues import Report
from pipeline.core.table import Kind, Table, distinct_texts, is_one_of, only
from pipeline.core.threads import map_ahead
from pipeline.definitions.entity_types import NUMERIC_TYPES, PropertyType
from pipeline.definitions.schema import FAMILY_ID, ID_COLUMNS, OPTION_ID, TYPE_PATH
from pipeline.engine.compare import COMPARE, ChangePlan
from pipeline.engine.runner import Runner
from pipeline.steps.refusals import refuse
from pipeline.values.cells import Parsed

_Checked = tuple[DraftComparison, pl.DataFrame]


def _finished(checked: _Checked) -> tuple[Bucket, Report]:
    comparison, frame = checked
    return comparison.finish(frame), comparison.report


class LoadPlan(ChangePlan):
    """What the rows of the runner's last step say of the catalog."""

    def __init__(self, runner: Runner, speaker: Speaker, history: LoaderHistory) -> None:
        super().__init__(runner, speaker.catalog)
        self._speaker = speaker
        self._history = history
        self._links = Links()
        # The errors of the rows that could not be matched, until they are reported.
        self._unmatched = Report()
        self._absences: Absences | None = None
        self._context = runner.context
        self._constructed = runner.last_step
        self._skipped = runner.skipped
        self._targets: list[Target] = []
        # Each column's header in the user's file. The id's header is under ''.
        self._headers: dict[str, str] = {}
        self._types: set[str] = set()
        # Each of these gets a part from each chunk.
        self._id_parts: list[pl.Series] = []
        self._memberships: list[pl.DataFrame] = []
        self._skipped_subjects: list[pl.DataFrame] = []
        # By column, the rows whose value another entity has.
        self._repeats: dict[str, pl.Series] = {}

    @contextmanager
    def prepared(self) -> Iterator[None]:
        with tempfile.TemporaryFile(prefix="loader-admin-") as scratch:
            self._scratch = scratch
            self._links = Links(self.catalog.links_of(self._history.loader_id))
            if isinstance(self._speaker, LoaderSpeaker):
                stated = self.catalog.stated_by(self._speaker.loader)
                self.stated = stated.height
                self._match(stated)
                if not self._context.is_part:
                    self._absences = Absences(self._context, self._speaker, stated, self._history.last_absent())
            self._spool_drafts()
            self._describe_file()
            yield

    def buckets(self, report: Report) -> Iterator[Bucket]:
        report.extend(self._unmatched.frame())
        self._unmatched = Report()
        subjects = pl.concat([SUBJECTS.to_frame(), *self._skipped_subjects, self._spool.subjects(self._skipped)])
        skipped = SkippedRows(subjects, self.runner.misread, self._context.config, report, self.runner.results.sheets)
        self._unique = UniqueValues(self._context.schema, self.catalog)
        of_rows = self._unique.watching(self._buckets_of_rows(skipped, report))
        if self._absences is None:
            yield from of_rows
            return
        assert self.ids is not None
        yield from self._absences.after(of_rows, self.ids, skipped, report)
        self.attachments["absent"] = self._absences.absent

    def _buckets_of_rows(self, skipped_rows: SkippedRows, report: Report) -> Iterator[Bucket]:
        context, misread = self._context, self.runner.misread
        memberships = pl.concat(self._memberships) if self._memberships else pl.DataFrame()
        deletes = bool(self._memberships) and may_delete(
            memberships, self._skipped, misread, self.catalog, report, skipped_rows.sheets
        )
        checked = self._checked(skipped_rows, memberships if deletes else None, report)
        with closing(map_ahead(_finished, checked)) as finished:
            for bucket, own_report in finished:
                report.extend(own_report.frame())
                yield bucket
        lists_all_members = self._absences is not None and not context.config.partial_assortment_update
        if deletes and lists_all_members:
            yield from map(Bucket, absent_members(memberships, self._skipped, self.catalog, context.limits))

    def _checked(
        self, skipped_rows: SkippedRows, memberships: pl.DataFrame | None, report: Report
    ) -> Iterator[_Checked]:
        """Each bucket, as far as it needs the database's thread. Without `memberships`, no member is dropped."""
        context, results = self._context, self.runner.results
        misread, sheets = skipped_rows.misread, skipped_rows.sheets
        references = self._references()
        in_file = self._spool.index(self._skipped) if references else pl.DataFrame()
        archived = archived_named(results, self._targets, context.schema)
        in_doubt = pl.concat([misread, rows_in_doubt(results, context)])
        giving = self._skipped.filter(~is_one_of(self._skipped, in_doubt))
        for done, spooled in self._spool.buckets():
            self.runner.watcher.progress(COMPARE, done)
            if (drafts := spooled.filter(~is_one_of(spooled["row"], self._skipped))).is_empty():
                continue
            has_drops = drafts["dropped"].any()
            if has_drops and memberships is not None:
                drafts = without_protected(drafts, memberships, self._skipped)
            elif has_drops:
                drafts = drafts.filter(dropped=False)
            of_skipped = spooled.filter(is_one_of(spooled["row"], giving), role=FAMILY).sort("row")
            if references:
                known = (references, in_file, self.catalog, context)
                of_skipped = resolve_references(of_skipped, *known, {}, Report(), self._links)
                drafts = resolve_references(drafts, *known, self._headers, report, self._links)
            settled = Duplicates(context.config, self._headers, report, sheets).settle(drafts)
            if self.runner.must_fail:
                settled = skipped_rows.with_all_their_rows(settled)
            else:
                settled = with_family_values(settled, of_skipped)
                settled = skipped_rows.with_unread(skipped_rows.without_outranked(settled), drafts)
            comparison = DraftComparison(
                drafts, context.schema, self._speaker, Report(), self._headers, archived, self._links
            )
            yield comparison, comparison.checked(settled)

    def drop_failed_rows(self, errors: pl.DataFrame) -> bool:
        """A failed row takes its family's values, its memberships and references to it along."""
        rows_are_linked = self._references() or self._memberships or self._spool.roles & {FAMILY, MEMBER}
        if self.runner.stops_on_row_error or not rows_are_linked:
            return False
        self._skipped = pl.concat([self._skipped, errors["row"].unique()])
        return True

    def drop_repeated_values(self, issues: Report) -> bool:
        report = Report()
        for slug, clashes in self._unique.clashes():
            for table in self.runner.results.tables(self._constructed):
                self._refuse_repeats(self._links.in_table(table, self._context), slug, clashes, report)
        found = report.frame()
        issues.extend(found)
        if self._context.config.on_row_error != "skipCell":
            self._skipped = pl.concat([self._skipped, found["row"].unique()])
        elif report:
            for (column,), cells in found.group_by("name"):
                self._repeats[column] = pl.concat([cells["row"], self._repeats.get(column, cells["row"].clear())])
            self._spool_drafts()
        return not found.is_empty()

    def _refuse_repeats(self, table: Table, slug: str, clashes: pl.DataFrame, report: Report) -> None:
        """Report the cells from which these entities would get these values, unless they are left out already."""
        for target in (target for target in self._targets if target.prop.slug == slug):
            left_out = pl.concat([self._skipped, self._repeats.get(target.column, self._skipped.clear())])
            cells = pl.select(
                fragment=fragment(
                    pl.lit(only(table[target.column].text, ~is_one_of(table.rows, left_out))), target.prop
                )
            )
            by_id = (cells.with_columns(id=table[name].text) for name in ID_COLUMNS if name in table)
            messages = (
                one.join(clashes, on=["id", "fragment"], how="left", maintain_order="left")["message"] for one in by_id
            )
            faults = pl.select(pl.coalesce(messages)).to_series()
            refuse(table, target.column, Parsed(table[target.column], faults), self._context, report)

    def summary(self) -> dict[str, Any]:
        links = self.attachments["links"].height if "links" in self.attachments else 0
        return {"leftOut": values_left_out(self.runner.results, self._constructed), "links": links}

    def _match(self, stated: pl.DataFrame) -> None:
        """Link the file's new ids to stored entities, and skip the rows for which that fails."""
        if not self._context.config.match_on and self._links.pairs.is_empty():
            return
        matcher = Matcher(self._context, self.catalog, self._links, stated, self._unmatched)
        tables = self.runner.results.tables(self._constructed, matcher.columns)
        self._links, new = matcher.run(tables, self._skipped)
        self._skipped = pl.concat([self._skipped, self._unmatched.frame()["row"]]).unique()
        if not new.is_empty():
            self.attachments["links"] = new

    def _spool_drafts(self) -> None:
        self._id_parts, self._memberships, self._skipped_subjects = [], [], []
        results = self.runner.results
        chunks = range(len(results.steps[self._constructed].chunks))
        self._spool = Spool(self._scratch, self._context.limits, len(chunks))
        tables = map(self._take_note, map_ahead(partial(results.table, self._constructed), chunks))
        # The catalog is asked on this thread, which has the database connection.
        inputs = ((table, self._context, find_parents(table, self._context, self.catalog)) for table in tables)
        for drafts in map_ahead(lambda given: self._spool.sort(make_drafts(*given)), inputs):
            self.runner.watcher.progress(COMPARE, 0)
            self._spool.add(drafts)

    def _take_note(self, table: Table) -> Table:
        """Keep what Compare needs to know of every row, and return those that are not skipped."""
        table = self._links.in_table(table, self._context)
        for name, rows in self._repeats.items():
            table = table.with_columns({name: table[name].put(is_one_of(table.rows, rows), None, Kind.REFUSED)})
        self._targets = targets(table, self._context)
        self.guarded_slugs |= {target.prop.slug for target in self._targets if table[target.column].is_empty().any()}
        self._headers = {name: column.header for name, column in table.columns.items() if column.header}
        own_id = next(name for name in (OPTION_ID, FAMILY_ID, *ID_COLUMNS) if name in table)
        self._headers[""] = self._headers.get(own_id, own_id)
        self._id_parts += [table[name].text.drop_nulls() for name in ID_COLUMNS if name in table]
        if self._context.config.loads_assortments:
            self._memberships.append(named_memberships(table))
        is_skipped = is_one_of(table.rows, self._skipped)
        if is_skipped.any():
            self._skipped_subjects.append(subjects_of(table.filter(is_skipped), self._context, self.catalog))
            self._spool.add(self._spool.sort(family_drafts(table.filter(is_skipped), self._context)))
            table = table.filter(~is_skipped)
        self._types.update(distinct_texts(table[TYPE_PATH].text))
        return table

    def _describe_file(self) -> None:
        """Fill in what the guards are told of the file."""
        self.ids = distinct_ids(pl.concat(self._id_parts, rechunk=False))
        self._id_parts = []
        for target in self._targets:
            slug = target.prop.slug
            self.slugs.add(slug)
            if target.prop.type in NUMERIC_TYPES:
                self.guarded_slugs.add(slug)
            of_each_type = (self._context.vocabulary.labels(path).live(slug) for path in sorted(self._types))
            header = self._headers.get(target.column, slug)
            self.properties.setdefault(header, []).extend(filter(None, of_each_type))

    def _references(self) -> list[Target]:
        return [target for target in self._targets if target.prop.type == PropertyType.REFERENCE]
