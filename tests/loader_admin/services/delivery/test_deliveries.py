import io
import json

import pytest
from django.core.files.storage import default_storage
from django.core.management import CommandError, call_command

from loader_admin.infra.errors import Refused
from loader_admin.models import Delivery, Outcome, Property, SavedExport, Schedule
from loader_admin.services.delivery import exports
from loader_admin.services.rules.exports import definition_of
from loader_admin.services.rules.loaders import LOADERS
from loader_admin.services.rules.loaders import definition_of as loader_definition
from loader_admin.services.rules.schema import remove
from pipeline.definitions.base import Invalid
from tests.loader_admin.transfers import be_impatient, deliver, listen, make_due, prices, save_export, told, work
from tests.loading import apply, command, load
from tests.peers.files import ON_A_PORT, SERVERS
from tests.peers.relay import FAULTS, HANGS

pytestmark = pytest.mark.usefixtures("products")
COLUMNS = {"SKU": "federatedId", "Price": "price"}


def lines(content):
    return content.decode("utf-8-sig").splitlines()


def written(tmp_path, **settings):
    save_export(**settings)
    call_command("deliver", "Shop", "--output", tmp_path / "out", stdout=io.StringIO())
    return (tmp_path / "out").read_bytes()


@pytest.mark.parametrize("scheme", SERVERS)
def test_a_file_is_delivered_and_replaced(peer, scheme):
    server = peer(scheme)
    export = save_export(columns=COLUMNS, deliver=server.remote("catalog.csv"))
    assert exports.try_delivering(export, definition_of(export).deliver)
    assert server.names() == []
    for price in (5, 6):
        load(prices(price))
        assert deliver().outcome == Outcome.DONE
        assert lines(server.read("catalog.csv")) == ["SKU,Price", f"S00000,{price}"]
    assert [path.name for path in server.root.iterdir()] in ([], ["catalog.csv"])


@pytest.mark.slow
@pytest.mark.parametrize("fault", FAULTS)
@pytest.mark.parametrize("scheme", ON_A_PORT)
def test_a_server_in_trouble_keeps_the_old_file_until_the_new_one_is_whole(peer, settings, scheme, fault):
    server = peer(scheme)
    server.put("catalog.csv", b"the old one")
    load(prices(5, 8_000))
    save_export(columns=COLUMNS | {"Name": "name"}, deliver=server.remote("catalog.csv"))
    server.misbehave(fault)
    patient = settings.LIMITS
    if fault == HANGS:
        be_impatient(settings)

    assert deliver().outcome == Outcome.WAITING
    assert (server.names(), server.read("catalog.csv")) == (["catalog.csv"], b"the old one")

    server.misbehave(None)
    settings.LIMITS = patient
    load("sku,price\nS00000,6\n")
    make_due(Delivery)
    work()
    assert Delivery.objects.get().message.startswith("Delivered")
    delivered = lines(server.read("catalog.csv"))
    assert (len(delivered), delivered[1]) == (8_001, "S00000,6,Jar 0")


def test_a_server_that_renames_nothing_onto_a_file_is_served_too(peer):
    server = peer("ftp")

    class LikeWindows(server.handler.abstracted_fs):
        def rename(self, old, new):
            if self.lexists(new):
                raise FileExistsError(17, "File exists")
            super().rename(old, new)

    server.handler.abstracted_fs = LikeWindows
    server.put("shop.csv", "the old one")
    load(prices(5))
    save_export(columns=COLUMNS, deliver=server.remote(""))
    deliver()
    assert [path.name for path in server.root.iterdir()] == ["shop.csv"]
    assert lines(server.read("shop.csv"))[1] == "S00000,5"


@pytest.mark.parametrize("format", ["csv", "xlsx"])
def test_it_goes_whenever_the_file_would_be_another(peer, format):
    folder = peer("file")
    save_export(format=format, columns=COLUMNS, deliver=folder.remote("catalog") | {"when": "changed"})
    work()
    assert folder.names() == []
    for content in (prices(5), prices(5), "sku,name\nS00000,Jar 0 large\n", prices(6)):
        load(content)
        work()
    command("edit", "S00000", "price=7")
    work()
    outcomes = [delivery.outcome for delivery in Delivery.objects.order_by("pk")]
    assert outcomes == [Outcome.UNCHANGED, Outcome.DONE, Outcome.UNCHANGED, Outcome.DONE, Outcome.DONE]
    assert len(default_storage.listdir(SavedExport.objects.get().folder)[1]) == 2


def test_changes_in_a_row_make_one_delivery(peer):
    save_export(deliver=peer("file").remote("catalog.csv") | {"when": "changed"})
    load(prices(5))
    load(prices(6))
    assert Delivery.objects.count() == 1


