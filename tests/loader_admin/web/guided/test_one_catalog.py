"""Suppliers' columns go to the properties that the catalog has, whatever they are called."""

import pytest

from loader_admin.models import Adapter, EntityType, Property
from pipeline.suggest.proposals.usual import USUAL
from tests.loader_admin.web.guided.guide import Guide
from tests.loading import BASE_SETUP, apply, issues, load, stored

GERMAN = "Art.-Nr.;Bezeichnung;Preis (EUR);Hersteller;Gewicht (g)\nD1;Krug;4,50;Töpfer;750\nD2;Vase;9,00;Töpfer;900\n"


def guided(client, feed, name="Supplier", **answers):
    guide = Guide(client, feed, f"{name}.csv").open_columns()
    return guide.send(**answers) if answers else guide


def test_the_first_file_makes_the_starter_type_and_later_ones_add_nothing(client):
    guided(client, GERMAN, "Ton").load()
    assert set(Property.objects.filter(entity_type__path="item:product").values_list("slug", flat=True)) == {
        prop.slug for prop in USUAL
    }
    counts = EntityType.objects.count(), Property.objects.count()
    guide = guided(client, "Tuotenumero;Nimi;Hinta €;Merkki;Paino kg\nF1;Kulho;12,90;Savi;1,2\nF2;Muki;5,00;Savi;0,3\n")
    assert (guide.questions, issues(guide.load())) == ([], [])
    assert (EntityType.objects.count(), Property.objects.count()) == counts
    assert [
        (stored()[sku]["price"], stored()[sku]["brand"], stored()[sku]["weight"]["value"]) for sku in ("D1", "F1")
    ] == [
        (4.5, "töpfer", 0.75),
        (12.9, "savi", 1.2),
    ]


@pytest.mark.parametrize(
    ("headers", "targets"),
    [
        ("Prix TTC,Prix HT", ["grossPrice", "price"]),
        ("Listenpreis,Nettopreis", ["retailPrice", "price"]),
        ("EK,VK", ["cost", "price"]),
        ("Literpris,Pris inkl. mva", [":new", "grossPrice"]),
        ("Price (old),Aktionspreis", [":new", ":new"]),
        ("Preis je VE,Rabatt", ["price", ":new"]),
        ("Bruttogewicht (kg),Nettogewicht (kg)", [":new", "weight"]),
        ("Menge,Bestand", [":new", "stock"]),
    ],
)
def test_two_columns_of_a_kind_stay_apart(client, headers, targets):
    guide = guided(client, f"sku,name,{headers}\nA,Jar,4.50,7.25\nB,Mug,5.50,8.25\n")
    assert list(guide.targets.values())[2:] == targets


def test_values_speak_where_a_header_does_not(client):
    rows = zip("ABC", ["4006381333931", "5901234123457", "96385074"], strict=True)
    feed = "".join(f"{sku},Jar {sku},{gtin},https://example.com/{sku}.jpg,in stock\n" for sku, gtin in rows)
    assert list(guided(client, f"sku,name,Kennung,Ansicht,Stock\n{feed}").targets.values())[2:] == [
        "gtin",
        "pictures",
        ":new",
    ]


def test_a_barcode_that_is_the_id_is_stored_too(client):
    guided(client, "EAN,name\n4006381333931,Jar\n5901234123457,Mug\n").load()
    assert stored()["4006381333931"]["gtin"] == "4006381333931"


def test_a_mapping_that_was_confirmed_is_proposed_to_the_next_supplier(client):
    feed = "sku,name,Vorh.\n{0}1,Jar,4\n{0}2,Mug,9\n"
    first = guided(client, feed.format("A"), "First")
    assert first.targets["Vorh."] == ":new"
    first.send(**{"column2-target": "stock"}).load()
    assert guided(client, feed.format("B").replace("Vorh.", "VORH")).targets["VORH"] == "stock"


