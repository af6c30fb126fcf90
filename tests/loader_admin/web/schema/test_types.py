import pytest
from django.urls import reverse
from pytest_django.asserts import assertContains, assertNotContains

from loader_admin.models import EntityType, Property, RecordCount
from pipeline.definitions.schema import scope_of
from tests.loader_admin.definitions import SHOP, apply, store


@pytest.fixture(autouse=True)
def goods(client, admin):
    apply(SHOP)
    client.force_login(admin)
    return EntityType.objects.get(path="item:product")


def of_type(route, path="item:product"):
    return reverse(route, args=[EntityType.objects.get(path=path).pk])


def of_property(route, slug):
    return reverse(route, args=[Property.objects.get(slug=slug).pk])


def test_the_tree_puts_subtypes_under_their_parent_and_sums_their_entities(client):
    apply("entityTypes: [{path: 'item:product:chair'}, {path: 'item:product-line'}]")
    for path, count in {"item:product": 1000, "item:product:chair": 234, "item:product-line": 1}.items():
        RecordCount.objects.create(scope="item", type_path=path, count=count)
    page = client.get(reverse("type-list"))
    assert [(branch.entity_type.path, branch.entities) for branch in page.context["tree"]][:5] == [
        ("item", 1235),
        ("item:product", 1234),
        ("item:product:chair", 234),
        ("item:product-line", 1),
        ("color", 0),
    ]
    assertContains(page, "+ 5 inherited")


@pytest.mark.parametrize("path", ["item:product", "custom-entity", "custom-entity:maker"])
def test_a_type_with_entities_links_to_the_catalog(client, path):
    RecordCount.objects.create(scope=scope_of(path), type_path=path, count=1)
    url = reverse("entity-list", query={"type": path})
    assertContains(client.get(of_type("type-detail", path)), url)
    assert client.get(url).status_code == 200


def test_a_redefined_property_is_own_and_not_inherited(client):
    apply("entityTypes: [{path: 'item:product:chair', properties: [{slug: brand, type: string, required: true}]}]")
    page = client.get(of_type("type-detail", "item:product:chair"))
    assert [prop.slug for prop in page.context["branch"].inherited] == ["width", "wood", "materials", "maker"]
    for text in ("Required", "Measurement in mm", "0 decimal places", "Material", "federatedId"):
        assertContains(page, text)


def test_a_subtype_takes_its_path_from_its_parent_and_label(client):
    response = client.post(reverse("type-new"), {"parent": "item:product", "label": "Men's shoes"})
    assert response.url == of_type("type-detail", "item:product:mens-shoes")


@pytest.mark.parametrize(
    ("data", "field", "message"),
    [
        ({"label": "Product"}, "slug", "is taken"),
        ({"label": "%"}, "slug", "no letters or digits"),
        ({"slug": "a b"}, "slug", "cannot be a slug"),
        ({"slug": "a:b"}, "slug", "no colons"),
        ({"label": "x" * 200}, "slug", "at most 200"),
        ({"label": "a\x00"}, "label", "Null"),
        ({"parent": "item:gone"}, "parent", "valid choice"),
    ],
)
def test_a_refused_type(client, data, field, message):
    before = list(EntityType.objects.values())
    page = client.post(reverse("type-new"), {"parent": "item", "label": "Toys", **data})
    assert message in page.context["form"].errors[field][0]
    assert list(EntityType.objects.values()) == before


def test_a_type_is_archived_renamed_restored_and_deleted(client, goods):
    client.post(of_type("type-archive"))
    client.post(of_type("type-edit"), {"label": "Wares"})
    goods.refresh_from_db()
    assert (goods.label, goods.archived, goods.properties.count()) == ("Wares", True, 5)
    client.post(of_type("type-archive"), {"restore": ""})
    assert not EntityType.objects.get(pk=goods.pk).archived
    assert client.post(of_type("type-delete")).url == reverse("type-list")
    assert not EntityType.objects.filter(pk=goods.pk).exists()


def test_what_is_in_use_is_archived_instead_of_deleted(client):
    store("item:product", {"brand": "Acme"})
    for url in (of_property("property-delete", "brand"), of_type("type-delete")):
        assertContains(client.post(url, follow=True), "archived instead of deleted")
    assert Property.objects.get(slug="brand", entity_type__archived=True).archived


