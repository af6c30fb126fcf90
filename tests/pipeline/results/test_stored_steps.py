import json
from dataclasses import replace

import pytest

from loader_admin.services.processes.stored import results_of
from pipeline.core.files import NewerFormat, read_frame
from pipeline.core.table import Table
from pipeline.results.grid import CellValue, Grid, Heading
from pipeline.results.reader import Results
from pipeline.results.step_file import step_file
from pipeline.results.step_rows import CHANGED, ISSUES, StepRows, find_column, removed_columns
from pipeline.results.writer import ResultWriter
from tests.loading import configure, load
from tests.pipeline.loads import MemoryFiles

FEED = """sku,name,Launch Date,price,region,materials,active
A,Jar,2026-01-01,1,na,,
B,Mug,30.03.2026,ask,Europe,Oak|Steel,true

C,Pot,2026-01-02,$3,Mars,,
D,Cup,2026-01-03,4,,,
"""


def position(results, name):
    return [step.name for step in results.steps].index(name)


@pytest.fixture
def results(products, any_chunk_size):
    configure(onRowError="skip", idPrefix="k:")
    return results_of(load(FEED))


def test_a_step_stores_only_the_columns_that_it_changed():
    writer = ResultWriter(MemoryFiles(), "results")
    table = Table.from_text([2, 3], {"sku": ["A", "B"], "name": ["jar", "Mug"]})
    writer.add_rows(writer.begin("Read"), table)
    writer.name_columns(0, ["sku", "name"])
    before = table.with_columns({name: replace(column, base=name) for name, column in table.columns.items()})
    after = before.with_columns({"name": before["name"].put(before.rows == 2, "Jar")}).renamed({"sku": "id"})
    writer.add_changes(writer.begin("Change"), writer.store_changes(before, after))

    results = Results.open(writer.files, writer.save())
    chunk = results.steps[1].chunks[0]
    assert read_frame(results.files, chunk.file).rows() == [("Jar",), ("Mug",)]
    assert chunk.changed == {"name": 1}
    assert results.table(1, 0).records() == after.records()

    rows = StepRows(results, 1)
    grid = Grid(rows.headings, rows[0:2])
    assert grid.headings == [Heading("id", renamed_from="sku"), Heading("name")]
    assert [cell.old for row in grid.rows for cell in row.cells] == [None, CellValue("text", "jar"), None, None]


def test_every_step_reads_back_the_same_at_any_chunk_size(products, settings):
    configure(onRowError="skip")
    seen = []
    for size in (1, 3, 1000):
        settings.LIMITS = replace(settings.LIMITS, chunk_rows=size)
        results = results_of(load(FEED, dry_run=True))
        steps = range(len(results.steps))
        seen.append([(json.loads(b"".join(step_file(results, at))), StepRows(results, at)[0:9]) for at in steps])
    assert len(seen[0][-1][1]) == 4
    assert seen[0] == seen[1] == seen[2]


def test_a_later_format_is_refused():
    files = MemoryFiles(manifest=json.dumps({"format": 2}).encode())
    with pytest.raises(NewerFormat, match="Upgrade"):
        Results.open(files, "manifest")


@pytest.mark.parametrize(
    ("filters", "numbers"),
    [
        ({}, [2, 3, 5, 6]),
        ({"show": CHANGED}, [2, 3, 5, 6]),  # every id gets its prefix
        ({"show": ISSUES}, [3]),
        ({"show": CHANGED, "column": "price"}, [3, 5]),
        ({"show": CHANGED, "column": "price", "row": 5}, [5]),
        ({"show": CHANGED, "column": "price", "row": 2}, []),
        ({"show": ISSUES, "column": "price"}, [3]),
        ({"show": ISSUES, "column": "name"}, []),
        ({"show": ISSUES, "ids": ["k:A"]}, []),
        ({"row": 4}, []),
        ({"row": 10**30}, []),
        ({"ids": ["k:D"]}, [6]),
    ],
)
def test_filters(results, filters, numbers):
    rows = StepRows(results, position(results, "Construct Entities"), **filters)
    assert len(rows) == len(numbers)
    assert [row.number for row in rows[0:9]] == numbers
    assert [row.number for row in rows[1:3]] == numbers[1:3]


def test_a_page_reads_only_its_own_chunk(products, settings):
    settings.LIMITS = replace(settings.LIMITS, chunk_rows=1)
    results = results_of(load(FEED))
    kept = results.steps[0].chunks[2].file
    results.files = MemoryFiles({kept: results.files.read(kept)})
    assert [row.number for row in StepRows(results, 0)[2:3]] == [5]


def test_cells_say_what_they_are_and_what_they_were(results):
    step = position(results, "Construct Entities")
    (row,) = StepRows(results, step, row=3)[0:1]
    cells = {cell.column: cell for cell in row.cells}
    assert row.skipped
    assert (cells["launch"].old.text, cells["launch"].value.text) == ("30.03.2026", "2026-03-30")
    assert (cells["price"].value.form, cells["price"].state) == ("refused", "error")
    assert cells["materials"].value.members == ("oak", "steel")
    assert cells["active"].value.form == "boolean"
    assert "sku" in removed_columns(results, step)


def test_a_column_and_an_id_are_followed_through_the_steps(results):
    assert find_column(results, 0, "launch") == "Launch Date"
    assert find_column(results, len(results.steps) - 1, "Launch Date") == "launch"
    assert [row.number for row in StepRows(results, 0, ids=["k:C"])[0:9]] == [5]


def test_changed_rows_are_those_with_a_change_in_any_column(results):
    rows = StepRows(results, position(results, "Transform by Types (with warnings)"), show=CHANGED)
    assert [(row.number, [cell.column for cell in row.cells if cell.changed]) for row in rows[0:9]] == [(5, ["region"])]
