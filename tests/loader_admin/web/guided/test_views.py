import pytest
from pytest_django.asserts import assertContains

from loader_admin.models import Adapter, EntityType, Feed, LoaderConfig, OptionSet
from tests.loader_admin.pages import Page, fields
from tests.loader_admin.web.guided.guide import Guide
from tests.loading import issues, load, stored, workbook

LAMPS = """Artikelnummer;Bezeichnung;Preis;Höhe;Material;Lieferbar;Ab;Notiz
00420;Stehlampe LED;1.299,00;37 INCH;Eiche, Stahl;ja;30.03.2026;
00421;Tischlampe;59,90;40 INCH;Stahl;nein;01.04.2026;
00422;Wandlampe;k.A.;12 INCH;Eiche;ja;01.04.2026;
00423;Deckenlampe;120,00;8 INCH;Stahl, Glas;ja;02.04.2026;
"""
SHIRTS = [("TEE", "Plain Tee"), ("POLO", "Club Polo")]


def test_the_proposals_load_a_german_price_list(client):
    guide = Guide(client, LAMPS).open_columns()
    assert issues(guide.load(), "error") == []
    assert stored()["00420"] == {
        "name": "Stehlampe LED",
        "typePath": "item:product",
        "parent": None,
        "price": 1299,
        "height": {"value": 94, "unit": "cm"},
        "material": ["eiche", "stahl"],
        "lieferbar": True,
        "ab": "2026-03-30",
    }
    assert "price" not in stored()["00422"]
    assert Adapter.objects.get(name="Lumen").definition["ignoredColumns"] == ["Notiz"]


@pytest.mark.parametrize("editor", ["/loaders/{config}/", "/adapters/{adapter}/"])
def test_what_it_writes_is_edited_like_any_other(client, editor):
    rows = "".join(f"{style}-{size},{name},{size}\n" for style, name in SHIRTS for size in "SML")
    Guide(client, f"sku,name,size\n{rows}").open_columns().load()
    address = editor.format(config=LoaderConfig.objects.get().pk, adapter=Adapter.objects.get().pk)
    assertContains(client.post(address, fields(client, address), follow=True), "Nothing has changed.")


def test_leaving_halfway_makes_nothing_and_keeps_the_file(client):
    types = EntityType.objects.count()
    Guide(client, LAMPS).open_columns().send(type_label="Lamp")
    assert (EntityType.objects.count(), OptionSet.objects.count(), LoaderConfig.objects.count()) == (types, 0, 0)
    assertContains(client.get("/"), "Lumen.csv")
    assert Feed.objects.get().file.read().decode() == LAMPS


def test_a_bare_measurement_and_a_doubtful_date_are_asked_about(client):
    guide = Guide(client, "sku,name,weight,launch\nA1,Jar,1.5,04/05/2026\nA2,Mug,2,06/07/2026\n").open_columns()
    assert set(Page(guide.send(save="").page, status=400).errors) == {"column2-unit", "date_order"}
    assert not LoaderConfig.objects.exists()
    guide.send(**{"column2-unit": "lb", "date_order": "MDY"}).load()
    assert (stored()["A1"]["weight"], stored()["A1"]["launch"]) == ({"value": 0.68, "unit": "kg"}, "2026-04-05")


def test_the_question_of_the_decimal_mark_shows_the_files_own_number(client):
    page = Guide(client, "sku;name;Gewicht (kg)\nA;Jar;1.250\n").open_columns().page
    assertContains(page, "Point: 1.250 is 1 and 250 thousandths")
    assertContains(page, "Comma: 1.250 is 1250")


def test_an_unreadable_file_says_why_beside_the_setting(client):
    content = "sku,name\nA1,Кувшин для воды\n".encode("cp1251")
    page = Guide(client, content, encoding="utf-8").first_page
    assertContains(page, "This file cannot be read as it is.")
    assert Page(page).fields["encoding"] == "utf-8"
    Guide(client, content, encoding="cp1251").open_columns().load()
    assert stored()["A1"]["name"] == "Кувшин для воды"


def test_a_title_above_a_sheet_s_header_is_passed_over(client):
    sheet = workbook([["Spring prices"], [], ["Item no", "Name", "Price"], ["007", "Jar", 4.5], ["008", "Mug", 6]])
    Guide(client, sheet, "Kiln.xlsx").open_columns().load()
    assert {sku: item["price"] for sku, item in stored().items()} == {"007": 4.5, "008": 6}


@pytest.mark.parametrize(
    ("header", "row", "variants"),
    [
        ("sku,style,name,size", "{style}{number},{style},{name},{size}", "shared"),
        ("sku,name,size", "{style}-{size},{name},{size}", "stem"),
    ],
)
def test_variants_are_found(client, header, row, variants):
    rows = [
        row.format(style=style, name=name, size=size, number=number)
        for style, name in SHIRTS
        for number, size in enumerate("SML")
    ]
    guide = Guide(client, "\n".join([header, *rows])).open_columns()
    assert guide.plan.variants == variants
    guide.load()
    assert {sku: item["name"] for sku, item in stored().items() if not item["parent"]} == dict(SHIRTS)
    assert len(stored()) == 8


def test_variants_that_name_a_parent_row(client):
    feed = "SKU,Name,Parent,Price\ntee,Plain Tee,,\nt1,Tee red,tee,9\nt2,Tee blue,tee,10\ncap,Cap,,5\n"
    Guide(client, feed).open_columns().load()
    assert {sku: item["parent"] for sku, item in stored().items()} == {
        "cap": None,
        "t1": "tee",
        "t2": "tee",
        "tee": None,
    }


