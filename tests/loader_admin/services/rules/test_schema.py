import pytest

from loader_admin.infra.errors import Refused
from loader_admin.models import Option
from loader_admin.services.rules import schema
from pipeline.definitions.base import Invalid
from pipeline.definitions.entity_types import AssortmentDefinition, EntityTypeDefinition, OptionSetDefinition
from tests.loader_admin import definitions
from tests.loader_admin.definitions import SHOP, apply, store


@pytest.fixture(autouse=True)
def shop(db):
    apply(SHOP)


def save(path, **prop):
    return schema.save_entity_type(EntityTypeDefinition.parse({"path": path, "properties": [prop]}))


def properties(path="item:product"):
    return schema.current_schema().properties(path)


def test_the_schema_is_read_in_a_few_queries(django_assert_max_num_queries):
    with django_assert_max_num_queries(8):
        current = schema.current_schema()
    wood = current.properties("item:product")["wood"]
    assert [(option.title, option.code) for option in current.options(wood)][:2] == [("Oak", "01"), ("steel", None)]
    assert current.assortments == [AssortmentDefinition(identifier="fall-eu", name="Europe", project="fall")]


def test_missing_ancestors_are_made():
    save("item:home-goods:lamp", slug="watts", type="number")
    assert schema.current_schema().types["item:home-goods"].label == "Home goods"


def test_an_update_keeps_labels_archiving_and_what_it_does_not_list():
    save("item:product", slug="brand", type="string", archived=True)
    saved = save("item:product", slug="brand", type="string", required=True)
    brand = properties()["brand"]
    assert (saved.label, brand.label, brand.archived, brand.required) == ("Goods", "Brand", True, True)
    assert len(properties()) == 5
    save("item:product", slug="brand", type="string", archived=False)
    assert not properties()["brand"].archived


def test_an_option_keeps_its_label_and_archiving():
    for option in ({"key": "oak", "archived": True}, {"key": "oak", "code": "2"}):
        saved = schema.save_option_set(OptionSetDefinition.parse({"slug": "material", "options": [option]}))
    oak = saved.options.get(key="oak")
    assert (saved.name, saved.options.count(), oak.label, oak.code, oak.archived) == ("Material", 3, "Oak", "2", True)


@pytest.mark.parametrize(
    ("path", "prop", "field", "words"),
    [
        ("item:part", {"slug": "name", "type": "string"}, "slug", "built-in"),
        ("item:part", {"slug": "brand", "type": "number"}, "type", "item:product"),
        ("item:part", {"slug": "width", "type": "measurement", "unit": "cm"}, "unit", '"mm"'),
        ("item:part", {"slug": "x", "type": "single_select", "optionSet": "materal"}, "optionSet", '"material"?'),
        ("item:part", {"slug": "x", "type": "reference", "target": "item:none"}, "target", "no entity type"),
        ("color", {"slug": "red", "type": "string"}, "type", "built in"),
        ("color", {"slug": "hex", "type": "string", "archived": True}, "archived", "built in"),
    ],
)
def test_a_refusal_points_at_its_field_and_changes_nothing(path, prop, field, words):
    before = schema.current_schema().dump()
    with pytest.raises(Invalid) as caught:
        save(path, **prop)
    (problem,) = caught.value.problems
    assert problem.path == ("properties", 0, field)
    assert words in problem.message
    assert schema.current_schema().dump() == before


def test_another_root_may_give_a_slug_another_type():
    save("custom-entity:maker", slug="brand", type="number")
    assert properties("custom-entity:maker")["brand"].type == "number"


def test_a_currency_can_be_named_for_stored_values_but_not_changed():
    store("item:product", {"price": 4})
    save("item:product", slug="price", type="number", currency="eur")
    assert properties("item:product")["price"].currency == "EUR"
    with pytest.raises(Invalid, match="has stored values in EUR"):
        save("item:product", slug="price", type="number", currency="USD")


def test_a_unit_changes_only_while_no_value_is_stored():
    store("item:product", {"Width": 1, "brand": 'a\n"width":1', "maxwidth": 2})
    store("custom-entity:maker", {"width": 1})
    save("item:product", slug="width", type="measurement", unit="cm")
    store("item:product:chair", {"width": 4})
    with pytest.raises(Invalid, match='keeps the unit "cm"'):
        save("item:product", slug="width", type="measurement", unit="m")


@pytest.mark.parametrize(
    ("path", "scope"),
    [("project-item", "project:fall"), ("assortment-item", "assortment:fall-eu"), ("custom-entity:maker", None)],
)
def test_values_are_found_in_every_kind_of_scope(path, scope):
    root = path.partition(":")[0]
    save(root, slug="rank", type="number")
    store(path, {"rank": 1}, scope)
    assert definitions.remove_property(root, "rank") == "archived"


def test_a_property_in_use_is_archived_and_an_unused_one_deleted():
    store("item:other", {"brand": "left from its time as a product"})
    assert definitions.remove_property("item:product", "brand") == "archived"
    assert definitions.remove_property("item:product", "width") == "deleted"
    assert properties()["brand"].archived
    assert "width" not in properties()


def test_a_property_is_deleted_when_only_its_namesake_has_values():
    save("item:products", slug="brand", type="string")
    store("item:products", {"brand": "Kiln"})
    assert definitions.remove_property("item:product", "brand") == "deleted"


@pytest.mark.parametrize(
    ("values", "key", "outcome"),
    [
        ({"wood": "oak"}, "oak", "archived"),
        ({"materials": ["steel", 'é "x"/y']}, 'é "x"/y', "archived"),
        ({"brand": "oak", "materials": ["steel"], "wood": "oaken"}, "oak", "deleted"),
    ],
)
def test_an_option_is_archived_only_if_it_is_a_stored_value(values, key, outcome):
    store("item:product", values)
    assert definitions.remove_option("material", key) == outcome


def test_a_type_is_archived_while_anything_depends_on_it():
    save("item:a:b", slug="x", type="string")
    save("item:c", slug="y", type="string")
    store("item:c", {})
    paths = ["custom-entity:maker", "item:c", "item:a", "item:a:b", "item:a"]
    assert [definitions.remove_entity_type(path) for path in paths] == ["archived"] * 3 + ["deleted"] * 2


@pytest.mark.parametrize(
    ("remove", "names", "words"),
    [
        (definitions.remove_entity_type, ["item"], "is a root"),
        (definitions.remove_property, ["size-range-template", "sizeRange"], "built in"),
        (definitions.remove_property, ["item:product", "gone"], "no property"),
        (definitions.remove_option_set, ["material"], '"wood" of item:product'),
        (definitions.remove_project, ["fall"], '"Europe"'),
        (definitions.remove_assortment, ["fall-eu"], '"Autumn"'),
    ],
)
def test_what_is_needed_cannot_be_removed(remove, names, words):
    with pytest.raises(Refused, match=words):
        remove(*names)


def test_only_an_empty_assortment_is_deleted():
    apply("assortments: [{identifier: empty}, {identifier: full}]")
    store("assortment-item", {}, "assortment:full")
    definitions.remove_assortment("empty")
    with pytest.raises(Refused, match="holds items"):
        definitions.remove_assortment("full")
    assert [assortment.identifier for assortment in schema.current_schema().assortments] == ["fall-eu", "full"]


def test_what_someone_else_has_just_deleted_is_refused():
    steel = Option.objects.get(key="steel")
    definitions.remove_option("material", "steel")
    with pytest.raises(Refused, match='no option "steel"'):
        schema.remove(steel)
