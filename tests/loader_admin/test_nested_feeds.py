"""Nested and packed feeds on each way through the product."""

import gzip
import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from loader_admin.services.assist import live_feeds
from loader_admin.services.assist.dropped import DroppedFile, KnownLoaders
from loader_admin.services.assist.feed_reading import rows_of
from loader_admin.services.processes.feeds import store_feed
from loader_admin.services.processes.mending import file_to_mend
from loader_admin.services.processes.stored import results_of
from pipeline.definitions.loader import LoaderDefinition
from tests.loader_admin.web.fixes.test_holds import form_of
from tests.loading import apply, configure, issues, load, stored
from tests.pipeline.formats.archives import zipped

pytestmark = pytest.mark.usefixtures("products")

MAPPINGS = {
    "federatedId": "variants.sku",
    "name": "title",
    "stock": "variants.stock",
    "brand": "specs[name=Brand].value",
    "weight": "specs[name=Weight].value",
}
SPECS = [
    {"name": "Brand", "value": "Loom"},
    {"name": "Weight", "value": 1.125, "unit": "kg"},
    {"name": "From", "value": "Peru"},
]
FEED = json.dumps(
    [{"title": "Tee", "specs": SPECS, "variants": [{"sku": "A", "stock": 1}, {"sku": "B", "stock": "few"}]}]
)


def loader(name="case", **mappings):
    return configure(name, onRowError="skip", federatedMappings=MAPPINGS | mappings, source={"decimalSeparator": ","})


def test_rows_with_errors_are_mended_and_loaded_again(any_chunk_size):
    loader(origin="specs[name=Origin].value")
    process = load(gzip.compress(FEED.encode()), filename="feed.json.gz")
    extension, pieces = file_to_mend(process, results_of(process))
    content = b"".join(pieces)
    assert (extension, [row["variants.sku"] for row in json.loads(content)]) == ("json", ["B"])
    part = load(content.replace(b': "few"', b": 1"), filename="mended.json")
    assert "no-match" not in [issue["code"] for issue in issues(part)]
    assert stored()["B"] == stored()["A"]
    assert (stored()["B"]["brand"], stored()["B"]["weight"]["value"]) == ("Loom", 1.125)


def test_a_trace_starts_at_the_selector(client, viewer):
    loader()
    process = load(FEED, filename="feed.json")
    client.force_login(viewer)
    step = len(process.steps) - 3
    page = client.get(f"/processes/{process.pk}/steps/{step}/trace/", {"row": 1, "column": "brand"})
    assert "specs[name=Brand].value" in page.text


def test_a_feed_is_read_again_only_for_names_that_shape_it():
    config = loader()
    feed = load(FEED, filename="feed.json").feed

    def rows(**mappings):
        definition = config.definition | {"name": "case"}
        definition["federatedMappings"] = definition["federatedMappings"] | mappings
        return rows_of(feed, live_feeds.rules_for(feed, LoaderDefinition.parse(definition)))

    assert rows(segment="title") is rows()
    assert rows(origin="specs[name=From].value").page(0, 1).records()[0]["specs[name=From].value"] == "Peru"
    assert (rows().height, rows(federatedId="title").height) == (2, 1)
    assert rows(weight="title").page(0, 1).records()[0].get("specs[name=Weight].value") is None


def test_the_live_feed_follows_the_adapter():
    configure()
    feed = load(FEED, filename="feed.json").feed
    mappings = {"variants.sku": "sku", "specs[name=Weight].value": "weight"}
    apply(adapters=[{"name": "acme", "typePath": "item:product", "columnMappings": mappings}])
    feed.config = configure(adapter="acme")
    rows = live_feeds.live_feed(feed).page(0, 5).normalized.records()
    assert [(row["sku"], row["weight"]) for row in rows] == [("A", "1.125 kg"), ("B", "1.125 kg")]


def test_a_dropped_archive_finds_its_loader_among_others_with_selectors():
    config = loader()
    loader("other", federatedId="title", **{slug: f"specs[name={slug}]" for slug in ("origin", "segment", "ean")})
    load(FEED, filename="feed.json")
    feed = store_feed(SimpleUploadedFile("week.zip", zipped({"feed.json": FEED})), None, None)
    loaders = KnownLoaders()
    dropped = DroppedFile(feed, loaders)
    assert (dropped.match.loader, dropped.lost_headers(loaders.all[config.pk])) == (config.pk, [])


def test_a_preprocessor_gets_the_unpacked_document(service):
    configure(preprocessor={"endpoint": service.url}, source={"member": "b.*"})
    document = '[{"sku": "A", "name": "Jar"}]'
    assert load(zipped({"a.csv": "sku\nX\n", "b.json": document}), filename="feed.zip").status == "COMPLETED"
    assert service.requests[0]["data"] == {"size": len(document), "rawData": document}
    assert load(gzip.compress(document.encode())[:-3], filename="feed.gz").status == "FAILED"


def test_the_letters_of_a_packed_file_are_shown_to_choose_by(client, admin):
    configure()
    client.force_login(admin)
    held = load(gzip.compress("sku,name\nA,Чай\n".encode("cp1251")), filename="feed.csv.gz")
    (field,) = form_of(client, held)
    assert "Чай (Cyrillic)" in dict(field.field.choices).values()
