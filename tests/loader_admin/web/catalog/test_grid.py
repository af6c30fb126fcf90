import json

import pytest
from django.core.management import CommandError, call_command

from loader_admin.models import RecordBlock, RecordWords, SavedView
from loader_admin.services.catalog import words
from loader_admin.services.processes import actions
from loader_admin.services.rules.exports import definition_of
from tests.loader_admin.pages import fields
from tests.loader_admin.transfers import save_export, work
from tests.loading import apply, command, configure, finish, load

FLAT = """sku,name,price,width,launch,active,color,materials,ean,description,category,photos
A,Bar stools,120,40 cm,2026-03-01,yes,Red,Oak|Steel,4006381333931,"Crème brûlée\nglaze",Garden > Tools,https://img.example.com/a.jpg|https://img.example.com/b.jpg
B,anvil,9.5,1 m,2026-01-15,no,Navy Blue,Steel,,Heavy,Garden,
C,Cup,1000,,,,,,96385075,,Kitchen,
"""
FAMILY = "family,sku,name,variant,brand,price\nT,T1,Tee,Small,Loom,5\nT,T2,Tee,Large,Loom,150\n"


@pytest.fixture(autouse=True)
def catalog(products, client, admin):
    options = [{"key": "garden", "label": "Garden"}, {"key": "kitchen", "label": "Kitchen"}]
    options.append({"key": "t", "label": "Tools", "parent": "garden"})
    properties = [
        {"slug": "category", "label": "Category", "type": "single_select", "optionSet": "category"},
        {"slug": "photos", "label": "Photos", "type": "list", "picture": True},
        {"slug": "brand", "type": "string", "level": "family", "recommended": True},
        {"slug": "price", "type": "number", "required": True},
        {"slug": "ean", "type": "string", "recommended": True},
    ]
    apply(
        optionSets=[{"slug": "category", "options": options}],
        entityTypes=[{"path": "item:product", "properties": properties}],
    )
    ids = {"itemFamilyFederatedId": "family", "itemOptionFederatedId": "sku", "optionName": "variant"}
    configure("families", federatedMappings=ids | {"federatedId": None})
    assert load(FLAT).counts["created"] == load(FAMILY, "families").counts["created"] == 3
    client.force_login(admin)


def found(client, **query):
    """The page, the API and the count agree."""
    page = client.get("/catalog/", query)
    ids = [row["id"] for row in page.context["table"]["rows"]]
    listed = client.get("/api/v1/entities/", query).json()
    assert ([each["federatedId"] for each in listed["results"]], listed["count"]) == (ids, len(ids))
    return " ".join(ids)


def test_filters_combine_and_options_have_their_familys_values(client):
    for where, expected in [
        ("price > 100", "A C T2"),
        ("price<=9,5", "B T1"),
        ("price between 9.5 and 120", "A B"),
        ("price = 5|1000", "C T1"),
        ("width >= 0.5 m", "B"),
        ("launch < 1 Feb 2026", "B"),
        ("active = no", "B"),
        ("color = red|Navy Blue", "A B"),
        ("color != red", "B C T1 T2"),
        ("materials = oak", "A"),
        ("category = Garden", "A B"),
        ("category = Garden > Tools", "A"),
        ("ean empty", "B T1 T2"),
        ("ean filled", "A C"),
        ("description contains BRÛLÉE", "A"),
        ("description contains n", ""),
        ("photos contains ,", ""),
        ("photos contains B.JPG", "A"),
        ("name = ANVIL", "B"),
        ("name contains tee l", "T2"),
        ("brand = loom", "T T1 T2"),
        (["brand = loom", "price > 100"], "T2"),
        ("@completeness < 50%", "B"),
    ]:
        assert found(client, where=where) == expected, where
    assert found(client, where="price > 100", search="tee") == "T2"
    assert found(client, where="price > 100", loader="case") == "A C"
    assert found(client, where="price > 100", parent="T") == "T2"


def test_a_filter_that_cannot_be_used_says_why(client):
    for query, words_of_it in [
        ({"where": "price"}, "not a filter"),
        ({"where": "prise > 1"}, "Did you mean"),
        ({"where": "price > many"}, "many"),
        ({"where": "price contains 1"}, "cannot be filtered with"),
        ({"where": "price between 1"}, "both ends"),
        ({"where": "name contains \u200b"}, "Give a value"),
        ({"where": "color = pink"}, "not an option"),
        ({"where": ["price > 1"] * 21}, "At most 20"),
        ({"sort": "-nothing"}, "no property"),
    ]:
        page = client.get("/catalog/", query)
        assert (page.status_code, words_of_it in page.text) == (400, True), query
        assert client.get("/api/v1/entities/", query).status_code == 400


def test_sorting_puts_empty_values_last_and_pages_through_all(client):
    for sort, expected in {
        "price": "T1 B A T2 C T",
        "-price": "C T2 A B T1 T",
        "name": "B A C T T2 T1",
        "-width": "B A C T T1 T2",
        "color": "B A C T T1 T2",
        "-federatedId": "T2 T1 T C B A",
        "@completeness": "B A C T1 T2 T",
    }.items():
        assert found(client, sort=sort) == expected, sort
    url, ids = "/api/v1/entities/?sort=-price&pageSize=4", []
    while url:
        page = client.get(url).json()
        url, ids = page["next"], ids + [each["federatedId"] for each in page["results"]]
    assert " ".join(ids) == "C T2 A B T1 T"
    assert 'aria-sort="ascending"><a class="sorter" href="?sort=-price"' in client.get("/catalog/?sort=price").text