def test_several_columns_make_an_id_where_one_repeats(client):
    guide = Guide(client, "article,name,size,price\nA,Tee,S,1\nA,Tee,M,2\nB,Cap,S,3\nB,Cap,M,4\n").open_columns()
    assert guide.plan.id_columns == ["article", "size"]
    guide.load()
    assert stored()["B|M"]["price"] == 4


def test_a_second_supplier_gets_the_same_type_and_a_prefix_for_ids_that_collide(client):
    Guide(client, LAMPS).open_columns().load()
    other = Guide(client, LAMPS.replace("lampe", "leuchte").replace("Preis", "PREIS"), "Nord.csv").open_columns()
    assert (other.plan.type_path, other.column("PREIS").target, other.plan.id_prefix) == (
        "item:product",
        "price",
        "nord-",
    )
    other.load()
    assert [stored()[sku]["name"] for sku in ("00421", "nord-00421")] == ["Tischlampe", "Tischleuchte"]


@pytest.mark.parametrize(("filename", "changed"), [("Lumen prices.csv", "00421"), ("Nord prices.csv", "nord-00421")])
def test_a_file_of_prices_updates_its_supplier_s_items(client, filename, changed):
    Guide(client, LAMPS).open_columns().load()
    Guide(client, LAMPS, "Nord.csv").open_columns().load()
    assert Guide(client, "SKU,Offer\n00421,49.5\n", filename).open_columns().load().counts["updated"] == 1
    assert (stored()[changed]["offer"], stored()[changed]["name"]) == (49.5, "Tischlampe")


def test_a_date_order_that_the_first_file_proves_holds_for_the_next(client):
    guide = Guide(client, "sku,name,launch\nA1,Jar,02/13/2027\n").open_columns()
    assert Page(guide.page).fields["date_order"] == "MDY"
    guide.load()
    load("sku,name,launch\nA1,Jar,04/05/2027\n", "Lumen")
    assert stored()["A1"]["launch"] == "2027-04-05"


@pytest.mark.parametrize(
    ("feed", "id_column"),
    [("Part,Name\nP0X,Bolt\nP1X,Nut\n", "Part"), ("Code,Description\nK1,Rake\nK2,Hoe\nK3,Axe\n,Total\n", "Code")],
)
def test_a_code_is_a_likelier_id_than_a_word(client, feed, id_column):
    assert Guide(client, feed).open_columns().plan.id_columns == [id_column]


def test_a_postcode_is_text_before_any_has_a_zero(client):
    assert Guide(client, "sku,name,Code postal\nA,Jar,75001\n").open_columns().column("Code postal").type == "string"


def test_proposals_that_follow_from_a_change_are_shown_before_they_are_saved(client):
    Guide(client, LAMPS).open_columns().load()
    other = Guide(client, LAMPS.replace("004", "9"), "Nord.csv").open_columns()
    other.send(type_path="", type_label="Light", save="")
    assert (other.page.status_code, other.column("Ab").target) == (200, ":new")
    assert LoaderConfig.objects.count() == 1


def test_headers_that_look_like_code_stay_text(client):
    guide = Guide(client, "sku,name,{a} + <b>,=1+1\nA1,Jar,x1,y1\nA2,Mug,x2,y2\n").open_columns()
    assert "<b>" not in guide.page.text
    guide.load()
    assert {"x1", "y1"} <= set(stored()["A1"].values())
    assert load("sku,name,{a} + <b>,=1+1\nA1,Jar,x1,y1\n", "Lumen").counts["unchanged"] == 1


@pytest.mark.parametrize(
    ("header", "cells", "proposed"),
    [
        ("Sugar g/l", ["4", "5.5"], ("number", "", "")),
        ("kcal/100 ml", ["45", "52"], ("number", "", "")),
        ("Salt per kg", ["4", "5"], ("number", "", "")),
        ("Fat (g) per 100 ml", ["4", "5"], ("measurement", "g", "")),
        ("Volume/l", ["0.75", "1.5"], ("measurement", "l", "")),
        ("Returned", ["0"] * 99 + ["454"], ("number", "", "")),
        ("Length", ["2 m", "150 mm", "450"], ("measurement", "", "")),
        ("Length", ["2 m", "3 m", "4"], ("measurement", "m", "")),
        ("Price", ["€4", "5 EUR", "£6"], ("number", "", "EUR")),
        ("Price (DKK)", ["4", "5"], ("number", "", "DKK")),
        ("Price", ["$4", "$5"], ("number", "", "")),
        ("Price", ["4", "#N/A", "#N/A"], ("number", "", "")),
    ],
)
def test_a_column_is_proposed_only_as_what_it_shows(client, header, cells, proposed):
    rows = "".join(f"A{number},Jar {number},{cell}\n" for number, cell in enumerate(cells))
    guide = Guide(client, f"sku,name,{header}\n{rows}").open_columns()
    column = guide.column(header)
    assert ((column.type, column.unit, column.currency), guide.plan.empty_values) == (proposed, [])


def test_a_proposed_currency_guards_the_next_file(client):
    Guide(client, "sku,name,price\nA1,Jar,4 EUR\n").open_columns().load()
    assert "currency is EUR" in issues(load("sku,name,price\nA1,Jar,30 DKK\n", "Lumen"))[-1]["message"]
    assert stored()["A1"]["price"] == 4


def test_a_file_with_texts_but_no_known_name_gets_a_prefix_for_ids_that_collide(client):
    Guide(client, LAMPS).open_columns().load()
    other = Guide(client, "SKU,Holz,Preis\n00420,Teak,4\n00421,Teak,5\n00422,Teak,6\n00423,Teak,7\n", "Nord.csv")
    assert (other.open_columns().plan.header_for("name"), other.plan.id_prefix) == (None, "nord-")
