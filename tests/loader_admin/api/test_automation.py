"""The cursor of changes, pulled files, and that no answer holds a secret."""

import base64
import io
from datetime import timedelta

import pytest
from django.core.management import call_command
from django.test import Client
from django.utils import timezone

from loader_admin.models import LoaderProcess, Recipient, SavedExport
from loader_admin.services.processes import actions
from loader_admin.services.processes.pruning import prune
from loader_admin.services.rules.loaders import LOADERS
from loader_admin.services.rules.recipients import RECIPIENTS
from pipeline.definitions.yaml_text import read_yaml
from tests.crawling import crawl
from tests.loader_admin.transfers import deliver, fetch, listen, prices, save_export, work
from tests.loading import apply, command, configure, finish, load


@pytest.fixture(autouse=True)
def signed_in(client, admin, products):
    client.force_login(admin)


def follow(client, cursor="", size=2):
    changes = []
    while True:
        page = client.get("/api/v1/changes/", {"after": cursor, "pageSize": size}).json()
        changes, cursor = changes + page["results"], page["next"]
        if not page["hasMore"]:
            return changes, cursor


@pytest.mark.parametrize("size", [1, 3, 100])
def test_a_shop_that_follows_the_changes_has_the_catalog(client, any_chunk_size, size):
    shop, cursor = {}, ""

    def catch_up():
        nonlocal cursor
        changes, cursor = follow(client, cursor, size)
        for change in changes:
            shop[change["federatedId"]] = change["entity"]
        catalog = client.get("/api/v1/entities/").json()["results"]
        assert {sku: one for sku, one in shop.items() if one} == {one["federatedId"]: one for one in catalog}
        return [(change["action"], change["federatedId"]) for change in changes]

    assert catch_up() == []
    load(prices(5, 3))
    load(prices(5, 3))
    load("sku,name,price\nA,Jar,dear\n")
    second = load(prices(6, 4))
    assert len(catch_up()) == 7
    command("delete", "S00001")
    finish(actions.undo(second, None))
    assert catch_up() == [("delete", "S00001"), ("update", "S00000"), ("update", "S00002"), ("delete", "S00003")]
    assert catch_up() == []


def test_changes_come_in_commit_order_whatever_the_numbers_and_the_clocks(client):
    configure("other")
    waiting = load("sku,name\nA,Jar\n", dry_run=True)
    load("sku,name\nB,Mug\n", "other")
    _, cursor = follow(client)
    actions.approve(waiting, None)
    finish(waiting)
    LoaderProcess.objects.filter(pk=waiting.pk).update(finished_at=timezone.now() - timedelta(hours=1))
    assert [change["federatedId"] for change in follow(client, cursor)[0]] == ["A"]
    assert [change["federatedId"] for change in follow(client)[0]] == ["B", "A"]


def test_a_gap_is_never_passed_over(client):
    load(prices(5))
    _, cursor = follow(client)
    load(prices(5))
    prune(timezone.now(), change_sets=True)
    load(prices(6))
    assert client.get("/api/v1/changes/").status_code == 410
    assert len(follow(client, cursor)[0]) == 1
    assert follow(client, "latest")[0] == []
    for wrong in ("x", "99-0", "-1"):
        assert "after" in client.get("/api/v1/changes/", {"after": wrong}).json()


def test_a_file_is_pulled_with_its_secret_and_its_etag(client):
    export = save_export(columns={"SKU": "federatedId", "Price": "price"})
    renew = f"/api/v1/exports/{export.pk}/pull-secret/"
    url = client.post(renew).json()["url"]
    plain, _, secret = url.partition("?key=")
    shop = Client()
    assert (plain.endswith("/shop.csv"), shop.get(url).status_code) == (True, 503)
    load(prices(5))
    work()

    first = shop.get(url)
    assert b"S00000,5" in first.getvalue()
    assert shop.get(url, headers={"If-None-Match": first["ETag"]}).status_code == 304
    load(prices(6))
    work()
    assert b"S00000,6" in shop.get(url, headers={"If-None-Match": first["ETag"]}).getvalue()
    for header in (f"Bearer {secret}", "Basic " + base64.b64encode(f"shop:{secret}".encode()).decode()):
        assert shop.get(plain, headers={"Authorization": header}).status_code == 200

    renewed = client.post(renew).json()["url"]
    assert [shop.get(one).status_code for one in (renewed, url, plain, f"{plain}?key=")] == [200, 401, 401, 401]
    save_export(pullSecret="")
    assert [shop.get(one).status_code for one in (renewed, plain)] == [401, 401]


@pytest.fixture
def with_secrets(peer):
    """Every secret has `hush` in it, and every server quotes what it was sent."""
    web, ftp = peer("http"), peer("ftp")
    web.answer = lambda request: web.requests.append(request) or (400, {}, repr(request).encode())
    ftp.handler.handle_auth_failed = lambda session, message, password: session.respond(f"530 Not {password}")
    signing = "whsec_hush" + "A" * 28
    listen("failed", name="Hook", to=web.url("hook?sig=hush-1"), secret=signing)
    listen("failed", name="Chat", to=web.url("hush-2").replace("http", "json"))
    url = web.url("feed?format=csv&api_key=hush%2B3").replace("//", "//feeds:hush%404@")
    configure(fetch={"url": url, "headers": {"X-Key": "hush-5"}})
    save_export(deliver=ftp.remote("catalog.csv") | {"password": "hush-6"}, pullSecret="hush-7" * 4)
    return web


def test_no_secret_is_in_a_dump_a_page_an_answer_the_log_or_the_database(with_secrets, client, caplog, settings):
    load(prices(5))
    assert "400" in fetch().message and "Not [hidden]" in deliver().message
    work()
    dumped = io.StringIO()
    call_command("dump", stdout=dumped)
    rows = io.StringIO()
    call_command("dumpdata", "loader_admin", stdout=rows)

    def text_of(url):
        response = client.get(url, follow=True)
        return "" if response.streaming else response.text

    resources = ("loader-configs", "exports", "notices", "fetches", "deliveries", "sent-notices")
    shown = [*(text for _, _, text in crawl(text_of)), *(text_of(f"/api/v1/{name}/") for name in resources)]
    told = [request.body.decode() for request in with_secrets.requests]
    assert [text for text in (*shown, *told, dumped.getvalue(), rows.getvalue(), caplog.text) if "hush" in text] == []
    assert "feeds@127.0.0.1" in dumped.getvalue() and "format=csv&api_key=***" in dumped.getvalue()

    # The dump applies, and keeps them all.
    apply(**read_yaml(dumped.getvalue(), settings.LIMITS))
    with_secrets.requests.clear()
    fetch()
    (request,) = with_secrets.requests
    assert (request.path, request.headers["x-key"]) == ("/feed?format=csv&api_key=hush%2B3", "hush-5")
    assert base64.b64decode(request.headers["authorization"].split()[1]) == b"feeds:hush@4"
    assert [len(RECIPIENTS.secrets_of(one)["secrets"]) for one in Recipient.objects.all()] == [1, 2]
    assert SavedExport.objects.get().pull_digest


def test_secrets_do_not_follow_an_address_to_another_host(with_secrets, peer):
    other = peer("http")
    config = configure(fetch={"url": other.url("feed?api_key=***")})
    assert LOADERS.secrets_of(config) == {"fetch_secrets": {}}
    assert "Type the whole address again" in fetch().message
    assert other.requests == []
