import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipeline.core.table import Kind
from pipeline.formats.spreadsheet.number_formats import shown_number
from pipeline.formats.spreadsheet.sheet_worker.notes import is_telling

ACCOUNTING = r'_-* #,##0.00\ "€"_-;\-* #,##0.00\ "€"_-;_-* "-"??\ "€"_-;_-@_-'
NUMBERS = [
    ("420", "00000", "00420"),
    ("-420", "00000", "-00420"),
    ("123456", "000", "123456"),
    ("1.2", "00.000", "01.200"),
    ("420", '"00"0', "00420"),
    ("0.125", "0%", "12.5%"),
    ("0.07", "0.00%", "7%"),
    ("-1.1", "0%;[Red]-0%", "-110%"),
    ("12.5", '0.0"%"', "12.5%"),
    ("12.5", r"0\ \%", "12.5%"),
    ("750", '0 "g"', "750 g"),
    ("2.345", 'General" cm"', "2.345 cm"),
    ("750", '"ca. "0" g"', "750 g"),
    ("5", '"kg "0.0', "5 kg"),
    ("1.5", r"# ?/?\"", '1.5 "'),
    ("1500", '[>=1000]0.0," kg";0" g"', "1.5 kg"),
    ("500", '[>=1000]0.0," kg";0" g"', "500 g"),
    ("9.555", "0.00 [$USD]", "9.555 USD"),
    ("9.5", "[$€-407]#,##0.00", "9.5 €"),
    ("9.5", "[$$-409]0", "9.5 $"),
    ("9.5", r"\€0.00", "9.5 €"),
    ("9", '"EUR"0', "9 EUR"),
    ("9.5", '0.00" €/kg"', "9.5 €"),
    ("9", '0",- €"', "9 €"),
    ("99", r"#,##0\ [$Ft-40E]", "99 HUF"),
    ("9.5", ACCOUNTING, "9.5 €"),
    ("-9.5", ACCOUNTING, "-9.5 €"),
    ("0", ACCOUNTING, "0 €"),
    ("-3", '"$"0_);("$"0)', "-3 $"),
    ("0", '0 "g";-0 "g";"none"', "0 g"),
    ("1500000", '"$"0.0,,"M"', "1500000 $"),
    ("1500", '"$"0.0,"k"', "1500 $"),
    ("4006380000", "0.00E+00", "4.00638E+09"),
    ("4.00638E+12", "00000000000000", "4.00638E+12"),
    ("4.00638E+12", '"SKU-"0', "4.00638E+12"),
]
CODES = [
    ("1456", "000-000", "001-456"),
    ("1234567", "000-000", "1234-567"),
    ("420", '"SKU-"0000', "SKU-0420"),
    ("420", '"Art. "00000', "Art. 00420"),
    ("420", '"TOP"0000', "TOP0420"),
    ("8", '"M"0', "M8"),
    ("42", '0"-A"', "42-A"),
    ("1234", r"000\ 00", "012 34"),
    ("84713000", r"0000\-00\-00", "8471-30-00"),
    ("5551234", r"[<=9999999]###\-####;\(###\)\ ###\-####", "555-1234"),
    ("2125551234", r"[<=9999999]###\-####;\(###\)\ ###\-####", "(212) 555-1234"),
]
PLAIN = [
    *("General", "@", "0", "0.00", "#,##0.00", "[$-409]0.00", "#,##0_);[Red](#,##0)", ""),
    r'_(* #,##0.00_);_(* \(#,##0.00\);_(* "-"??_);_(@_)',
]
DECORATED = [
    *('0 "pcs"', '0 "PCS"', '0"x"', '0 "in stock"', '0 "g/m²"', '"Qty: "0', '"L "0', '0.0,,"M"', '0,"k"', "0,"),
    *(r"#\ ##0", "#'##0.00", "# ?/8", "0.00E+00", '"Yes";;"No"', ";;;"),
]


@pytest.mark.parametrize(("value", "code", "shown"), NUMBERS)
def test_what_a_format_adds_to_a_number(value, code, shown):
    assert is_telling(code)
    assert shown_number(value, code) == (shown, Kind.TYPED)


@pytest.mark.parametrize(("value", "code", "shown"), CODES)
def test_a_masked_code_is_the_text_that_it_shows(value, code, shown):
    assert is_telling(code)
    assert shown_number(value, code) == (shown, Kind.RAW)


@pytest.mark.parametrize("code", PLAIN + DECORATED)
def test_decoration_leaves_the_bare_number(code):
    for value in ("1234567", "-2.125", "0"):
        assert shown_number(value, code) == (value, Kind.TYPED)


@pytest.mark.parametrize("code", [*PLAIN, r"dd\.mm\.yyyy", '[$-F800]dddd", "mmmm dd', "[h]:mm"])
def test_plain_formats_and_dates_are_not_looked_for(code):
    assert not is_telling(code)


@given(
    st.sampled_from(["420", "-0.125", "0", "1.23456789012345E+18"]),
    st.lists(st.sampled_from([*'0#?.,%@;/"\\_*- €g[]', "E+0", "General", "[>5]", "[$USD]"]), max_size=12).map("".join),
)
def test_any_format_gives_a_text(value, code):
    assert shown_number(value, code)[0]
