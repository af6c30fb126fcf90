import csv
import io
import zipfile

import polars as pl
import pytest
from python_calamine import CalamineWorkbook

from pipeline.formats.spreadsheet.writer import SHEET_ROWS, TooLarge
from pipeline.formats.writing import write_table


def written(format, columns, numbers=(), header=None):
    frame = pl.DataFrame(columns)
    return b"".join(write_table(format, header or frame.columns, frame.iter_slices(2), numbers))


def csv_rows(content):
    return list(csv.reader(io.StringIO(content.decode("utf-8-sig"), newline="")))


def sheet_rows(content):
    return CalamineWorkbook.from_filelike(io.BytesIO(content)).get_sheet_by_index(0).to_python()


def test_csv_guards_formulas_in_headers_and_text_but_not_numbers():
    columns = {"=a": ["=1+1", "\t@x", "'=1", "'tis", "-5"], "n": ["-5", "-1+1", None, "2.5", "+3"]}
    assert csv_rows(written("csv", columns, ["n"])) == [
        ["'=a", "n"],
        ["'=1+1", "-5"],
        ["'@x", "'-1+1"],
        ["''=1", ""],
        ["'tis", "2.5"],
        ["'-5", "'+3"],
    ]


@pytest.mark.parametrize(("format", "rows"), [("csv", csv_rows), ("xlsx", sheet_rows)])
def test_a_code_with_apostrophes_gets_one_more(format, rows):
    content = written(format, {"a": ["'030236", "''030", "'90", "'030a"]})
    assert rows(content)[1:] == [["''030236"], ["'''030"], ["'90"], ["'030a"]]


def test_csv_quotes_whatever_a_spreadsheet_might_split_on():
    content = written("csv", {"a": ["x;=1", 'say "hi"', "two\nlines"]})
    assert content == '\ufeffa\r\n"x;=1"\r\n"say ""hi"""\r\n"two\nlines"\r\n'.encode()


def test_xlsx_holds_text_as_strings_and_numbers_that_fit_as_numbers():
    markup = "<r></r></is><f>1+1</f><is><r></r>"
    columns = {"text": ["=1+1", "007", markup], "n": ["-1.125", "007", "1234567890123456789"]}
    content = written("xlsx", columns, ["n"])
    assert sheet_rows(content) == [["text", "n"], ["=1+1", -1.125], ["007", "007"], [markup, "1234567890123456789"]]
    assert b"<f>" not in zipfile.ZipFile(io.BytesIO(content)).read("xl/worksheets/sheet1.xml")


def test_a_mask_says_which_cells_are_numbers():
    columns = {"value": ["-5", "-5", "7"], "numeric": [True, False, None]}
    masks = [pl.col("numeric").alias("value")]
    assert sheet_rows(written("xlsx", columns, masks, ["Value"])) == [["Value"], [-5], ["-5"], ["7"]]
    assert csv_rows(written("csv", columns, masks, ["Value"])) == [["Value"], ["-5"], ["'-5"], ["7"]]


@pytest.mark.parametrize(("format", "rows"), [("csv", csv_rows), ("xlsx", sheet_rows)])
def test_a_table_without_rows_has_its_header(format, rows):
    assert rows(b"".join(write_table(format, ["a", "a"], []))) == [["a", "a"]]


@pytest.mark.parametrize("text", ["x" * 32_768, "😀" * 16_384], ids=["letters", "emoji"])
def test_xlsx_refuses_a_cell_that_it_would_cut(text):
    assert sheet_rows(written("xlsx", {"note": [text[1:]]}))[1] == [text[1:]]
    with pytest.raises(TooLarge, match=r'Row 4, "note".*32,767 characters. Choose CSV'):
        written("xlsx", {"note": ["a", "b", text]})


def test_xlsx_refuses_too_many_rows_before_its_first_byte():
    frame = pl.select(a=pl.repeat("x", SHEET_ROWS))
    with pytest.raises(TooLarge, match="1,048,576 rows"):
        next(write_table("xlsx", ["a"], [frame]))
