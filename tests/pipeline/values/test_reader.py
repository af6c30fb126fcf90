import json

import polars as pl
import pytest

from pipeline.core.issues import Report
from pipeline.core.table import Column, Kind, Mark
from pipeline.definitions.source import Source
from pipeline.values.reader import ValueReader
from tests.pipeline.values.support import SCHEMA, column_of, fault, prop, read, reader_with, texts

BOOLEAN, SINGLE, MULTI = prop("boolean"), prop("single_select"), prop("multi_select")


@pytest.mark.parametrize(
    ("words", "meaning"),
    [
        ("true t yes y 1 on active enabled ja oui si sí sì sim wahr vrai", True),
        ("false f no n 0 off inactive disabled nein nee nej non não falsch faux", False),
    ],
)
def test_boolean_words_in_any_case(words, meaning):
    cells = words.split() + words.upper().split()
    assert read(cells, BOOLEAN).column.values() == [meaning] * len(cells)


def test_another_word_is_not_false():
    assert "maybe" in fault(["maybe"], BOOLEAN)


def test_a_suppliers_words_win_but_only_once():
    reader = ValueReader(Source(), SCHEMA, truthy=["Lagernd", "false"], falsy=["1"])
    once = reader.read("a", column_of(["LAGERND", "false", "1"]), BOOLEAN, Report()).column
    assert once.values() == reader.read("a", once, BOOLEAN, Report()).column.values() == [True, True, False]


def test_a_select_takes_a_key_then_a_label_then_a_key_in_any_case():
    assert texts(["steel", "STEEL", "stahl", "OILED"], SINGLE) == ["steel", "iron", "steel", "oiled"]


def test_an_unknown_or_archived_option_is_refused():
    parsed = read(["Pine", None, "Teak", "oak"], SINGLE)
    assert parsed.column.kind.to_list() == [Kind.REFUSED, Kind.RAW, Kind.REFUSED, Kind.CANONICAL]
    assert parsed.unknown.rows() == [(0, "Pine"), (2, "Teak")]


def test_a_multi_select_loses_only_unknown_members():
    parsed = read(["Oak, oiled", "Oak, Stahl, oak", "Oak, oiled|Pine| Teak", "Pine;Fir", "oak\r\nsteel"], MULTI)
    assert parsed.column.values() == [["oiled"], ["oak", "steel"], ["oiled"], None, ["oak", "steel"]]
    assert parsed.column.kind[3] == Kind.REFUSED
    assert parsed.unknown.rows() == [(2, "Pine"), (2, "Teak"), (3, "Pine"), (3, "Fir")]


@pytest.mark.parametrize("type", ["list", "size_range"])
def test_lists_split_on_the_first_separator_that_they_hold(type):
    cells = ["S, M,,L,", "a;b|c,d", "a,b;c\nd", "a,b\nc", "one", "|"]
    expected = [["S", "M", "L"], ["a;b", "c,d"], ["a,b", "c\nd"], ["a,b", "c"], ["one"], None]
    assert read(cells, prop(type)).column.values() == expected
    assert read(["a,b"], prop(type), kind=Kind.LIST).column.values() == [["a,b"]]


def test_split_and_to_keys_keep_what_they_do_not_know():
    reader = reader_with(emptyValues=["n/a"])
    column = column_of(["Oak, oiled", "Stahl, Pine", "N/A"])
    assert reader.split(column, MULTI).values() == [["Oak, oiled"], ["Stahl", "Pine"], None]
    assert reader.to_keys(column, MULTI).values() == [["oiled"], ["steel", "Pine"], None]
    single = reader.to_keys(column, SINGLE)
    assert (single.values(), single.kind[1]) == (["oiled", "Stahl, Pine", None], Kind.RAW)


def test_text_stays_as_typed():
    assert texts(["TRUE", "00420", "unknown"], prop("string"), emptyValues=["unknown"]) == ["TRUE", "00420", "unknown"]
    assert texts(["a"], prop("text"), kind=Kind.LIST) == ["a"]
    assert "is a list" in fault(["a\x00b"], prop("text"), kind=Kind.LIST)


def test_a_url_is_http_or_https():
    assert texts(["HTTPS://example.com/a b?c", None], prop("url")) == ["HTTPS://example.com/a b?c", None]
    assert read(["example.com", "javascript:alert(1)", "ftp://a", "http://"], prop("url")).faults.null_count() == 0


SCALARS = [
    prop("number"),
    prop("date"),
    BOOLEAN,
    SINGLE,
    prop("measurement", unit="g"),
    prop("reference", target="item"),
]


@pytest.mark.parametrize("scalar", SCALARS, ids=lambda each: each.type)
def test_several_values_are_a_fault_where_one_belongs(scalar):
    assert fault(["1\x000"], scalar, kind=Kind.LIST).startswith('"1, 0" is a list')


@pytest.mark.parametrize("typed", [*SCALARS, MULTI, prop("list")], ids=lambda each: each.type)
def test_placeholders_are_empty_and_other_cells_pass_through(typed):
    kinds = pl.Series([int(Kind.RAW), int(Kind.RAW), int(Kind.REFUSED), int(Kind.ABSENT)], dtype=pl.UInt8)
    column = Column.of(pl.Series(["UNKNOWN", None, None, None]), kinds).marked(kinds >= 0, Mark.FALLBACK)
    reader = reader_with(emptyValues=["unknown"])
    parsed = reader.read("a", column, typed, Report())
    assert (parsed.column.text.count(), parsed.faults.count(), parsed.unknown.height) == (0, 0, 0)
    assert parsed.column.kind.equals(kinds) and parsed.column.has_mark(Mark.FALLBACK).all()
    assert len(reader.read("a", column_of([]), typed, Report()).faults) == 0


def test_evidence_survives_json_and_gives_the_choices():
    first, second = reader_with(), reader_with()
    first.survey("price", column_of(["7,5 €"], header="Preis"), prop("number"))
    first.survey("stock", column_of(["7"], header="Stock"), prop("number"))
    second.survey("launch", column_of(["05/23/2026"], header=None), prop("date"))
    second.notation.load(json.loads(json.dumps(first.notation.dump())))
    assert second.notation.choices() == {"Preis": {"decimalSeparator": ","}, "launch": {"dateOrder": "MDY"}}


def test_codes_that_a_spreadsheet_damaged():
    cells = ["4.00638E+12", "4,00638E+12", "4E+12", "4.00638E12", "12E3", "2.5E-3", None]
    assert read(cells, prop("string")).faults.is_not_null().to_list() == [True] * 4 + [False] * 3
