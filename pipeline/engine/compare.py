"""The Compare step: constructed rows in, a change set out. It writes nothing to the catalog."""

import tempfile
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from functools import cached_property, partial
from pathlib import Path

import polars as pl

from pipeline.catalog.archived import archived_named
from pipeline.catalog.change_set import ChangeSet
from pipeline.catalog.change_writer import ChangeWriter
from pipeline.catalog.compare import Comparison
from pipeline.catalog.drafts import FAMILY, MEMBER, find_parents, make_drafts, roster
from pipeline.catalog.duplicates import Duplicates
from pipeline.catalog.guards import GUARDS, Bucket, Guard, GuardedLoad, History
from pipeline.catalog.left_out import values_left_out
from pipeline.catalog.members import absent_members, may_delete, without_protected
from pipeline.catalog.references import resolve_references
from pipeline.catalog.skipped import SUBJECTS, SkippedRows, subjects_of
from pipeline.catalog.spool import Spool
from pipeline.context.records import Catalog
from pipeline.context.targets import Target, targets
from pipeline.core.issues import ERROR, Report
from pipeline.core.table import Table, distinct_texts, is_one_of
from pipeline.core.threads import map_ahead
from pipeline.definitions.entity_types import NUMERIC_TYPES, PropertyDefinition, PropertyType
from pipeline.definitions.schema import FAMILY_ID, ID_COLUMNS, OPTION_ID, TYPE_PATH
from pipeline.engine.runner import Runner
from pipeline.results.issue_list import error_rows

COMPARE = "Compare"


