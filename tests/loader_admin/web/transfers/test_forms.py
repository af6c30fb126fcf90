"""The forms of a fetch, an export and a notice."""

import pytest

from loader_admin.models import Delivery, LoaderConfig, Recipient, SavedExport
from loader_admin.services.rules.loaders import LOADERS
from tests.loader_admin.pages import Page, fields
from tests.loader_admin.transfers import deliver, fetch, listen, prices, save_export, work
from tests.loading import configure, load

URL = "sftp://feeds@files.example.com/out/*.csv"


@pytest.fixture(autouse=True)
def signed_in(client, admin, products):
    client.force_login(admin)


def save(client, address, **changes):
    typed = {name.replace("__", "."): value for name, value in changes.items()}
    return client.post(address, fields(client, address) | typed, follow=True)


@pytest.mark.parametrize(
    ("typed", "cron"),
    [
        ({"timing__every": ""}, None),
        ({"timing__every": "hourly"}, "0 * * * *"),
        ({"timing__every": "daily", "timing__time": "03:05"}, "5 3 * * *"),
        ({"timing__every": "weekdays"}, "0 5 * * 1-5"),
        ({"timing__every": "weekly", "timing__weekday": "0"}, "0 5 * * 0"),
        ({"timing__every": "cron", "fetch__schedule": "*/10 6-18 * * *"}, "*/10 6-18 * * *"),
    ],
)
def test_a_schedule_is_chosen_and_shown_again_as_it_was_chosen(client, products, typed, cron):
    address = f"/loaders/{products.pk}/"
    save(client, address, fetch__url=URL, **typed)
    assert LoaderConfig.objects.get().definition["fetch"].get("schedule") == cron
    assert fields(client, address).items() >= {name.replace("__", "."): text for name, text in typed.items()}.items()
    assert "Nothing has changed" in save(client, address).text


def test_the_next_three_times_follow_the_fields(client):
    typed = {"timing.every": "weekly", "timing.weekday": "2", "timing.time": "04:30", "fetch.timeZone": "Asia/Tokyo"}
    shown = client.get("/schedules/times/", typed).text
    assert shown.count("Tue ") == shown.count("04:30 JST") == 3
    assert "is not a time zone" in client.get("/schedules/times/", typed | {"fetch.timeZone": "Mars"}).text


def test_a_secret_is_kept_replaced_removed_and_dropped_with_a_word(client, products):
    address = f"/loaders/{products.pk}/"

    def secrets():
        return LOADERS.secrets_of(LoaderConfig.objects.get())["fetch_secrets"]

    refused = save(client, address, fetch__url=URL, fetch__password="hush", fetch__privateKey="hush\nkey", name="")
    assert "hush" not in refused.text and "Type it again" in refused.text
    save(client, address, fetch__url=URL, fetch__password="first", fetch__privateKey="a\r\nb")
    save(client, address, fetch__password="second")
    assert secrets() == {"password": "second", "private_key": "a\nb"}
    save(client, address, remove__fetch__privateKey="true")
    assert secrets() == {"password": "second"}
    assert "Dropped the stored password" in save(client, address, fetch__url=URL.replace("files", "other")).text
    assert secrets() == {}


@pytest.mark.parametrize(
    "secret",
    ["password: hush", "privateKey: |\n    hush\n    hush", "headers:\n    X-Key: hush", "headers: {X-Key: hush}"],
)
def test_refused_yaml_comes_back_without_its_secrets(client, products, secret):
    text = f"name: case\nfetch:\n  url: https://example.com/a\n  {secret}\n  review: true\n"
    shown = Page(save(client, f"/loaders/{products.pk}/yaml/", yaml=text)).fields["yaml"]
    assert "hush" not in shown and "review: true" in shown