@pytest.mark.parametrize("state", ["not indexed", "indexed", "too common for the index"])
def test_search_finds_the_same_whatever_the_index_holds(client, monkeypatch, state):
    if state != "not indexed":
        work(RecordBlock)
        assert RecordWords.objects.count() == 6
    monkeypatch.setattr(words, "RARE", 0 if state.startswith("too") else 100)
    for search, expected in {
        "bar stool": "A",
        "4006381333931": "A",
        "creme GLAZ": "A",
        "laze": "",
        "blue heavy": "B",
        "garden": "A B",
        "loom large": "T2",
        "example": "",
        "\"*' OR": "",
    }.items():
        assert found(client, search=search) == expected, search


def test_a_change_shows_at_once_and_the_index_follows(client):
    work(RecordBlock)
    correction = command("edit", "B", "description=Zebrawood", "price=2000")
    for _ in range(2):
        assert (found(client, search="zebra"), found(client, search="heavy")) == ("B", "")
        assert found(client, where="price > 1500") == "B"
        work(RecordBlock)
    assert words._indexed(["zebra"]).len() == 1
    finish(actions.undo(correction, None))
    command("delete", "A")
    work(RecordBlock)
    assert (found(client, search="heavy"), found(client, search="glaze")) == ("B", "")
    assert words._indexed(["zebra"]).is_empty()


def test_the_grid_works_where_no_file_can_be_written(client, settings, tmp_path):
    (tmp_path / "columns").write_text("in the way")
    settings.DATA_DIR = tmp_path
    assert found(client, where="price > 100", sort="-price") == "C T2 A"


def test_a_filter_is_added_with_counts_under_the_other_filters(client):
    form = client.get("/catalog/filter/", {"on": "category"})
    assert form.context["choices"] == [("garden", "Garden", 2), ("t", "Garden > Tools", 1), ("kitchen", "Kitchen", 1)]
    query = {"on": "materials", "where": "price < 100"}
    assert client.get("/catalog/filter/", query).context["choices"] == [("steel", "Steel", 1)]
    page = client.get("/catalog/filter/", query | {"operator": "=", "given": ["oak", "steel"]}, follow=True)
    assert [text for text, _ in page.context["chips"]] == ["Price is below 100", "Materials is Oak or Steel"]
    assert "both ends" in client.get("/catalog/filter/?on=price&operator=between&given=1").context["error"]


def test_columns_are_chosen_and_a_view_is_saved(client, viewer):
    page = client.get(
        "/catalog/columns/?sort=price&on=columns&given=photos&given=@completeness&given=color", follow=True
    )
    assert [column["prop"].slug for column in page.context["table"]["columns"]] == ["photos", "@completeness", "color"]
    assert (
        '<img src="https://img.example.com/a.jpg" alt="Photos 1" loading="lazy" referrerpolicy="no-referrer">'
        in page.text
    )
    assert ("66%" in page.text, "Navy Blue" in page.text) == (True, True)
    client.post("/catalog/views/" + page.context["query"], {"name": "<Cheap>"})
    client.force_login(viewer)
    assert "&lt;Cheap&gt; · Views" in client.get("/catalog/" + SavedView.objects.get().query).text


def test_exports_take_the_same_filters(client, tmp_path):
    def ids(content):
        return [json.loads(line)["federatedId"] for line in content.splitlines()]

    where = ["price > 100", "color != red"]
    assert ids(client.get("/catalog/export/", {"where": where, "format": "jsonl"}).getvalue()) == ["C", "T2"]
    call_command("export", "item", "--where", where[0], "--where", where[1], "--output", tmp_path / "out")
    assert ids((tmp_path / "out").read_bytes()) == ["C", "T2"]
    with pytest.raises(CommandError, match="no property"):
        call_command("export", "item", "--where", "prise > 1")
    export = save_export(format="jsonl", filters={"where": where})
    call_command("deliver", "Shop", "--output", tmp_path / "out")
    assert ids((tmp_path / "out").read_bytes()) == ["C", "T2"]
    command("merge-options", "color", "red", "green")
    export.refresh_from_db()
    assert definition_of(export).filters.where == ["price > 100", "color != green"]


def test_a_new_rule_leads_to_the_stored_values_that_break_it(client, tmp_path, capsys):
    page = client.get("/types/").context["tree"]
    product = next(branch.entity_type for branch in page if branch.entity_type.path == "item:product")
    address = f"/types/properties/{product.properties.get(slug='ean').pk}/edit/"
    saved = client.post(address, fields(client, address) | {"format": "gtin"}, follow=True)
    assert 'href="/catalog/?type=item%3Aproduct&amp;where=ean+invalid">See the 1<' in saved.text
    assert found(client, where="ean invalid") == "C"
    assert [(line["title"], line["lacking"]) for line in saved.context["completeness"]["lines"]] == [
        ("Brand", 3),
        ("Barcode", 3),
        ("Price", 0),
    ]
    (tmp_path / "setup.yaml").write_text(
        "entityTypes: [{path: 'item:product', properties: [{slug: price, type: number, max: 130}]}]"
    )
    call_command("apply", tmp_path / "setup.yaml")
    assert "2, as in C and T2" in capsys.readouterr().out


def test_barcodes_that_differ_only_in_leading_zeros_are_listed_as_repeats(client):
    load("sku,name,price,ean\nD,d,1,04006381333931\n")
    rules = {"slug": "ean", "type": "string", "format": "gtin", "unique": True}
    apply(entityTypes=[{"path": "item:product", "properties": [rules]}])
    assert found(client, where="ean invalid") == "A C D"
