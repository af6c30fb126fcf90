import pytest

from loader_admin.models import Adapter, Lookup, OptionSet
from loader_admin.services.rules.schema import current_schema
from loader_admin.services.rules.setup import dump_setup
from pipeline.definitions.base import Invalid
from tests.loader_admin.pages import fields
from tests.loading import apply, command, configure, load, stored

MARGIN = {"op": "lookup", "field": "price", "table": "margins", "from": "brand", "operation": "multiply"}


@pytest.fixture(autouse=True)
def signed_in(products, client, admin):
    client.force_login(admin)


def create(client, pasted):
    return client.post("/lookups/new/", fields(client, "/lookups/new/") | {"name": "margins", "pasted": pasted})


@pytest.mark.parametrize(
    "pasted",
    [
        "Kiln\t1.4\nForge\t2",
        "Brand\tMargin\r\n\r\nKiln\t1,40\r\nForge\t2\t\r\n",
        "Kiln;1,4\nForge;2\nKILN;1,4",
        "Kiln,1.4\nForge,2",
    ],
)
def test_rows_are_pasted_as_spreadsheets_copy_them(client, pasted):
    create(client, pasted)
    assert Lookup.objects.get().definition == {"name": "margins", "rows": {"Kiln": 1.4, "Forge": 2}}


@pytest.mark.parametrize(
    ("pasted", "words"),
    [
        ("Kiln\t1,250", "two ways"),
        ("Kiln\t1\nkiln\t2", "second value"),
        ("Kiln,1,4", "just two cells"),
        ("Kiln", "just two cells"),
    ],
)
def test_a_doubtful_paste_is_refused_and_stays_in_its_box(client, pasted, words):
    page = create(client, pasted)
    assert (words in page.text, pasted in page.text, Lookup.objects.count()) == (True, True, 0)


@pytest.mark.parametrize("count", [0, 600])
def test_saving_an_untouched_lookup_changes_nothing(client, count):
    rows = {"007": "1.10", 'a "b"': "x\ty", "n": 1.25, "t": True} | {f"k{number}": number for number in range(count)}
    apply(lookups=[{"name": "codes", "rows": rows, "default": "2.50"}])
    address = f"/lookups/{Lookup.objects.get().pk}/"
    assert client.post(address, fields(client, address)).status_code == 302
    assert Lookup.objects.get().versions.count() == 1
    assert dump_setup()["lookups"] == [{"name": "codes", "rows": rows, "default": "2.50"}]


def test_a_lookup_that_is_read_keeps_its_name_and_a_rule_needs_its_lookup(client):
    with pytest.raises(Invalid, match='no lookup "margins"'):
        configure(conditionalColumns=[{"toProperty": "price", "default": "lookup('margins', {brand})"}])
    create(client, "Kiln\t2")
    apply(adapters=[{"name": "Kiln", "typePath": "item:product", "transformRules": [MARGIN]}])
    address = f"/lookups/{Lookup.objects.get().pk}/"
    assert "while it is read by the adapter" in client.post(address, fields(client, address) | {"name": "other"}).text
    assert "cannot be deleted" in client.post(f"{address}delete/", follow=True).text


def test_missing_keys_of_the_adapter_and_of_the_loader_are_settled_in_the_inbox(client):
    apply(lookups=[{"name": "margins", "rows": {"Kiln": 2}}, {"name": "zones", "rows": {"DE": "EU"}}])
    apply(adapters=[{"name": "Kiln", "typePath": "item:product", "transformRules": [MARGIN]}])
    configure(adapter="Kiln", conditionalColumns=[{"toProperty": "segment", "default": "lookup('zones', {origin})"}])
    feed = "sku,name,brand,origin,price\nA,Jar,Kiln,US,10\nB,Tee,Loom,DE,10\nC,Cap,LOOM,DE,20\n"
    assert load(feed).status == "FAILED"
    address = f"/adapters/{Adapter.objects.get().pk}/inbox/"
    loom, us = client.get(address).context["inbox"].items
    assert [(item.lookup, item.text.lower(), item.rows) for item in (loom, us)] == [
        ("margins", "loom", 2),
        ("zones", "us", 1),
    ]
    client.post(address, {"map": "selected", "selected": [loom.id, us.id], f"to-{loom.id}": "1,5", f"to-{us.id}": "NA"})
    load(feed)
    assert [(one["price"], one["segment"]) for one in stored().values()] == [(20, "NA"), (15, "EU"), (30, "EU")]


def test_a_tree_is_pasted_and_a_suppliers_categories_are_mapped_onto_it_at_once(client):
    category = {"slug": "category", "type": "single_select", "optionSet": "category"}
    apply(optionSets=[{"slug": "category"}], entityTypes=[{"path": "item:product", "properties": [category]}])
    options = OptionSet.objects.get(slug="category")
    client.post(
        f"/option-sets/{options.pk}/", {"options": "Garden > Tools\nKitchen > Tools\nKitchen > Tools > Whisks\nGarden"}
    )
    client.post(f"/option-sets/{options.pk}/", {"options": "Whisks > Small\nGarden > 3D Printers\nsize > 40"})
    schema = current_schema()
    titles = [option.title for option in schema.options(schema.properties("item:product")["category"])]
    assert titles[5:] == ["Kitchen > Tools > Whisks > Small", "Garden > 3D Printers", "size > 40"]
    assert [option.parent for option in options.options.all()[5:]] == ["kitchen->-tools->-whisks", "garden", ""]
    assert titles[:5] == ["Garden", "Garden > Tools", "Kitchen", "Kitchen > Tools", "Kitchen > Tools > Whisks"]
    with pytest.raises(Invalid, match="below itself"):
        apply(optionSets=[{"slug": "category", "options": [{"key": "garden", "parent": "garden->-tools"}]}])

    apply(adapters=[{"name": "Kiln", "typePath": "item:product"}])
    configure(adapter="Kiln")
    feed = "sku,name,category\nA,a,Outdoor/Garden/Tools\nB,b,Baking > Whisks\nC,c,Tools\n"
    load(feed)
    address = f"/adapters/{Adapter.objects.get().pk}/inbox/"
    suggested = client.get(address).context["suggested"]
    client.post(address, {"map": "suggested", "suggested": [item.id for item in suggested]})
    load(feed)
    assert [one.get("category") for one in stored().values()] == ["garden->-tools", "kitchen->-tools->-whisks", None]


def test_a_stored_first_row_is_no_header(client):
    apply(lookups=[{"name": "codes", "rows": {"first": "none"} | {f"k{number}": number for number in range(600)}}])
    address = f"/lookups/{Lookup.objects.get().pk}/"
    client.post(address, fields(client, address))
    assert len(Lookup.objects.get().stored["rows"]) == 601


def test_an_option_keeps_its_own_row_when_another_is_merged_into_it():
    apply(lookups=[{"name": "margins", "rows": {"Red": 5, "Navy Blue": 2}}])
    configure(conditionalColumns=[{"toProperty": "price", "default": "lookup('margins', {color})"}])
    command("merge-options", "color", "red", "navy")
    load("sku,name,color\nA,Jar,navy\n")
    assert stored()["A"]["price"] == 2