def test_the_test_buttons_use_the_unsaved_fields_and_the_stored_secrets(client, peer, mail):
    server = peer("ftp")
    server.put("a.csv", prices(5))
    server.put("b.csv", prices(6), age=1)
    config = configure(fetch=server.remote("a.csv"))
    form = fields(client, f"/loaders/{config.pk}/") | {"fetch.url": server.remote("*.csv")["url"], "name": ""}
    assert (
        "Found 2 files. The newest is &quot;b.csv&quot;" in client.post(f"/loaders/{config.pk}/test-fetch/", form).text
    )
    assert "refused the user name" in client.post("/loaders/new/test-fetch/", form).text

    typed = {f"deliver.{key}": text for key, text in server.remote("catalog.csv").items()}
    assert "It works" in client.post("/exports/new/test/", fields(client, "/exports/new/") | typed).text
    assert (
        "It works" in client.post("/notices/new/test/", fields(client, "/notices/new/") | {"to": "a@example.com"}).text
    )
    assert mail.subjects() == ["A test from Loader Admin"]
    for address in ("/exports/new/", "/notices/new/"):
        assert "Fill in the address first" in client.post(f"{address}test/", fields(client, address)).text
    assert not config.processes.exists() and server.names() == ["a.csv", "b.csv"]


def test_an_export_starts_from_the_catalogs_filters_and_previews_its_file(client):
    load("sku,name,price,brand\nA,Jar,5,Kiln\nB,Mug,,Kiln\nC,Tee,9,Loom\n")
    listed = client.get("/catalog/", {"property": "brand", "value": "Kiln"}).text
    assert "/exports/new/?property=brand&amp;value=Kiln" in listed
    form = fields(client, "/exports/new/?property=brand&value=Kiln") | {"format": "shopify"}

    preview = client.post("/exports/new/preview/", form).text
    assert "<strong>1 row</strong>" in preview and "from brand" in preview
    assert ">B</a>: No usable value for Variant Price" in preview
    wrong = {"columns.0.key": "Vendor", "columns.0.value": "bradn"}
    assert "Did you mean" in client.post("/exports/new/preview/", form | wrong).text

    client.post("/exports/new/", form | {"name": "Shop"})
    export = SavedExport.objects.get()
    save(client, f"/exports/{export.pk}/")
    assert [version.stored for version in export.versions.all()] == [export.stored]
    save(client, f"/exports/{export.pk}/", format="woocommerce")
    assert "Vendor" not in SavedExport.objects.get().definition["columns"]


def test_a_notice_has_ticks_and_a_chat_address_that_is_checked_and_then_hidden(client):
    assert "Apprise does not know" in save(client, "/notices/new/", name="Team", to="slak://a/b").text
    unticked = dict.fromkeys(("on__failed", "on__held", "on__late"), "")
    assert "Tick at least one" in save(client, "/notices/new/", name="Team", to="a@example.com", **unticked).text
    saved = save(client, "/notices/new/", name="Team", to="slack://T1/B1/hush", on__late="", loaders__0="case")
    expected = {"name": "Team", "to": "slack://***", "events": ["failed", "held"], "loaders": ["case"]}
    assert Recipient.objects.get().definition == expected and "hush" not in saved.text
    assert "Nothing has changed" in save(client, f"/notices/{Recipient.objects.get().pk}/").text


def test_home_shows_what_has_failed_or_is_held_until_it_works(client, peer):
    folder = peer("file")
    listen("failed")
    configure(fetch=folder.remote("prices.csv"))
    load(prices(5, 3))
    save_export(deliver=folder.remote("catalog.csv"))
    deliver()
    save_export(deliver=folder.remote("catalog.csv"), filters={"id": "S00000"})
    held = deliver()
    fetch()
    work()
    home = client.get("/").text
    assert all(text in home for text in ("prices.csv does not exist", "less than half", "Notice to Buyers"))

    folder.put("prices.csv", prices(5, 3))
    client.post(f"/loaders/{LoaderConfig.objects.get().pk}/fetch/")
    client.post(f"/exports/deliveries/{held.pk}/approve/")
    Recipient.objects.all().delete()
    work()
    assert "Not running as it should" not in client.get("/").text
    assert "admin approved it" in client.get(f"/exports/{Delivery.objects.first().export_id}/deliveries/").text
