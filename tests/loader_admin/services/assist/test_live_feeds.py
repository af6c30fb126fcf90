import csv
import io
import json
import random
from dataclasses import replace

import pytest
from python_calamine import CalamineWorkbook

from loader_admin.infra.errors import Refused
from loader_admin.infra.storage import delete_folder
from loader_admin.services.assist.live_feeds import export_feed, live_feed
from loader_admin.services.processes.stored import results_of
from tests.feeds import DIVIDE, GERMAN, keep, supplier
from tests.loading import load

pytestmark = pytest.mark.usefixtures("products")

CELLS = {
    "Titel": ["oak JAR", " <b>mug</b> ", "USB HUB", "", "=1+1"],
    "Farbe": ["Midnight", "red", "Puce", ""],
    "Preis": ["1.234", "2,500", "7", "lots", ""],
    "Start": ["04/05/2026", "01/02/2026", "2026-03-30", "soon", ""],
    "width": ["1.250 cm", "15 in", "40", ""],
    "stock": ["0", "2", "4", ""],
    "active": ["yes", "no", "perhaps", ""],
    "materials": ["Oak|steel", "Oak, oiled", "gold|nylon", ""],
}
EVIDENCE = {"Preis": ["<i>3,5</i>", "3.5"], "Start": [" 30/03/2026", "03/30/2026"], "width": ["1,5 cm", "1.5 cm"]}


def random_feed(chance, height):
    """Only one row, if any, shows a column's decimal mark or date order."""
    rows = [{"sku": f"S{n}"} | {name: chance.choice(cells) for name, cells in CELLS.items()} for n in range(height)]
    for name in chance.sample(list(EVIDENCE), chance.randint(1, 3)):
        chance.choice(rows)[name] = chance.choice(EVIDENCE[name])
    return "\n".join(";".join(row) for row in [rows[0], *map(dict.values, rows)])


def exported(feed, format, options="labels"):
    return b"".join(export_feed(feed, format, options))


def csv_rows(feed, options="labels"):
    return list(csv.DictReader(io.StringIO(exported(feed, "csv", options).decode("utf-8-sig"))))


@pytest.mark.parametrize("seed", range(8))
def test_a_page_equals_the_same_rows_of_a_load_and_the_file_never_changes(seed, settings):
    chance, height = random.Random(seed), 12
    settings.LIMITS = replace(settings.LIMITS, chunk_rows=chance.choice([4, 5, 50]))
    adapter = supplier(dateFormat="Y-m-d", transformRules=[DIVIDE], defaults={"origin": "PLM"})
    content = random_feed(chance, height)
    process = load(content)
    results = results_of(process)
    last = [step.name for step in results.steps].index("Case Normalization")
    expected = [record for table in results.tables(last) for record in table.records()]
    found = [results.issues(chunk.issues) for step in results.steps[: last + 1] for chunk in step.chunks]
    issues = {issue for frame in found for issue in frame.rows()}

    for feed in (process.feed, keep(content, adapter)):
        for _ in range(4):
            offset, length = chance.randrange(height), chance.randint(1, 6)
            page = live_feed(feed, "keys").page(offset, length)
            assert page.normalized.records() == expected[offset : offset + length]
            assert set(page.issues.drop_nulls("row").rows()) == {one for one in issues if one[0] in page.raw.rows}
        assert len(csv_rows(feed)) == height
        with feed.file.open("rb") as file:
            assert file.read() == content.encode()


def test_the_only_evidence_may_lie_outside_the_page(any_chunk_size):
    feed = keep("sku;Preis;Start\nA;1.234;04/05/2026\nB;3,5;30/03/2026\n", supplier())
    assert live_feed(feed).page(0, 1).normalized.records() == [{"sku": "A", "price": "1234", "launch": "4 May 2026"}]


def test_a_guessed_header_gives_way_to_one_that_a_rule_names():
    feed = keep("Acme,Price list\nNr,Benennung\nA,jar\n", supplier())
    assert live_feed(feed).rows.headers == ["Acme", "Price list"]
    supplier(columnMappings={"Benennung": "name"})
    feed.refresh_from_db()
    assert live_feed(feed).page(0, 5).normalized.records() == [{"Nr": "A", "name": "Jar"}]


def test_the_file_is_read_again_when_a_loads_results_are_gone():
    supplier()
    process = load(GERMAN)
    delete_folder(process.results.rpartition("/")[0])
    assert live_feed(process.feed).rows.height == 2


@pytest.mark.parametrize(
    ("options", "color", "materials"),
    [("labels", "Navy Blue", "Oak|Steel"), ("keys", "navy", "oak|steel"), ("codes", "C04", "oak|steel")],
)
def test_options_are_exported_as_asked(options, color, materials):
    feed = keep("sku;Farbe;materials;Start\nA;Midnight;oak, STEEL;30.03.2026\n", supplier())
    row = {"sku": "A", "color": color, "materials": materials, "launch": "30 Mar 2026", "_issues": ""}
    assert csv_rows(feed, options) == [row]


def test_spreadsheets_get_numbers_as_numbers_and_no_formulas():
    feed = keep("sku;Titel;Preis;@note\n007;=1+1;-3,5;-4\n", supplier())
    assert csv_rows(feed) == [{"sku": "007", "name": "'=1+1", "price": "-3.5", "'@note": "'-4", "_issues": ""}]
    sheet = CalamineWorkbook.from_filelike(io.BytesIO(exported(feed, "xlsx"))).get_sheet_by_index(0)
    assert sheet.to_python()[1] == ["007", "=1+1", -3.5, "-4", ""]


def test_json_lines_are_typed(any_chunk_size):
    feed = keep('sku;Preis;active;materials;_issues\n007;3,5;yes;oak;"a""\u2028b"\nB;lots;;;\n', supplier())
    first, second = map(json.loads, exported(feed, "jsonl").decode().splitlines())
    assert first == {"sku": "007", "price": 3.5, "active": True, "materials": ["Oak"], "_issues": 'a"\u2028b'}
    assert (second["price"], second["active"]) == ("lots", None)
    assert second["__issues"].startswith('Warning in Preis: "lots"')


def test_an_exported_row_says_what_is_wrong_with_it(any_chunk_size):
    feed = keep(
        "sku,Preis,stock,Farbe\nA,4,2,red\nB,4,0,red\nC,4,1,Puce\nD,4,1,red,extra\n", supplier(transformRules=[DIVIDE])
    )
    good, divided, refused, too_long = csv_rows(feed)
    assert (good["price"], good["_issues"]) == ("2", "")
    assert (divided["price"], divided["_issues"]) == ("", "Error in Preis: Rule 1 (math) would divide by zero.")
    assert refused["color"] == "" and '"Puce" is not an option' in refused["_issues"]
    assert too_long["_issues"].startswith("Error")


@pytest.mark.parametrize("format", ["csv", "xlsx", "jsonl"])
def test_what_stops_a_load_stops_an_export_before_its_first_byte(format):
    with pytest.raises(Refused, match="are each read as price"):
        next(export_feed(keep("sku,Preis,price\nA,1,2\n", supplier()), format, "labels"))


def test_a_feed_without_an_adapter_is_exported_raw():
    assert csv_rows(keep("sku,color\nA,puce\n")) == [{"sku": "A", "color": "puce", "_issues": ""}]
