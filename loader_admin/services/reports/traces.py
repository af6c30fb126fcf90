"""The trace of a step's cell, or of a record's value."""

import json
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import polars as pl

from loader_admin.infra.errors import Refused
from loader_admin.models import LoaderProcess, Record
from loader_admin.services.catalog.records import StoredCatalog
from loader_admin.services.processes.kinds import kind_of
from loader_admin.services.processes.stored import changes_of, context_from, ranked_catalog, results_of
from loader_admin.services.rules.schema import current_schema
from pipeline.catalog.change_set import CHANGE_SCHEMA, CREATE, DELETE, UPDATE, as_before
from pipeline.catalog.matching import Links
from pipeline.catalog.review import with_values
from pipeline.catalog.statements.entries import entries_of
from pipeline.catalog.statements.ranking import candidates, ranked
from pipeline.catalog.statements.text import CORRECTION, MISSING, statements_of
from pipeline.catalog.stored import CLEAR
from pipeline.context.context import Context
from pipeline.context.records import MEMBER_TYPES
from pipeline.definitions.schema import FEDERATED_ID, NAME
from pipeline.inspect.trace.records import Constructed
from pipeline.inspect.trace.replay import Address, Trace
from pipeline.inspect.trace.tracer import Tracer

# An item may be in many assortments, and each costs a search of the change set.
_MOST_RECORDS = 5
_NO_CELL = "This step has no such cell. Open the step and choose one of its cells."


class Untraceable(Refused):
    """A value has no row to show. Its way ends at `process`, to which `undos` have led."""

    def __init__(self, reason: str, process: LoaderProcess | None = None) -> None:
        super().__init__(reason)
        self.process = process
        self.undos: list[LoaderProcess] = []


class Pruned(Untraceable):
    """The files that would show the way have been cleared away."""

    def __init__(self, process: LoaderProcess, what: str) -> None:
        reason = f"The way of this value leads to {str(process).lower()}, whose {what} have been cleared away"
        super().__init__(f"{reason} to save space.", process)


class NotFromACell(Untraceable):
    """The value's whole story is known, and no file is part of it."""


class Written(NamedTuple):
    """What a process does to one value of a record. `value` has its `before` and `after`, if they differ."""

    scope: str
    id: str
    slug: str
    change: dict[str, Any] | None
    value: dict[str, Any] | None


@dataclass
class CellTrace:
    """A cell's trace, with what its load does to the catalog."""

    process: LoaderProcess
    row: int
    address: Address
    trace: Trace
    rules: Context
    errors: list[dict]  # those that keep the row from being loaded
    written: list[Written] = field(default_factory=list)
    more_written: int = 0
    # Whether it began at a record, so that the row is known to be the one that gave the value.
    is_of_record: bool = False
    # The other rows that gave the record this value, or a part of it.
    other_rows: list[int] = field(default_factory=list)
    # The undos that have since put this value back.
    undos: list[LoaderProcess] = field(default_factory=list)


def trace_cell(process: LoaderProcess, row: int, address: Address) -> CellTrace:
    """The trace of a cell of a step's result."""
    load = _constructed(process)
    tracer = Tracer(load.results, load.context, row)
    trace = tracer.trace(address)
    if not trace:
        raise Untraceable(_NO_CELL, process)
    found = CellTrace(process, row, address, trace, load.context, tracer.row.errors())
    reaches_catalog = process.changes and not found.errors and trace.end.step == len(load.results.steps) - 1
    if reaches_catalog:
        values = load.values_from(tracer.row.table(load.step), trace.end.column)
        found.written = [_written(process, *value) for value in values[:_MOST_RECORDS]]
        found.more_written = len(values[_MOST_RECORDS:])
    return found


def trace_value(
    scope: str, record_id: str, slug: str, start: int | None = None, source: int | None = None
) -> CellTrace:
    """The trace of a record's value as the process `start` left it, or as it is today or as `source` gives it."""
    undos: list[LoaderProcess] = []
    stated_in = None
    try:
        if start is None:
            stored = StoredCatalog().fetch(scope, pl.Series([record_id]), deleted_too=True)
            for record in as_before(stored).to_dicts():
                start = record["previous"]
                if entry := _entry(record, "before", slug, source):
                    if found := _from_statement(entry, record_id, record, "before"):
                        return found
                    start = stated_in = entry["process"]
        while process := LoaderProcess.objects.filter(pk=start or 0).select_related("feed", "undoes").first():
            written = _written(process, scope, record_id, slug)
            change, value = written.change, written.value
            entry = _entry(change, "after", slug) if change and value and value["after"] else None
            if change and entry and (found := _from_statement(entry, record_id, change, "after")):
                return replace(found, undos=[*undos, process] if process.undoes else undos)
            if value and process.undoes:
                if value["after"] is None:
                    load = str(process.undoes).lower()
                    raise Untraceable(f"{process} takes this value away, since there was none before {load}.", process)
                # What an undo puts back is what stood before the load that it takes back.
                undos.append(process)
                change = _written(process.undoes, scope, record_id, slug).change
            elif value and process.feed_id and not entry:
                return replace(_from_load(process, written, change), undos=undos)
            elif value and not (value["before"] and value["after"]) and not entry:
                deed = "puts this value here" if value["after"] else "takes this value away"
                raise NotFromACell(f"{process} {deed}: {kind_of(process).title(process)}.", process)
            start = change["previous"] if change else None
        if process := LoaderProcess.objects.filter(pk=stated_in or 0).first():
            raise NotFromACell(f"{process} gave this value, and a change to the schema has since moved it.", process)
        raise Untraceable("No load on record gave this value.")
    except Untraceable as error:
        error.undos = undos
        raise