def test_a_stored_type_gains_a_usual_property_under_its_usual_name(client):
    apply(**BASE_SETUP)
    guided(client, "sku,name,Prix TTC\nA,Jar,4.50\n", file_currency="EUR").load()
    assert (stored()["A"]["typePath"], stored()["A"]["grossPrice"]) == ("item:product", 4.5)
    assert not Property.objects.filter(slug="retailPrice").exists()


def test_a_set_to_which_words_are_mapped_gets_no_options_unasked(client):
    apply(
        **BASE_SETUP, adapters=[{"name": "Old", "typePath": "item:product", "valueMappings": {"color": {"Rot": "red"}}}]
    )
    guide = guided(client, "sku,name,Kleur\nA,Jar,Rood\nB,Mug,Black\n")
    assert "Add 1 new option" in guide.page.text
    assert [issue["code"] for issue in issues(guide.load())] == ["unknown-option"]


class TestCurrencies:
    def test_another_currency_needs_its_rate(self, client):
        guided(client, GERMAN, "Ton").load()
        guide = guided(client, "Indeks;Nazwa;Cena netto PLN\nP1;Dzban;100,00\n")
        assert guide.questions == ["rate-PLN"]
        assert guide.send(**{"rate-PLN": "none"}).questions == ["rate-PLN"]
        guide.send(**{"rate-PLN": "0,235"}).load()
        assert stored()["P1"]["price"] == 23.5

    @pytest.mark.parametrize("price", ["100.00", "kr 100.00"])
    def test_prices_without_a_clear_one_are_asked_about(self, client, price):
        guided(client, GERMAN, "Ton").load()
        guide = guided(client, f"sku,name,Pris\nN1,Mugge,{price}\n")
        assert guide.questions == ["file_currency"]
        guide.send(file_currency="NOK").send(**{"rate-NOK": "0.09"}).load()
        assert stored()["N1"]["price"] == 9

    def test_a_new_price_is_converted_with_the_others(self, client):
        guided(client, GERMAN, "Ton").load()
        guide = guided(client, "sku,name,price,oldprice,Price quantity,currency\nR1,Jar,400,500,10,RUR\n")
        assert guide.questions == ["rate-RUB"]
        assert issues(guide.send(**{"rate-RUB": "0.01"}).load()) == []
        assert [stored()["R1"][slug] for slug in ("price", "oldprice", "priceQuantity")] == [4, 5, 10]

    def test_one_rate_cannot_serve_two_currencies(self, client):
        guided(client, "sku,name,Price EUR,Cost USD\nA,Jar,4,3\n", "First").load()
        guide = guided(client, "sku,name,Price GBP,Cost GBP\nB,Mug,4,3\n", **{"rate-GBP": "1.2"})
        assert "one rate for GBP" in guide.page.context["problems"][0].message

    def test_a_column_of_one_currency_answers_that(self, client):
        guided(client, GERMAN, "Ton").load()
        guide = guided(client, "sku,name,price,currency\nE1,Jar,4,EUR\n")
        assert (guide.questions, guide.load().status) == ([], "COMPLETED")

    def test_the_catalogs_own_is_asked_for_once_a_file_names_one(self, client):
        first = guided(client, "sku,name,price\nU1,Jar,10\n", "First")
        assert first.questions == []
        first.load()
        guide = guided(client, GERMAN)
        assert guide.questions == ["catalog_currency"]
        guide.send(catalog_currency="USD").send(**{"rate-EUR": "1.1"}).load()
        assert (stored()["U1"]["price"], stored()["D1"]["price"]) == (10, 4.95)
        assert set(Property.objects.filter(slug__in=["price", "cost"]).values_list("currency", flat=True)) == {"USD"}

    def test_the_catalogs_is_taken_from_a_cell_with_several(self, client):
        guided(client, GERMAN, "Ton").load()
        guided(client, 'sku,name,price\nA,Jar,"4 EUR,5 USD"\n').load()
        assert stored()["A"]["price"] == 4

    def test_one_of_several_in_a_cell_is_kept(self, client):
        guide = guided(client, 'sku,name,price\nA,Jar,"4 EUR,5 USD"\nB,Mug,"6 EUR,7 USD"\n')
        assert guide.questions == ["currency"]
        guide.send(currency="USD").send().load()
        assert (stored()["A"]["price"], Property.objects.get(slug="price").currency) == (5, "USD")