def test_a_scheduled_export_goes_only_at_its_time_even_if_it_is_pulled_too(peer):
    folder = peer("file")
    save_export(deliver=folder.remote("catalog.csv") | {"when": "0 5 * * *"}, pullSecret="s" * 20)
    load(prices(5))
    work()
    assert (folder.names(), SavedExport.objects.get().rows) == ([], 1)
    make_due(Schedule)
    work()
    assert folder.names() == ["catalog.csv"]


@pytest.fixture
def shrunk(peer):
    """A folder that has got ten rows, of which four are left."""
    folder = peer("file")
    listen("held")
    load("sku,name,active\n" + "".join(f"S{number},Jar,yes\n" for number in range(10)))
    filters = {"property": "active", "value": "true"}
    save_export(filters=filters, columns=COLUMNS, deliver=folder.remote("catalog.csv") | {"when": "changed"})
    work(Delivery)
    load("sku,active\n" + "".join(f"S{number},{number < 4}\n" for number in range(10)))
    work(Delivery)
    return lambda: len(lines(folder.read("catalog.csv"))) - 1


def test_less_than_half_the_rows_is_held_until_it_is_approved(shrunk, operator):
    held = Delivery.objects.first()
    assert (held.outcome, shrunk(), SavedExport.objects.get().rows) == (Outcome.HELD, 10, 10)
    assert "4 rows, less than half of the 10" in held.message
    exports.approve(held, operator)
    work(Delivery)
    assert (shrunk(), told()) == (4, ["held", "recovered"])
    with pytest.raises(Refused, match="not held any more"):
        exports.approve(held, operator)


def test_an_approval_is_not_for_a_file_that_has_shrunk_further(shrunk):
    exports.approve(Delivery.objects.first(), None)
    load("sku,active\n" + "".join(f"S{number},{number < 1}\n" for number in range(10)))
    work(Delivery)
    assert (Delivery.objects.first().outcome, shrunk()) == (Outcome.HELD, 10)


def test_a_held_file_gives_way_to_a_sound_one(shrunk):
    deliver()
    load("sku,active\n" + "".join(f"S{number},{number < 5}\n" for number in range(10)))
    work(Delivery)
    assert (shrunk(), told()) == (5, ["held", "recovered"])
    assert not Delivery.objects.filter(outcome=Outcome.HELD).exists()


def test_the_command_exits_3_for_a_held_file_and_can_approve_it(shrunk):
    quiet = {"stdout": io.StringIO(), "stderr": io.StringIO()}
    with pytest.raises(SystemExit, match="3"):
        call_command("deliver", "Shop", **quiet)
    call_command("deliver", "Shop", "--approve", **quiet)
    assert shrunk() == 4


def test_the_command_needs_somewhere_to_put_the_file():
    save_export()
    with pytest.raises(CommandError, match="--output"):
        call_command("deliver", "Shop")


def test_columns_are_properties_expressions_and_fixed_values(tmp_path):
    load("sku,name,price,width,materials,active\nA,=Jar,10,40 cm,oak|steel,yes\nB,Mug,,,,\nC,Cup,-2,,,no\n")
    columns = {
        "SKU": "federatedId",
        "^Title.*$": "Name",
        "Gross": "asNumber({price}) * 1.19",
        "Width": "width",
        "Made of": "materials",
        "Shop": "'Kiln, Ltd'",
        "VAT": 19,
        "State": "{active} ? 'on' : 'off'",
    }
    assert lines(written(tmp_path, columns=columns)) == [
        "SKU,^Title.*$,Gross,Width,Made of,Shop,VAT,State",
        'A,\'=Jar,11.9,400 mm,oak|steel,"Kiln, Ltd",19,on',
        'B,Mug,,,,"Kiln, Ltd",19,off',
        'C,Cup,-2.38,,,"Kiln, Ltd",19,off',
    ]
    first = json.loads(lines(written(tmp_path, columns=columns | {"On": "active"}, format="jsonl"))[0])
    assert list(first.values()) == ["A", "=Jar", 11.9, "400 mm", ["oak", "steel"], "Kiln, Ltd", 19, "on", True]


def test_without_columns_it_is_the_usual_export(tmp_path):
    load(prices(5, 3))
    call_command("export", "item:product", "--format", "csv", "--output", tmp_path / "usual")
    assert written(tmp_path) == (tmp_path / "usual").read_bytes()


def test_a_product_for_which_an_expression_fails_is_left_out_and_named(peer):
    load("sku,name,brand\nA,Jar,12\nB,Mug,Kiln\n")
    folder = peer("file")
    save_export(columns={"SKU": "federatedId", "N": "asNumber({brand}) * 2"}, deliver=folder.remote("catalog.csv"))
    delivery = deliver()
    assert lines(folder.read("catalog.csv")) == ["SKU,N", "A,24"]
    assert (delivery.rows, delivery.left_out) == (1, 1)
    assert '"B" (An expression fails' in delivery.message


