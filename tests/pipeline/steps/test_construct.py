from dataclasses import replace

import pytest

from pipeline.core import codes
from pipeline.definitions.schema import CHANNELS, Schema
from tests.pipeline.loads import codes_of, rows_after, rules, run

STEP = "Construct Entities"
FORMS = [{"slug": "hex", "type": "string"}, *({"slug": slug, "type": "number"} for slug in CHANNELS)]
COLORS = Schema.parse({"entityTypes": [{"path": "color", "properties": FORMS}]})


def test_only_what_will_be_stored_is_left_and_in_its_canonical_form():
    feed = "sku;name;price;width;launch;note\n7;Jar;1.299,50;40 cm;30.03.2026;x\n"
    assert rows_after(run(feed, rules(idPrefix="acme-")), STEP) == [
        {
            "federatedId": "acme-7",
            "name": "Jar",
            "typePath": "item:product",
            "price": "1299.5",
            "width": "400 mm",
            "launch": "2026-03-30",
        }
    ]


@pytest.mark.parametrize(("setting", "kind"), [("skip", codes.UNREADABLE_VALUE), ("skipCell", codes.REFUSED_CELL)])
def test_an_unreadable_cell_is_refused(setting, kind):
    results = run("sku,price\nA,ask\nB,2\n", rules(onRowError=setting))
    assert [row["price"] for row in rows_after(results, STEP)] == [None, "2"]
    assert codes_of(results, STEP) == [(2, kind.code)]


def test_an_unreadable_id_is_an_error_even_where_cells_are_skipped():
    results = run("sku,name\n#N/A,Jar\nB,Mug\n", rules(onRowError="skipCell"))
    assert codes_of(results, STEP) == [(2, codes.BAD_ID.code)]


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        ("#0AF,,,", ["00aaff", "0", "170", "255"]),
        (",0,170,255", ["00aaff", "0", "170", "255"]),
        ("00aaff,1,170,255", [None] * 4),
        (",0,170,", [None] * 4),
        (",0,170,256", [None] * 4),
    ],
)
def test_a_colors_two_forms_give_each_other_or_are_refused_together(cells, expected):
    context = replace(rules(loadType=["COLOR"], federatedMappings={"typePath": "color"}), schema=COLORS)
    results = run(f"sku,hex,red,green,blue\nC,{cells}\n", context)
    (row,) = rows_after(results, STEP)
    assert [row[name] for name in ("hex", "red", "green", "blue")] == expected
    assert bool(codes_of(results, STEP)) == (expected[0] is None)
