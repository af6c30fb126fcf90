import struct
from datetime import date, datetime, time

import pytest

from pipeline.core.limits import Limits
from pipeline.core.sheet_errors import UNCALCULATED
from pipeline.core.table import Kind, Mark
from pipeline.definitions.source import Source
from pipeline.formats.files import peek, read_file
from pipeline.formats.header import KnownNames
from tests.pipeline.formats.workbooks import ods, ods_cell, respelled, xls, xlsx

JAR = [["sku", "name"], ["A", "Jar"]]
WITH_ID = KnownNames(["sku", "name", "price"], ids=["sku"])
SHEET = "worksheets/sheet1"


@pytest.fixture(params=[{}, {"chunk_bytes": 100}], ids=["whole", "in slices"])
def read(read, request):
    """With such small chunks, every xlsx counts as a large one, of which each row is a slice."""
    return lambda *given, limits=None, **options: read(*given, limits=request.param | (limits or {}), **options)


def test_typed_cells(read):
    cells = [
        (12, "12", Kind.TYPED),
        (0, "0", Kind.TYPED),
        (0.1 + 0.2 + 1e-15, "0.300000000000001", Kind.TYPED),
        (1.1 * 3 - 4e-16 + 1, "4.3", Kind.TYPED),
        (2.5e-7, "0.00000025", Kind.TYPED),
        (4006381333931, "4006381333931", Kind.TYPED),
        (4000000000000, "4000000000000", Kind.TYPED),
        (4006380000000, "4.00638E+12", Kind.TYPED),
        (999999999999999, "999999999999999", Kind.TYPED),
        (1234567890123450000, "1.23456789012345E+18", Kind.TYPED),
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
    assert (result.records, result.codes) == ([{"sku": "2", "name": "#DIV/0!"}], [])


@pytest.mark.parametrize(
    ("cell", "awaiting_calculation", "saved_normally"),
    [
        ("><f>A2</f><v>0</v>", UNCALCULATED, "0"),
        (' t="n"><f t="shared" si="0"/><v>0.0</v>', UNCALCULATED, "0"),
        ("><f>A2</f><v>0.5</v>", "0.5", "0.5"),
        ("><f>A2</f>", UNCALCULATED, UNCALCULATED),
        (">\n <f>A2</f>\n <v />\n", UNCALCULATED, UNCALCULATED),
        ("><f>A2</f><v></v>", UNCALCULATED, UNCALCULATED),
        (' t="str"><f>A2</f>', UNCALCULATED, UNCALCULATED),
        (' t="str"><f>""</f><v></v>', None, None),
        (' t="str"><f>"0"</f><v>0</v>', "0", "0"),
        (' t="b"><f>1=2</f><v>0</v>', False, False),
        (' t="e"><f>A2#</f><v>#SPILL!</v>', "#SPILL!", "#SPILL!"),
        ("><v>0</v>", "0", "0"),
    ],
)
def test_a_formula_that_was_never_calculated(read, cell, awaiting_calculation, saved_normally):
    content = respelled(xlsx(JAR), SHEET, ('(<c r="B2").*?(</c>)', rf"\1{cell}\2"))
    assert read(content).rows[2]["name"] == awaiting_calculation
    content = respelled(content, "xl/workbook.xml", (' fullCalcOnLoad="1"', ""))
    assert read(content).rows[2]["name"] == saved_normally


def test_uncalculated_formulas_fill_their_range_and_rows_of_their_own(read):
    def formulas(sheets):
        sheets[0].write_array_formula("B2:B3", "{=A2:A3}")
        sheets[0].write_formula("A5", "=A2", None, "")

    assert read(xlsx([*JAR, ["B"]], edit=formulas)).rows == {
        2: {"sku": "A", "name": UNCALCULATED},
        3: {"sku": "B", "name": UNCALCULATED},
        5: {"sku": UNCALCULATED, "name": None},
    }


def test_a_far_formula_counts_towards_the_limit(refusal):
    content = xlsx(JAR, edit=lambda sheets: sheets[0].write_formula("XFD1048576", "=A2", None, ""))
    assert refusal(content).kind.code == "file-over-limit"


def test_formats_apply_to_numbers_alone(read):
    cells = [
        ((420, "00000"), "00420"),
        ((0.125, 9), "12.5%"),
        ((4006380000, 11), "4.00638E+09"),
        ((9.5, 7), "9.5"),
        ((9.5, 44), "9.5"),
        ((9.5, "#,##0.00 [$€-407]"), "9.5 €"),
        (("ask", "0%"), "ask"),
        ((True, "0%"), True),
        ((date(2026, 3, 30), 'dd"."mm"."yyyy'), "2026-03-30"),
    ]
    result = read(xlsx([[None, "sku"], *([None, cell] for cell, _ in cells)]))
    assert [record["sku"] for record in result.records] == [shown for _, shown in cells]


@pytest.mark.parametrize(
    "spelling",
    [
        [],
        [(r' r="\w+"', "")],
        [(r'<c (r="\w+") (s="\d+")', r"<c \2 \1")],
        [(r'<c (r="\w+") (s="\d+")', r'<c \1 t="n" \2')],
        [(r' (r|s|hidden)="(\w+)"', r" \1='\2'")],
        [(r"<(/?)(?=\w)", r"<\1x:"), ("xmlns=", "xmlns:x=")],
        [("><(?=c |row |v>|f>|/c>)", ">\n  <"), ('hidden="1"', 'hidden="true"')],
    ],
    ids=["usual", "no positions", "style first", "type first", "single quotes", "prefixes", "indented"],
)
def test_every_spelling_of_a_sheet(read, spelling):
    rows = [["sku", "price"], [(7, "000"), (0.5, "0%")], [8, "=A3"]]
    content = xlsx(rows, edit=lambda sheets: sheets[0].set_row(2, options={"hidden": True}))
    result = read(respelled(content, SHEET, *spelling))
    assert result.records == [{"sku": "007", "price": "50%"}, {"sku": "8", "price": UNCALCULATED}]
    assert "Row 3 is hidden" in result.issues[0]["message"]


def test_positions_are_counted_through_a_long_sheet(read):
    rows = [["sku", "name", "price"], *([number, "x" * 999, 1] for number in range(2500)), [1, "Jar", (0.5, "0%")]]
    content = respelled(xlsx(rows, constant_memory=True), SHEET, (r' r="[A-C]?2\d{3}"', ""))
    assert [record["price"] for record in read(content).records] == ["1"] * 2500 + ["50%"]


def test_formats_of_a_column_a_row_and_the_whole_workbook(read):
    def formats(sheets):
        sheets[0].set_column("B:B", None, sheets[0].workbook_add_format({"num_format": "0%"}))
        sheets[0].set_row(2, None, sheets[0].workbook_add_format({"num_format": '0 "g"'}))

    content = xlsx([["sku", "price"], [1, 0.5], [2, 3]], edit=formats)
    assert read(content).records == [{"sku": "1", "price": "50%"}, {"sku": "2 g", "price": "3 g"}]
    content = respelled(xlsx([["sku"], [0.5]]), "styles", ('(<cellXfs.*?numFmtId=)"0"', r'\1"9"'))
    assert read(content).records == [{"sku": "50%"}]


@pytest.mark.parametrize("from_1904", [False, True])
def test_the_days_of_a_1904_workbook(save, from_1904):
    content = xlsx([["sku", "launch"], [44649, date(2026, 3, 30)]], date_1904=from_1904)
    ((table, _),) = read_file(save(content), "feed.xlsx", Source(), WITH_ID, Limits()).chunks()
    assert table.records() == [{"sku": "44649", "launch": "2026-03-30"}]
    assert table["sku"].has_mark(Mark.DAYS_FROM_1904).to_list() == [from_1904]


def merging(*ranges):
    return lambda sheets: [sheets[0].merge_range(cells, value) for cells, value in ranges]


def test_a_merged_cell_fills_the_data_rows_that_it_spans(read, look):
    rows = [["sku", "name", "price", "note"], ["A"], [], ["B"], ["C"], ["D"]]
    content = xlsx(rows, edit=merging(("B2:B4", "Jar"), ("C4:D5", 1.5)))
    result = read(content, limits={"chunk_rows": 1})
    assert result.rows == {
        2: {"sku": "A", "name": "Jar", "price": None, "note": None},
        4: {"sku": "B", "name": "Jar", "price": "1.5", "note": None},
        5: {"sku": "C", "name": None, "price": "1.5", "note": None},
        6: {"sku": "D", "name": None, "price": None, "note": None},
    }
    assert result.kinds[5]["price"] == Kind.TYPED
    assert look(content).grid[3] == (4, ["B", "Jar", "1.5"])


def test_a_merged_header_stays_out_of_the_data(read):
    assert read(xlsx([["sku"], ["A"]], edit=merging(("B1:B2", "name")))).records == [{"sku": "A", "name": None}]


def test_one_warning_lists_the_hidden_rows_with_data(read):
    def hide(sheets):
        for row in (0, 2, 3, 4, 9):
            sheets[0].set_row(row, options={"hidden": True})

    result = read(xlsx([*JAR, ["B"], [], ["C"]], edit=hide), limits={"chunk_rows": 1})
    assert (list(result.rows), result.codes) == ([2, 3, 5], [(None, "hidden-rows")])
    assert "Rows 3 and 5 are hidden" in result.issues[0]["message"]


def test_several_sheets_with_the_id_column(read, refusal, save):
    content = xlsx([["Welcome"]], JAR, [["Garden tools"], ["name", "SKU"], ["Hoe", "B"]])
    stop = refusal(content, known=WITH_ID)
    assert stop.kind.code == "several-sheets"
    assert '"Sheet2" and "Sheet3"' in stop.message
    assert read(content, known=WITH_ID, sheet="Sheet3").records == [{"name": "Hoe", "SKU": "B"}]
    assert read(xlsx(JAR, JAR)).used["sheet"] == "Sheet1"
    assert peek(save(content), "feed.xlsx", Source(), WITH_ID, Limits()).used["sheet"] == "Sheet2"


@pytest.mark.parametrize(
    "other",
    [
        [["Delivery", "5 days"], ["Payment", "30 days"]],
        [["name", "price"], ["Freight", 12]],
        [["Column", "Meaning"], ["sku", "Our number"], ["name", "As on the label"]],
        JAR[:1],
        [],
    ],
    ids=["notes", "no id", "legend", "template", "empty"],
)
def test_the_one_sheet_with_the_id_column_is_read_wherever_it_stands(read, other):
    for sheets in ((JAR, other), (other, JAR)):
        result = read(xlsx(*sheets), known=WITH_ID)
        assert (result.records, result.codes) == ([{"sku": "A", "name": "Jar"}], [])


def test_a_hidden_sheet_is_no_rival(read):
    assert read(xlsx(JAR, JAR, edit=lambda sheets: sheets[1].hide()), known=WITH_ID).used["sheet"] == "Sheet1"


def test_xls(read):
    content = xls(
        (0x204, struct.pack("<4HB", 0, 0, 0, 3, 0) + b"sku"),
        (0x203, struct.pack("<3Hd", 1, 0, 0, 12)),
        (0x205, struct.pack("<3H2B", 2, 0, 0, 42, 1)),
        (0x006, struct.pack("<3H3HH6xH2B", 3, 0, 0, 2, 7, 0, 0xFFFF, 2, 0x1C, 7)),
    )
    result = read(content)
    assert result.records == [{"sku": "12"}, {"sku": "#N/A"}, {"sku": "#DIV/0!"}]


def test_xls_formats_merges_and_hidden_rows(read):
    def style(format_id):
        return 0x0E0, struct.pack("<HH16x", 0, format_id)

    def number(row, place, style, value):
        return 0x203, struct.pack("<3Hd", row, place, style, value)

    content = xls(
        (0x208, struct.pack("<6HI", 2, 0, 2, 255, 0, 0, 0x20)),
        (0x204, struct.pack("<4HB", 0, 0, 0, 3, 0) + b"sku"),
        (0x204, struct.pack("<4HB", 0, 1, 0, 5, 0) + b"price"),
        number(1, 0, 1, 420),
        number(1, 1, 2, 0.125),
        number(2, 0, 3, 7),
        (0x0E5, struct.pack("<5H", 1, 1, 2, 1, 1)),
        book_records=[(0x41E, struct.pack("<HHB", 164, 5, 0) + b"00000"), *map(style, (0, 164, 9, 7))],
    )
    result = read(content)
    assert result.records == [{"sku": "00420", "price": "12.5%"}, {"sku": "7", "price": "12.5%"}]
    assert result.codes == [(None, "hidden-rows")]


def ods_number(value, attributes="", value_type="float"):
    return ods_cell("shown", f'office:value-type="{value_type}" office:value="{value}" {attributes}')


def test_ods_formats_of_cells_and_columns(read):
    def style(name, parts):
        return (
            f'<number:number-style style:name="N{name}">{parts}</number:number-style>'
            f'<style:style style:name="{name}" style:family="table-cell" style:data-style-name="N{name}"/>'
        )

    dash = '<number:embedded-text number:position="3">-</number:embedded-text>'
    styles = [
        style("code", f'<number:number number:min-integer-digits="6">{dash}</number:number>'),
        style("grams", "<number:number/><number:text> g</number:text>"),
        style("mixed", '<number:number/><style:map style:condition="value()&gt;9" style:apply-style-name="Ngrams"/>'),
        '<style:style style:name="bold" style:family="table-cell" style:parent-style-name="grams"/>',
    ]
    content = ods(
        ods_cell("sku") + ods_cell("price") + ods_cell("name"),
        ods_number(1456) + ods_number(5, 'table:style-name="bold" table:number-columns-repeated="2"'),
        ods_number(7, 'table:style-name="Default"') + ods_number(0.125, value_type="percentage"),
        ods_number(10, 'table:style-name="mixed"') + ods_number(9.5, 'office:currency="USD"', "currency"),
        styles="".join(styles),
        columns='<table:table-column table:default-cell-style-name="code"/>',
    )
    assert [list(record.values()) for record in read(content).records] == [
        ["001-456", "5 g", "5 g"],
        ["7", "12.5%", None],
        ["10 g", "9.5 USD", None],
    ]


def test_ods_merges_hidden_rows_and_formulas(read):
    content = ods(
        ods_cell("sku") + ods_cell("price"),
        ('table:number-rows-repeated="2"', "<table:table-cell/>"),
        ods_cell("A") + ods_number(4, 'table:number-rows-spanned="2"'),
        ('table:visibility="filter"', ods_cell("B") + "<table:covered-table-cell/>"),
        ods_cell("C") + '<table:table-cell table:formula="of:=1+1"/>',
        ods_cell("D") + ods_cell("", 'table:formula="of:=T(1)"'),
    )
    result = read(content)
    assert {row: record["price"] for row, record in result.rows.items()} == {4: "4", 5: "4", 6: UNCALCULATED, 7: None}
    assert "Row 5 is hidden" in result.issues[0]["message"]


def test_a_cover_sheet_is_not_read_in_silence(read):
    assert read(xlsx([["Exported by"], ["us"]], [["code"], ["A"]])).codes == [(None, "doubtful-sheet")]


def test_the_sheet_that_names_the_known_columns_is_read(read):
    assert read(xlsx([["Exported by"], ["us"]], JAR)).records == read(xlsx(JAR)).records


def test_ods(read):
    error = 'table:formula="of:=NA()" office:value-type="string" office:string-value="" calcext:value-type="error"'
    number = 'office:value-type="float" office:value="12"'
    result = read(ods(ods_cell("sku") + ods_cell("price"), ods_cell("12,00", number) + ods_cell("#N/A", error)))
    assert (result.records, result.codes) == ([{"sku": "12", "price": "#N/A"}], [])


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