@pytest.mark.parametrize(
    ("settings", "said"),
    [
        ({"columns": {"Price": "prcie"}}, 'columns.Price: "prcie" is not a property of item:product. Did you mean'),
        ({"columns": {"Condition": "brand new"}}, "is not a property"),
        ({"columns": {"Price": "{prcie} * 2"}}, '"prcie" is not a property'),
        ({"columns": {"Price": "{price} *"}}, "columns.Price: "),
        ({"filters": {"property": "price", "value": "dear"}}, "filters.value: "),
        ({"filters": {"assortment": "none"}}, "filters.assortment: "),
        ({"filters": {"loader": "none"}}, "filters.loader: "),
        ({"typePath": "item:none"}, "typePath: "),
        ({"format": "shopify", "typePath": "color"}, "holds items"),
        ({"format": "shopify", "columns": {"handle": "name"}}, "fills"),
        ({"format": "google", "columns": {"a b": "name"}}, "no attribute"),
        ({"pullSecret": "short"}, "20 characters"),
    ],
)
def test_what_cannot_work_is_refused_when_it_is_saved(settings, said):
    with pytest.raises(Invalid) as refused:
        save_export(**settings)
    assert said in str(refused.value)


def test_an_export_follows_what_it_names(products):
    load("sku,name,brand\nA,Jar,Kiln\n")
    apply(entityTypes=[{"path": "item:product", "properties": [{"slug": "maker", "type": "string"}]}])
    export = save_export(columns={"A": "brand", "B": "{brand} + '!'"}, filters={"loader": "case", "property": "brand"})
    with pytest.raises(Refused, match='the export "Shop"'):
        remove(Property.objects.get(slug="brand"))
    with pytest.raises(Refused, match='the export "Shop"'):
        LOADERS.delete(products)

    LOADERS.save(loader_definition(products).model_copy(update={"name": "Kiln"}), None, products)
    assert command("merge-properties", "item:product", "brand", "maker").status == "COMPLETED"

    followed = SavedExport.objects.get(pk=export.pk).definition
    assert followed["columns"] == {"A": "maker", "B": "{maker} + '!'"}
    assert followed["filters"] == {"loader": "Kiln", "property": "maker"}


SKU_AND_PRICE = {"SKU": "federatedId", "Price": "price"}
NIGHTLY = {"when": "0 5 * * *"}


@pytest.mark.parametrize("scheme", ["sftp", "ftp", "file"])
def test_a_folder_is_never_replaced_by_the_file(products, peer, scheme):
    server = peer(scheme)
    (server.root / "in").mkdir()
    (server.root / "in/orders.csv").write_text("x")
    load(prices(5))
    save_export(columns=SKU_AND_PRICE, deliver=server.remote("in"))
    assert "is a folder" in deliver().message
    assert sorted(path.name for path in server.root.rglob("*")) == ["in", "orders.csv"]


def test_remaking_the_pulled_file_does_not_end_the_fault_of_sending_it(products, peer):
    load(prices(5))
    listen("failed")
    remote = peer("http").remote("c.csv") | {"password": "wrong"} | NIGHTLY
    save_export(columns=SKU_AND_PRICE, pullSecret="x" * 24, deliver=remote)
    deliver()
    load(prices(6))
    work(Delivery)
    assert (told(), Delivery.objects.first().outcome) == (["failed"], "FAILED")


def test_a_file_that_shrank_step_by_step_between_two_deliveries_is_held(products, peer):
    server = peer("file")
    load(prices(5, 6))
    save_export(columns=SKU_AND_PRICE, pullSecret="x" * 24, deliver=server.remote("c.csv") | NIGHTLY)
    deliver()
    for numbers in ((0, 1, 2), (3,)):
        for number in numbers:
            command("delete", f"S0000{number}")
        work(Delivery)
    assert (deliver().outcome, len(server.read("c.csv").splitlines())) == ("HELD", 7)


def test_a_first_file_without_rows_does_not_replace_what_the_shop_has(products, peer):
    server = peer("file")
    server.put("feed.xml", "theirs")
    load(prices(5, 5))
    save_export(format="google", deliver=server.remote("feed.xml") | NIGHTLY)
    assert (deliver().outcome, (server.root / "feed.xml").read_text()) == ("HELD", "theirs")


def test_a_new_label_makes_the_file_anew(products):
    load("sku,name,price,color\nA,Jar,5,Red\n")
    save_export(format="woocommerce", pullSecret="x" * 24)
    work(Delivery)
    before = SavedExport.objects.get().checksum
    apply(optionSets=[{"slug": "color", "options": [{"key": "red", "label": "Crimson"}]}])
    work(Delivery)
    assert SavedExport.objects.get().checksum != before