@pytest.mark.parametrize("action", ["archive", "delete"])
def test_what_is_built_in_stays(client, action):
    for url in (of_type(f"type-{action}", "color"), of_property(f"property-{action}", "hex")):
        page = client.post(url, follow=True)
        assertContains(page, "cannot be")
        assertNotContains(page, url)
    assert not Property.objects.get(slug="hex", entity_type__archived=False).archived


def test_a_property_keeps_only_the_settings_of_its_type(client, goods):
    data = {"label": "Net weight", "type": "measurement", "unit": "kg", "precision": 0, "level": "family"}
    client.post(of_type("property-new"), {**data, "option_set": "material", "keep_case": "on", "required": "on"})
    prop = goods.properties.get(slug="netWeight")
    assert {key: getattr(prop, key) for key in data} == data
    assert (prop.required, prop.keep_case, prop.option_set) == (True, False, None)


def test_the_form_shows_the_slug_that_a_label_gives(client):
    assertContains(client.get(of_type("property-new"), {"label": "Größe (EU)"}), "<code>größeEu</code>")


def test_only_items_have_levels(client):
    url = of_type("property-new", "color")
    assertNotContains(client.get(url), "family")
    assert client.post(url, {"label": "Pantone", "type": "string"}).status_code == 302


@pytest.mark.parametrize(
    ("path", "data", "field", "message"),
    [
        ("item:product", {"label": "Brand"}, "slug", "is taken"),
        ("item:product", {"label": "Name"}, "slug", "built-in column"),
        ("item:product", {"type": "single_select"}, "option_set", "Choose one"),
        ("item:product", {"type": "number", "precision": 10**30}, "precision", "12"),
        ("item", {"label": "Width"}, "type", "one meaning"),
    ],
)
def test_a_refused_property(client, path, data, field, message):
    before = list(Property.objects.values())
    page = client.post(of_type("property-new", path), {"label": "Finish", "type": "string", "level": "option", **data})
    assert message in page.context["form"].errors[field][0]
    assert list(Property.objects.values()) == before


@pytest.mark.parametrize("slug", ["brand", "width", "wood", "maker", "hex"])
def test_saving_an_untouched_form_changes_nothing(client, slug):
    Property.objects.filter(slug="brand").update(archived=True, required=True)
    before, url = list(Property.objects.values()), of_property("property-edit", slug)
    data = {field.name: field.value() for field in client.get(url).context["form"] if field.value() is not None}
    assert client.post(url, data).status_code == 302
    assert list(Property.objects.values()) == before


def test_a_type_changes_at_once_only_until_a_value_is_stored(client):
    url, data = of_property("property-edit", "brand"), {"label": "Brand", "level": "option"}
    client.post(url, {**data, "type": "text"})
    store("item:product", {"brand": "Acme"})
    assert client.post(url, {**data, "type": "number"})["Location"].startswith("/processes/")
    assert Property.objects.get(slug="brand").type == "text"


def test_a_property_is_archived_restored_and_deleted(client):
    for data, archived in (({}, True), ({"restore": ""}, False)):
        client.post(of_property("property-archive", "brand"), data)
        assert Property.objects.get(slug="brand").archived == archived
    client.post(of_property("property-delete", "brand"))
    assert not Property.objects.filter(slug="brand").exists()


def test_everyone_reads_and_only_admins_edit(client, viewer, operator):
    edits = [reverse("type-new"), *map(of_type, ["type-edit", "type-archive", "type-delete", "property-new"])]
    edits += [of_property(f"property-{action}", "brand") for action in ("edit", "archive", "delete")]
    for user in (viewer, operator):
        client.force_login(user)
        for url in edits:
            assert client.post(url).status_code == 403
            assertNotContains(client.get(reverse("type-list")), url)
            assertNotContains(client.get(of_type("type-detail")), url)


def test_following_a_link_never_edits_and_a_missing_row_is_not_found(client):
    for action in ("archive", "delete"):
        assert client.get(of_type(f"type-{action}")).status_code == 405
        assert client.get(of_property(f"property-{action}", "brand")).status_code == 405
    for route in ("type-detail", "type-edit", "property-new", "property-edit"):
        assert client.get(reverse(route, args=[10**30])).status_code == 404