def _entry(record: dict[str, Any], state: str, slug: str, source: int | None = None) -> dict[str, Any] | None:
    """The entry that shows in one state of a record, or a loader's. None where the record keeps no statements."""
    if not record[f"{state}_statements"]:
        return None
    catalog = ranked_catalog(current_schema())
    frame = pl.DataFrame([record], CHANGE_SCHEMA)
    given = candidates(ranked(statements_of(frame, state), catalog), catalog, pl.Series([slug]))
    if source is not None:
        return next(given.filter(loader=source).iter_rows(named=True), None)
    # Priorities may have changed since, so it is the strongest of those that give the value.
    shown = entries_of(statements_of(frame.with_columns(pl.lit(None, pl.String).alias(f"{state}_statements")), state))
    fragment = next(iter(shown.filter(slug=slug)["fragment"]), CLEAR)
    return next(given.filter(fragment=fragment).iter_rows(named=True), None)


def _from_statement(entry: dict[str, Any], record_id: str, record: dict[str, Any], state: str) -> CellTrace | None:
    """The trace of the row that an entry names. None if it names none, and only the record's history can tell."""
    process = LoaderProcess.objects.select_related("feed").get(pk=entry["process"])
    if entry["kind"] == MISSING:
        raise NotFromACell(
            f"The file of {str(process).lower()} lacks this entity, so its loader gives this value (whenMissing).",
            process,
        )
    if entry["kind"] == CORRECTION and not process.feed_id:
        raise NotFromACell(f"{process.started_by_name or 'Someone'} corrected this value by hand.", process)
    if not entry["row"]:
        return None
    line = f'"{entry["slug"]}":{entry["fragment"]}'
    name = json.loads(entry["fragment"]) if entry["slug"] == NAME else None
    said = {"scope": record["scope"], "id": record_id, "type": record[f"{state}_type"], "row": entry["row"]}
    said |= {"action": UPDATE, "after_name": name, "after_data": f"{{{line}}}"}
    return _from_load(process, _written(process, record["scope"], record_id, entry["slug"]), said)


def _from_load(process: LoaderProcess, written: Written, change: dict[str, Any] | None) -> CellTrace:
    """The trace of the cell from which a load took a value. `change` has the row, and what it gave."""
    assert change
    if not change["row"] and change["type"] not in MEMBER_TYPES:
        raise NotFromACell(f"{process} takes this value away, since its file lacks the entity (whenMissing).", process)
    if change["action"] == DELETE:
        row = change["row"]
        why = f"row {process.sheets.label(row)} drops it" if row else "no row of the file puts it there"
        raise Untraceable(f"{process} takes this member out with all its values, since {why}.", process)
    load = _constructed(process)
    rows = [change["row"]]
    tracer = Tracer(load.results, load.context, rows[0])
    if load.may_merge(tracer.row.table(load.step), written.id):
        options = Record.objects.filter(parent=written.id, parent__gt="").values_list("federated_id", flat=True)
        given = load.rows_giving(change, written.slug, [written.id, *options])
        rows = sorted(given, key=lambda row: row != change["row"]) or rows
        if rows[0] != change["row"]:
            tracer = Tracer(load.results, load.context, rows[0])
    column = load.column_for(tracer.row.table(load.step), written.id, change["type"], written.slug)
    address = Address(len(load.results.steps) - 1, column)
    if not (trace := tracer.trace(address)):
        row = process.sheets.label(rows[0])
        raise Untraceable(f"{process} changes this value, but not from a cell of row {row}.", process)
    return CellTrace(
        process, rows[0], address, trace, load.context, [], [written], is_of_record=True, other_rows=rows[1:]
    )


def _constructed(process: LoaderProcess) -> Constructed:
    results = results_of(process)
    if not process.feed_id or not process.steps:
        raise Untraceable(_NO_CELL, process)
    if not results.steps:
        raise Pruned(process, "rows")
    catalog, changes = StoredCatalog(), changes_of(process)
    made = changes.attachment("links") if changes else None
    known = [*([] if made is None else [made.drop("row")]), catalog.links_of(process.config_id or 0)]
    links = Links(pl.concat(known).unique(["scope", "own_id"], keep="first"))
    return Constructed(results, context_from(process.snapshot), catalog, links)


def _written(process: LoaderProcess, scope: str, record_id: str, slug: str) -> Written:
    changes = changes_of(process)
    if not changes and process.counts:
        raise Pruned(process, "changes")
    found = changes.find(scope, record_id) if changes else None
    change = with_values([found])[0] if found else None
    if change and slug == FEDERATED_ID and change["action"] == CREATE:
        change["values"].append({"slug": slug, "before": None, "after": json.dumps(record_id)})
    value = next((value for value in change["values"] if value["slug"] == slug), None) if change else None
    return Written(scope, record_id, slug, change, value)
