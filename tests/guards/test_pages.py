"""Whatever is typed or uploaded, every page shows it as text, and none fails."""

import csv
import io
import re

import pytest
from django.core.files.base import ContentFile
from django.db import transaction

from loader_admin.models import Adapter, Fetch, Notice, Recipient, SavedExport
from loader_admin.services.events.queueing import queue_fetch
from loader_admin.services.processes.feeds import store_feed
from loader_admin.services.rules.loaders import LOADERS
from pipeline.definitions.loader import LoaderDefinition
from tests.crawling import crawl
from tests.guards.routes import addresses
from tests.loader_admin.transfers import deliver, listen, save_export, work
from tests.loading import apply, command, configure, load

MARKUP = "\"'><x-mark>"
ODD_TEXTS = ["", "0", "-1", "9" * 30, "²", "a\0b", MARKUP]
PARAMETERS = """page after before row column show id q type loader config status scope property process rules feed file
    format options cause parent from to where sheet encoding delimiter header_row supplier version limit offset
    pair search source back take unlink release keep missingSince dryRun key pageSize timing.every fetch.schedule
    sort columns start on operator given token"""


@pytest.fixture
def marked(client, admin):
    client.force_login(admin)
    properties = [
        {"slug": "note", "label": f"A note {MARKUP}", "type": "string"},
        {"slug": "wood", "label": f"The wood {MARKUP}", "type": "single_select", "optionSet": "wood"},
        {"slug": "price", "label": f"Price {MARKUP}", "type": "number"},
    ]
    rule = {"op": "append", "field": "note", "value": MARKUP}
    apply(
        optionSets=[{"slug": "wood", "name": MARKUP, "options": [{"key": MARKUP, "label": f"Oak {MARKUP}"}]}],
        entityTypes=[{"path": "item:product", "label": MARKUP, "properties": properties}],
        projects=[{"identifier": "fall", "name": MARKUP}],
        adapters=[{"name": MARKUP, "typePath": "item:product", "keepHtml": True, "transformRules": [rule]}],
    )
    configure(MARKUP, adapter=MARKUP, onRowError="skip", loadType=["ITEM", "PROJECT_ITEM"], workspaceIdentifier="fall")
    feed = io.StringIO()
    header = ["sku", "name", "note", "wood", "price", MARKUP]
    csv.writer(feed).writerows([header, [MARKUP] * 4 + [1, MARKUP], ["B", "Jar", "", f"Elm {MARKUP}", MARKUP, ""]])
    first = load(feed.getvalue(), MARKUP, f"{MARKUP}.csv")
    configure(f"Other {MARKUP}", matchOn=["wood"], priority=-1, propertiesToRemove=["sku"])
    other = io.StringIO()
    csv.writer(other).writerows([header[:4], [f"own {MARKUP}", MARKUP, f"Their {MARKUP}", f"Oak {MARKUP}"]])
    second = load(other.getvalue(), f"Other {MARKUP}")
    assert second.status == "COMPLETED"
    command("edit", MARKUP, f"name=Our {MARKUP}")
    command("edit", f"Gone {MARKUP}", f"name={MARKUP}", "--create", "item:product")
    command("delete", f"Gone {MARKUP}")
    command("convert", "item:product", "note", "--type", "number")
    command("convert", "item:product", "note", "--type", "single_select", "--dry-run")
    load(feed.getvalue().replace(",1,", ",2,"), MARKUP, f"{MARKUP}.csv", dry_run=True)
    waiting = store_feed(ContentFile(feed.getvalue().encode(), f"{MARKUP}.csv"), None, admin)
    assert first.counts["created"]
    remote = {"url": f"file:///{MARKUP}"}
    listen("failed", name=MARKUP, loaders=[MARKUP])
    save_export(MARKUP, columns={MARKUP: "note"}, filters={"search": MARKUP}, deliver=remote, format="shopify")
    LOADERS.save(LoaderDefinition.parse(first.config.definition | {"fetch": remote}), admin, first.config)
    queue_fetch(first.config_id)
    deliver(MARKUP)
    work(Fetch, Notice)
    return first, waiting


def test_markup_stays_text(client, marked):
    load, waiting = marked
    unlinked = [
        f"/first-load/{waiting.pk}/columns/?supplier=New",
        f"/loaders/{load.config_id}/preview/",
        f"/exports/{SavedExport.objects.get().pk}/preview/",
        f"/processes/{load.pk}/fixes/?cause=1&cause=2&cause=3&cause=4",
    ]

    def markup(url):
        response = client.get(url, follow=True)
        assert response.status_code == 200, url
        return response.text if "text/html" in response["Content-Type"] else ""

    pages = list(crawl(markup, *unlinked))
    assert [url for _, url, text in pages if "<x-mark" in text] == []
    assert len({name for name, _, text in pages if "&lt;x-mark" in text}) > 25


def test_no_odd_parameter_fails_a_route(client, marked):
    client.raise_request_exception = False
    failed = []
    load, waiting = marked
    ids = {"processes": load.pk, "feeds": load.feed_id, "first-load": waiting.pk, "loaders": load.config_id}
    ids |= {"loader-processes": load.pk, "adapters": Adapter.objects.get().pk}
    ids |= {"exports": SavedExport.objects.get().pk, "notices": Recipient.objects.get().pk}
    for address in set(addresses()) - {"/logout/", "/api/v1/schema/"}:
        address = re.sub(r"([\w-]+)/1/", lambda found: f"{found[1]}/{ids.get(found[1], 1)}/", address)
        for text in ODD_TEXTS:
            for send in (client.get, client.post):
                with transaction.atomic():
                    if send(address, dict.fromkeys(PARAMETERS.split(), text)).status_code >= 500:
                        failed.append((send.__name__, address, text))
                    transaction.set_rollback(True)
    assert failed == []