def test_a_word_among_prices_means_empty(client):
    guided(client, 'sku,name,old_price\nA,Jar,No old price\nB,Mug,"SAR 2,375.00"\nC,Pot,No old price\n').load()
    assert [item.get("oldPrice") for item in stored().values()] == [None, 2375, None]


def test_one_word_or_nothing_is_yes_or_no(client):
    guided(client, "sku,name,Uutuus,Country\nA,Jar,uutuus,Italy\nB,Mug,,Italy\nC,Pot,,\nD,Pan,,\n").load()
    assert [item["uutuus"] for item in stored().values()] == [True, False, False, False]
    assert stored()["A"]["country"] == "italy"


def test_rows_that_differ_only_in_their_category_are_one_product(client):
    feed = ',item_id,name,category\n0,71,Stool,Chairs\n1,71,Stool,"Bars, cafés & more"\n2,85,Bed,Beds\n'
    guide = guided(client, feed)
    assert (guide.plan.id_columns, guide.targets["Column 1"]) == (["item_id"], ":ignore")
    guide.load()
    assert stored()["71"]["category"] == ["chairs", "bars,-cafés-&-more"]


def test_a_unit_that_is_chosen_for_one_size_is_proposed_for_the_others(client):
    guide = guided(client, "sku,name,width,height,weight\nA,Jar,40,30,2\n", **{"column2-unit": "mm"})
    assert [column.unit for column in guide.plan.columns[2:]] == ["mm", "mm", ""]


@pytest.mark.parametrize(
    ("header", "cell", "sides"),
    [
        ("Size", "40 x 30 x 20 cm", {"length": 40, "width": 30, "height": 20}),
        ("Maße BxHxT (mm)", "400×300×200", {"width": 40, "height": 30, "depth": 20}),
        ("dimensions (cm)", "30.5/20/12", {"length": 30.5, "width": 20, "height": 12}),
        ("Box size", "4x3x2 cm", {"lengthOfBoxSize": 4, "widthOfBoxSize": 3, "heightOfBoxSize": 2}),
        ("Габариты, ВхШхГ", "40х30х20 см", {"height": 40, "width": 30, "depth": 20}),
    ],
)
def test_three_sizes_in_a_cell_are_split(client, header, cell, sides):
    guided(client, f"sku;name;{header}\nA;Box;{cell}\nB;Tin;\n").load()
    assert {slug: value["value"] for slug, value in stored()["A"].items() if isinstance(value, dict)} == sides
    assert [rule["op"] for rule in Adapter.objects.get().definition["transformRules"]] == ["split"] * 3


def test_a_comma_inside_an_address_does_not_part_it(client):
    address = "https://example.com/w_100,h_100/a.jpg"
    guided(client, f"sku;name;Image\nA;Jar;{address}\nB;Mug;{address},{address}?b, c.jpg,\n").load()
    assert [item["pictures"] for item in stored().values()] == [[address], [address, f"{address}?b", "c.jpg"]]


def test_pictures_in_several_columns_make_one_list(client):
    feed = "sku,name,Bild 1,Bild 2,Bild 3\nA,Jar,a.jpg,,c.jpg\nB,Mug,d.jpg,e.jpg,\n"
    guided(client, feed).load()
    assert [item["pictures"] for item in stored().values()] == [["a.jpg", "c.jpg"], ["d.jpg", "e.jpg"]]
    assert load(feed, "Supplier").counts["unchanged"] == 2