@dataclass
class Planner:
    runner: Runner
    catalog: Catalog
    folder: str
    history: History
    _targets: list[Target] = field(default_factory=list)
    # Each column's header in the user's file. The id's header is under ''.
    _headers: dict[str, str] = field(default_factory=dict)
    _clearable: set[str] = field(default_factory=set)
    _types: set[str] = field(default_factory=set)
    _rosters: list[pl.DataFrame] = field(default_factory=list)
    _ids: list[pl.Series] = field(default_factory=list)
    _skipped_subjects: list[pl.DataFrame] = field(default_factory=list)

    def plan(self) -> ChangeSet:
        results, constructed = self.runner.results, self.runner.last_step
        step = results.begin(COMPARE)
        results.keep_rows(step)
        with self.runner.phase(step), tempfile.TemporaryDirectory(prefix="loader-admin-") as scratch:
            spool = Spool(Path(scratch), self.runner.context.limits)
            self._draft(constructed, spool)
            writer, guards, issues = self._compare_until_stable(spool)
            self.runner.record(step, issues)
            self.runner.require_a_row()
            return self._finish(writer, guards)

    def _draft(self, constructed: int, spool: Spool) -> None:
        context, results = self.runner.context, self.runner.results
        tables = map_ahead(partial(results.table, constructed), range(len(results.steps[constructed].chunks)))
        # The catalog is asked on this thread, which has the database connection.
        inputs = ((rows, context, find_parents(rows, context, self.catalog)) for rows in map(self._take_note, tables))
        for drafts in map_ahead(lambda given: make_drafts(*given), inputs):
            self.runner.watcher.progress(COMPARE, 0)
            spool.add(drafts)

    def _take_note(self, table: Table) -> Table:
        """Keep what Compare needs to know of every row, and return those that are not skipped."""
        context = self.runner.context
        self._targets = targets(table, context)
        self._clearable |= {target.prop.slug for target in self._targets if table[target.column].is_empty().any()}
        self._headers = {name: column.header for name, column in table.columns.items() if column.header}
        own_id = next(name for name in (OPTION_ID, FAMILY_ID, *ID_COLUMNS) if name in table)
        self._headers[""] = self._headers.get(own_id, own_id)
        self._ids += [table[name].text for name in ID_COLUMNS if name in table]
        if context.config.loads_assortments:
            self._rosters.append(roster(table))
        skipped = is_one_of(table.rows, self.runner.skipped)
        if skipped.any():
            self._skipped_subjects.append(subjects_of(table.filter(skipped), context, self.catalog))
            table = table.filter(~skipped)
        self._types.update(distinct_texts(table[TYPE_PATH].text))
        return table

    def _compare_until_stable(self, spool: Spool) -> tuple[ChangeWriter, list[Guard], pl.DataFrame]:
        """A row that fails here takes its family's values, its memberships and references to it along."""
        skipped, earlier_errors = self.runner.skipped, Report()
        while True:
            report = Report()
            writer = self._new_writer()
            load = self._guarded(writer)
            guards = [guard(load) for guard in GUARDS]
            for compared, edits in self._compare(spool, skipped, report):
                writer.add(compared, edits)
                bucket = Bucket(compared, edits)
                for guard in guards:
                    guard.watch(bucket)
            issues = report.frame()
            errors = issues.filter(severity=ERROR)
            is_final = not self._references() and not self._rosters and not spool.has_role(FAMILY, MEMBER)
            if errors.is_empty() or is_final or self.runner.stops_on_row_error:
                earlier_errors.extend(issues)
                return writer, guards, earlier_errors.frame().unique(maintain_order=True).sort("row", "code", "column")
            earlier_errors.extend(errors)
            skipped = pl.concat([skipped, errors["row"].unique()])

    def _new_writer(self) -> ChangeWriter:
        slugs = {target.prop.slug for target in self._targets}
        numbers = {target.prop.slug for target in self._targets if target.prop.type in NUMERIC_TYPES}
        return ChangeWriter(
            self.runner.results.files, self.folder, self.history.loader_id, slugs, self._clearable | numbers
        )

    def _guarded(self, writer: ChangeWriter) -> GuardedLoad:
        context = self.runner.context
        properties: dict[str, list[PropertyDefinition]] = defaultdict(list)
        for target in self._targets:
            own = (context.vocabulary.labels(path).live(target.prop.slug) for path in sorted(self._types))
            properties[self._headers.get(target.column, target.prop.slug)] += filter(None, own)
        missing = pl.Series(dtype=pl.String) if self._missing is None else self._missing["id"]
        ids = self._file_ids["id"]
        return GuardedLoad(context, self.runner.results, self.catalog, self.history, writer, properties, ids, missing)

    @cached_property
    def _file_ids(self) -> pl.DataFrame:
        return pl.concat(self._ids).drop_nulls().unique().to_frame("id")

    @cached_property
    def _missing(self) -> pl.DataFrame | None:
        last_ids = self.history.last_ids()
        return (
            None if last_ids is None else last_ids.to_frame("id").join(self._file_ids, on="id", how="anti").sort("id")
        )

    def _compare(
        self, spool: Spool, skipped: pl.Series, report: Report
    ) -> Iterator[tuple[pl.DataFrame, pl.DataFrame | None]]:
        """Each bucket's records and edits."""
        context, results = self.runner.context, self.runner.results
        origin = results.steps[-1].origin
        misread = error_rows(results, 0, origin + 1)
        subjects = pl.concat([SUBJECTS.to_frame(), *self._skipped_subjects, spool.subjects(skipped)])
        skipped_rows = SkippedRows(subjects, misread, context.config, report)
        deletes = False
        if self._rosters:
            rows = pl.concat(self._rosters)
            deletes = may_delete(rows, skipped, misread, self.catalog, report)
        references = self._references()
        in_file = spool.index(skipped) if references else pl.DataFrame()
        archived = archived_named(results, self._targets, context.schema)
        for done, drafts in spool.buckets(skipped):
            self.runner.watcher.progress(COMPARE, done)
            if drafts["dropped"].any():
                drafts = without_protected(drafts, rows, skipped) if deletes else drafts.filter(dropped=False)
            if references:
                drafts = resolve_references(drafts, references, in_file, self.catalog, context, self._headers, report)
            settled = Duplicates(context.config, self._headers, report).settle(drafts)
            settled = skipped_rows.with_unread(skipped_rows.without_outranked(settled), drafts)
            yield Comparison(drafts, archived, context, self._headers, report).run(settled, self.catalog)
        if deletes and not context.config.partial_assortment_update:
            for leaving in absent_members(rows, skipped, self.catalog, context.limits):
                yield leaving, None

    def _finish(self, writer: ChangeWriter, guards: list[Guard]) -> ChangeSet:
        facts = [*self.runner.context.values.notation.facts(), *(fact for guard in guards for fact in guard.facts())]
        extras = {
            "missing": 0 if self._missing is None else self._missing.height,
            "holds": [asdict(hold) for guard in guards for hold in guard.holds()],
            "facts": facts,
            "leftOut": values_left_out(self.runner.results, self.runner.last_step - 1),
        }
        return writer.finish(len(self.runner.skipped), extras, {"ids": self._file_ids, "missing": self._missing})

    def _references(self) -> list[Target]:
        return [target for target in self._targets if target.prop.type == PropertyType.REFERENCE]
