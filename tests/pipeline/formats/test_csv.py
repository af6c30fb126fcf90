import pytest

from pipeline.core.limits import Limits
from pipeline.formats.csv.records import Records

JAR = [{"sku": "A", "name": "Jar"}]


@pytest.mark.parametrize(
    "text",
    [
        "sku,name\nA,Jar",
        "sku;name\r\nA;Jar\r\n;;\r\n\r\n",
        "sku\tname\rA\tJar\r",
        "sku|name\nA|Jar\n\x1a",
        "sep=;\nsku;name\nA;Jar\n",
        '\ufeff"sep=;"\r\nsku;name\nA;Jar\n',
        '\ufeff"sku", name \nA\xa0,  "Jar" \n',
        "sku,name,,\nA,Jar,,\n",
        "sku,name\nA,Jar, ,\n",
        ",sku,,name\n,A,,Jar\n",
    ],
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(read, text):
    result = read(text)
    assert (result.records, result.issues) == (JAR, [])


def test_what_nobody_can_see_goes(read):
    result = read("\n\nsku,na\0me\n \n\u3000,\n" + "A,Jar\n" * 9 + "\u200bA,J\0ar\n\0\0")
    assert (result.records, result.issues) == (JAR * 10, [])


def test_nothing_is_retyped(read):
    assert read("sku,name,price\n00420,NA,31.10\n").records == [{"sku": "00420", "name": "NA", "price": "31.10"}]


def test_text_is_composed_and_white_space_in_headers_becomes_one_space(read):
    assert read('sku,"Cre\u0300me\r\n  type"\nA,cre\u0300me\n').records == [{"sku": "A", "Crème type": "crème"}]


def test_rows_have_the_numbers_a_spreadsheet_shows(read):
    assert list(read('sep=,\nsku,name\n\nA,"two\nlines"\nB,Mug\n').rows) == [3, 4]


@pytest.mark.parametrize(
    ("text", "delimiter"),
    [
        ("a;b;c\nA;Mug, blue, tall, thin;3,50\n", ";"),
        ("a,b\nA,x|y|z\nB,x|y|z\n", ","),
        ("sku;tags\nA;x,name,price,sku\nB;y\n", ";"),
        ("Prices, spring\na\tb\n1,5\t2,5\n3\t4\n", "\t"),
    ],
)
def test_the_delimiter_gives_a_consistent_table(read, text, delimiter):
    assert read(text).used["delimiter"] == delimiter


@pytest.mark.parametrize("blank", ["\n", ",\r\n", "\r"])
def test_a_long_run_of_blank_rows_is_counted(read, blank):
    text = f"{blank * 50_000}sku,name\nA,Jar\n{blank * 100_000},Mug\n"
    assert list(read(text, limits={"chunk_bytes": 30_001}).rows) == [50_002, 150_003]


def test_a_single_column_keeps_its_commas(read):
    assert read("name\nMug, blue\nJar\n").records == [{"name": "Mug, blue"}, {"name": "Jar"}]


def test_a_stated_delimiter_wins(read):
    assert read("a,b:c\n1,2:3\n", delimiter=":").records == [{"a,b": "1,2", "c": "3"}]


@pytest.mark.parametrize("known", [("SKU", "Name"), ()])
def test_titles_are_passed_over_with_a_warning(read, known):
    result = read("Price list;\n\nSpring\nsku;name\nA;Jar\n", known=known)
    assert (result.rows, result.used["headerRow"]) == ({5: JAR[0]}, 4)
    assert "rows 1 and 3 were passed over" in result.issues[0]["message"]


def test_a_later_row_must_name_more_columns_and_be_among_the_first_twenty(read):
    assert read("sku,x\nname,y\n").used["headerRow"] == 1
    assert read("a,b\n" * 19 + "sku,name\nA,Jar\n").used["headerRow"] == 20
    assert read("a,b\n" * 20 + "sku,name\nA,Jar\n").used["headerRow"] == 1


def test_a_stated_header_row(read, refusal):
    result = read("sku,name\n" * 30 + "a;b\n1;2\n", header_row=31)
    assert (result.rows, result.issues) == ({32: {"a": "1", "b": "2"}}, [])
    assert "headerRow" in refusal("sku,name\nA,Jar\n", header_row=9).message


def test_repeated_and_missing_headers(read):
    result = read("size,size,,size (2)\n1,2,,4\n1,2,3,4\n", limits={"chunk_rows": 1})
    assert result.columns == ["size", "size (3)", "Column 3", "size (2)"]
    assert result.codes == [(None, "repeated-header"), (None, "unnamed-column")]


def test_ragged_rows(read):
    result = read("sku,name,\nA,Soft, warm,20\nB\n,,x\n")
    assert result.rows == {2: {"sku": "A", "name": "Soft"}, 3: {"sku": "B", "name": None}, 4: dict.fromkeys(JAR[0])}
    assert result.codes == [(2, "extra-cells"), (3, "short-row"), (4, "extra-cells")]
    assert result.issues[0]["value"] == "warm, 20"


def test_quotes_are_relaxed(read):
    result = read('sku,name\nA,3/4" pipe\nB,"ends \\"\n"C" ,"Big" chair\nD,"say ""hi"""\nE,a "b" c\n')
    assert [row["name"] for row in result.records] == ['3/4" pipe', "ends \\", "Big chair", 'say "hi"', 'a "b" c']
    assert result.codes == [(4, "text-after-quote")]
    assert result.issues[0]["value"] == '"Big" chair'


def test_a_quote_closed_by_a_later_row_fails(refusal):
    stop = refusal('sku,name\nA,"Mug\nB,"Pot"\n')
    assert (stop.row, "taken in later rows" in stop.message) == (2, True)


@pytest.mark.parametrize(
    ("text", "row"),
    [('sku,name\nA,Jar\nB,"Mug\nC,Pot\n', 3), ('sku,name\nA,"', 2), ('"sku,name\nA,Jar\n', 1), ('sku,"name\nA,B\n', 1)],
)
def test_an_unclosed_quote_names_its_row(refusal, text, row):
    stop = refusal(text)
    assert (stop.kind.code, stop.row) == ("unclosed-quote", row)


def test_an_unclosed_quote_in_a_long_file_is_still_named(refusal):
    stop = refusal('sku,name\nA,"Jar\n' + "B,Mug\n" * 300_000)
    assert stop.row == 2
    assert "never closes" in stop.message


def test_the_apostrophe_that_guards_a_formula_is_taken_off(read):
    result = read("'=a,b,c,d\n'-5,'@x,'tis,''+1\n", encoding="utf-8")
    assert result.records == [{"=a": "-5", "b": "@x", "c": "'tis", "d": "'+1"}]


@pytest.mark.parametrize("text", ["", "\ufeff", " \n,,\n", "sku,name\n", "sep=;\n", "sku,name\n,\n"])
def test_no_data(refusal, text):
    assert refusal(text).kind.code == "no-data"


@pytest.mark.parametrize(
    ("limit", "most", "named"),
    [("rows", 2, "1 rows"), ("columns", 2, "1 columns"), ("cell_bytes", 6, "5 bytes"), ("csv_bytes", 24, "23 bytes")],
)
def test_limits_are_exact(read, refusal, limit, most, named):
    text = "sku,name\nA,Kübel\nB,Mug\n"
    assert len(read(text, limits={limit: most}).rows) == 2
    assert named in refusal(text, limits={limit: most - 1}).message


def test_peek_shows_titles_and_stops_before_a_fault(look):
    seen = look('Title\n\nsku;name\nA;Jar\nB;"Mug\n')
    assert seen.grid == [(1, ["Title"]), (2, []), (3, ["sku", "name"]), (4, ["A", "Jar"])]
    assert seen.used == {"format": "csv", "encoding": "utf-8", "delimiter": ";", "headerRow": 3}


def test_plain_records_do_take_the_fast_reader():
    records = Records(iter(['1,"a,""b"\r\n\n2,c,,\n3,4" nail\n']), ",", Limits())
    records.fill()
    assert records.plain(["x", "y"], 2).rows() == [("1", 'a,"b'), (None, None), ("2", "c")]
    assert records.text == '3,4" nail\n'
