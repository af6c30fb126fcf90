"""The trace of a step's cell, or of a record's value."""

import json
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from loader_admin.infra.errors import Refused
from loader_admin.models import LoaderProcess, Record
from loader_admin.services.catalog.records import StoredCatalog
from loader_admin.services.processes.stored import changes_of, context_from, results_of
from pipeline.catalog.change_set import CREATE, DELETE
from pipeline.catalog.review import with_values
from pipeline.context.context import Context
from pipeline.definitions.schema import FEDERATED_ID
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


def trace_value(scope: str, record_id: str, slug: str, start: int | None = None) -> CellTrace:
    """The trace of a record's value as the process `start` left it, or as it is today."""
    if start is None:
        record = Record.objects.filter(scope=scope, federated_id=record_id).first()
        start = record.last_process_id if record else None
    undos: list[LoaderProcess] = []
    try:
        while process := LoaderProcess.objects.filter(pk=start or 0).select_related("feed", "undoes").first():
            written = _written(process, scope, record_id, slug)
            if written.value and process.undoes:
                if written.value["after"] is None:
                    load = str(process.undoes).lower()
                    raise Untraceable(f"{process} takes this value away, since there was none before {load}.", process)
                # What an undo puts back is what stood before the load that it takes back.
                undos.append(process)
                written = _written(process.undoes, scope, record_id, slug)
            elif written.value:
                return replace(_from_load(process, written), undos=undos)
            start = written.change["previous"] if written.change else None
        raise Untraceable("No load on record gave this value.")
    except Untraceable as error:
        error.undos = undos
        raise


def _from_load(process: LoaderProcess, written: Written) -> CellTrace:
    """The trace of the cell from which a load took a value."""
    change = written.change
    assert change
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
    return Constructed(results, context_from(process.snapshot), StoredCatalog())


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
