"""The Compare step: constructed rows in, a change set out. It writes nothing to the catalog."""

import tempfile
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import polars as pl

from pipeline.catalog.archived import archived_named
from pipeline.catalog.change_set import ChangeSet
from pipeline.catalog.change_writer import ChangeWriter
from pipeline.catalog.compare import Comparison
from pipeline.catalog.drafts import FAMILY, MEMBER, find_parents, make_drafts, roster
from pipeline.catalog.duplicates import Duplicates
from pipeline.catalog.guards import hold_reasons
from pipeline.catalog.members import absent_members, may_delete, without_protected
from pipeline.catalog.records import Catalog
from pipeline.catalog.references import resolve_references
from pipeline.catalog.spool import Spool
from pipeline.config.schema import PropertyType
from pipeline.construct.targets import Target, targets
from pipeline.issues import ERROR, Report
from pipeline.results.issue_list import error_rows
from pipeline.runner import Runner
from pipeline.schema import FAMILY_ID, ID_COLUMNS, OPTION_ID
from pipeline.table import Table, is_one_of
from pipeline.threads import map_ahead

COMPARE = "Compare"


@dataclass
class Planner:
    runner: Runner
    catalog: Catalog
    folder: str
    config_id: int
    # The change set of this config's last load, which knows the ids of that file.
    last_changes: ChangeSet | None = None
    _targets: list[Target] = field(default_factory=list)
    # Each column's header in the user's file. The id's header is under ''.
    _headers: dict[str, str] = field(default_factory=dict)
    _clearable: set[str] = field(default_factory=set)
    _rosters: list[pl.DataFrame] = field(default_factory=list)
    _ids: list[pl.Series] = field(default_factory=list)

    def plan(self) -> ChangeSet:
        results, constructed = self.runner.results, self.runner.last_step
        step = results.begin(COMPARE)
        results.keep_rows(step)
        with self.runner.phase(step), tempfile.TemporaryDirectory(prefix="loader-admin-") as scratch:
            spool = Spool(Path(scratch), self.runner.context.limits)
            self._draft(constructed, spool)
            writer, issues = self._compare_until_stable(spool)
            self.runner.record(step, issues)
            return self._finish(writer)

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
        return table.filter(~skipped) if skipped.any() else table

    def _compare_until_stable(self, spool: Spool) -> tuple[ChangeWriter, pl.DataFrame]:
        """A row that fails here takes its family's values, its memberships and references to it along."""
        skipped, earlier_errors = self.runner.skipped, Report()
        while True:
            report = Report()
            writer = self._compare(spool, skipped, report)
            issues = report.frame()
            errors = issues.filter(severity=ERROR)
            is_final = not self._references() and not self._rosters and not spool.has_role(FAMILY, MEMBER)
            if errors.is_empty() or is_final or self.runner.stops_on_row_error:
                earlier_errors.extend(issues)
                return writer, earlier_errors.frame().unique(maintain_order=True).sort("row", "code", "column")
            earlier_errors.extend(errors)
            skipped = pl.concat([skipped, errors["row"].unique()])

    def _compare(self, spool: Spool, skipped: pl.Series, report: Report) -> ChangeWriter:
        context, results = self.runner.context, self.runner.results
        slugs = {target.prop.slug for target in self._targets}
        writer = ChangeWriter(results.files, self.folder, self.config_id, slugs, self._clearable)
        deletes = False
        if self._rosters:
            rows = pl.concat(self._rosters)
            origin = results.steps[-1].origin
            deletes = may_delete(rows, skipped, error_rows(results, origin, origin + 1), self.catalog, report)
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
            writer.add(*Comparison(drafts, archived, context, self._headers, report).run(settled, self.catalog))
        if deletes and not context.config.partial_assortment_update:
            for leaving in absent_members(rows, skipped, self.catalog, context.limits):
                writer.add(leaving)
        return writer

    def _finish(self, writer: ChangeWriter) -> ChangeSet:
        ids = pl.concat(self._ids).drop_nulls().unique().to_frame("id")
        last_ids = self.last_changes.side_frame("ids") if self.last_changes else None
        missing = None if last_ids is None else last_ids.join(ids, on="id", how="anti").sort("id")
        extras = {
            "missing": 0 if missing is None else missing.height,
            "holdReasons": list(hold_reasons(writer, self.catalog, self.runner.context)),
        }
        return writer.finish(len(self.runner.skipped), extras, {"ids": ids, "missing": missing})

    def _references(self) -> list[Target]:
        return [target for target in self._targets if target.prop.type == PropertyType.REFERENCE]
