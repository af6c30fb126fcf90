import struct
from datetime import date, datetime, time

import pytest

from pipeline.table import Kind
from tests.pipeline.read.workbooks import ods, ods_cell, xls, xlsx

JAR = [["sku", "name"], ["A", "Jar"]]


def test_typed_cells(read):
    cells = [
        (12, "12", Kind.TYPED),
        (0, "0", Kind.TYPED),
        (0.1 + 0.2 + 1e-15, "0.300000000000001", Kind.TYPED),
        (1.1 * 3 - 4e-16 + 1, "4.3", Kind.TYPED),
        (2.5e-7, "0.00000025", Kind.TYPED),
        (4006381333931, "4006381333931", Kind.TYPED),
        (date(2025, 5, 4), "2025-05-04", Kind.TYPED),
        (datetime(2025, 5, 4, 10, 30), "2025-05-04T10:30:00", Kind.TYPED),
        (time(10, 30), "10:30:00", Kind.RAW),
        (False, False, Kind.BOOLEAN),
        (" 12.0\xa0", "12.0", Kind.RAW),
        ("'=kept", "'=kept", Kind.RAW),
    ]
    result = read(xlsx([["sku"], *([cell[0]] for cell in cells)]), limits={"chunk_rows": 5})
    assert [(result.rows[row]["sku"], result.kinds[row]["sku"]) for row in result.rows] == [cell[1:] for cell in cells]


def test_a_table_away_from_the_corner_keeps_its_row_numbers(read):
    rows = [[], [None, "Prices"], [None, "sku", None, "name"], [], [None, "A", 7, "Jar"], [None, "B"]]
    result = read(xlsx(rows))
    assert result.rows == {
        5: {"sku": "A", "Column 3": "7", "name": "Jar"},
        6: {"sku": "B", "Column 3": None, "name": None},
    }
    assert result.codes == [(None, "rows-above-header"), (None, "unnamed-column")]


def test_a_cell_beyond_the_header_is_a_row_error(read):
    assert read(xlsx([*JAR, ["B", "Mug", None, 5]])).codes == [(3, "extra-cells")]


def test_the_first_visible_sheet_with_data_or_the_stated_one(read, refusal):
    def hide(sheets):
        sheets[2].activate()
        sheets[0].hide()

    content = xlsx([["lookup"], ["x"]], [[" "]], JAR, edit=hide)
    assert read(content).used == {"format": "spreadsheet", "headerRow": 1, "sheet": "Sheet3"}
    assert read(content, sheet="sheet1").records == [{"lookup": "x"}]
    assert '"Sheet1", "Sheet2" and "Sheet3"' in refusal(content, sheet="Prices").message


def test_formulas_give_their_saved_value_and_errors_are_not_empty(read):
    def formulas(sheets):
        sheets[0].write_formula("A2", "=1+1", None, 2)
        sheets[0].write_formula("B2", "=1/0", None, "#DIV/0!")

    result = read(xlsx(JAR[:1], edit=formulas))
    assert (result.records, result.codes) == ([{"sku": "2", "name": "#DIV/0!"}], [(2, "error-cell")])


def test_a_formula_without_a_saved_value_is_reported(read):
    content = xlsx(JAR, edit=lambda sheets: sheets[0].write_formula("B2", "=A2", None, ""))
    assert read(content).codes == [(None, "unsaved-formulas")]


def test_xls(read):
    content = xls(
        (0x204, struct.pack("<4HB", 0, 0, 0, 3, 0) + b"sku"),
        (0x203, struct.pack("<3Hd", 1, 0, 0, 12)),
        (0x205, struct.pack("<3H2B", 2, 0, 0, 42, 1)),
        (0x006, struct.pack("<3H3HH6xH2B", 3, 0, 0, 2, 7, 0, 0xFFFF, 2, 0x1C, 7)),
    )
    result = read(content)
    assert result.records == [{"sku": "12"}, {"sku": "#N/A"}, {"sku": "#DIV/0!"}]
    assert result.codes == [(3, "error-cell"), (4, "error-cell")]


def test_a_cover_sheet_is_not_read_in_silence(read):
    assert read(xlsx([["Exported by"], ["us"]], JAR)).codes == [(None, "doubtful-sheet")]


def test_ods(read):
    error = 'table:formula="of:=NA()" office:value-type="string" office:string-value="" calcext:value-type="error"'
    number = 'office:value-type="float" office:value="12"'
    result = read(ods(ods_cell("sku") + ods_cell("price"), ods_cell("12,00", number) + ods_cell("#N/A", error)))
    assert (result.records, result.codes) == ([{"sku": "12", "price": "#N/A"}], [(2, "error-cell")])


@pytest.mark.parametrize("corner", ["Z100", "XFD1048576"])
def test_far_apart_cells_are_refused(refusal, corner):
    content = xlsx(JAR, edit=lambda sheets: sheets[0].write(corner, "x"))
    assert "1,000 cells" in refusal(content, limits={"spreadsheet_cells": 1000}).message


def test_the_unpacked_size_is_limited(refusal):
    assert "2,000 bytes" in refusal(xlsx(JAR), limits={"spreadsheet_unpacked_bytes": 2000}).message


@pytest.mark.parametrize("rows", [[], JAR[:1]])
def test_no_data(refusal, rows):
    assert refusal(xlsx(rows)).kind.code == "no-data"


def test_a_damaged_file(refusal):
    content = xlsx(JAR)
    for damaged in (content[:-30], content[:900] + bytes(900) + content[1800:], b"\xd0\xcf\x11\xe0" + bytes(600)):
        assert refusal(damaged).kind.code == "broken-file"


def test_a_sheet_name_loses_its_nuls(read, refusal):
    content = ods(ods_cell("sku"), ods_cell("A"), name="\0Prices")
    assert read(content).used["sheet"] == "Prices"
    assert 'only "Prices"' in refusal(content, sheet="Stock").message


def test_peek(look):
    seen = look(xlsx([["Title"], [], *JAR, ["B", 2]], []), rows=4)
    assert seen.grid == [(1, ["Title"]), (2, []), (3, ["sku", "name"]), (4, ["A", "Jar"])]
    assert (seen.sheets, seen.used["headerRow"]) == (["Sheet1", "Sheet2"], 3)
