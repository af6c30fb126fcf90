"""Every form that posts is safe to send twice."""

import re
from html.parser import HTMLParser
from unittest.mock import Mock
from urllib.parse import urljoin, urlsplit

import pytest
from django.apps import apps
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import transaction
from django.urls import resolve
from django.utils.html import conditional_escape

from tests.crawling import crawl
from tests.loader_admin.pages import Page
from tests.loader_admin.transfers import listen, save_export
from tests.loading import apply, configure, load

FILE = b"sku,name,price\nN,Pan,4\n"
TYPED = {"label": "Fresh", "name": "Fresh", "options": "Fresh"}


class Buttons(HTMLParser):
    def __init__(self, form):
        super().__init__()
        self.presses, self.files = [], []
        self.feed(form)

    def handle_starttag(self, tag, attrs):
        attrs = dict(attrs)
        if tag == "button" and attrs.get("type") != "button" and "disabled" not in attrs:
            self.presses.append({attrs["name"]: attrs.get("value", "")} if "name" in attrs else {})
        if tag == "input" and attrs.get("type") == "file":
            self.files.append(attrs["name"])


class Drawn:
    status_code = 200

    def __init__(self, text):
        self.text = text


def submissions(url, text):
    """The address, the fields and the file fields of each button's press on a page."""
    for start, form in re.findall(r'<form([^>]*method="post"[^>]*)>(.*?)</form>', text, re.S):
        if 'id="fix-form"' in start:
            continue  # its fields arrive later, and test_views.py of the fixes sends them twice
        action = re.search(r' action="([^"]*)"', start)
        filled = Page(Drawn(re.sub(r'<input type="checkbox" id=[^>]*>', "", form))).fields
        filled |= {name: value for name, value in TYPED.items() if filled.get(name) == ""}
        buttons = Buttons(form)
        for press in buttons.presses:
            yield urljoin(url, action[1] if action else ""), filled | press, buttons.files


def everything():
    return {model: list(model.objects.values()) for model in apps.get_app_config("loader_admin").get_models()}


@pytest.fixture
def pages(client, admin, products):
    apply(
        adapters=[{"name": "acme", "typePath": "item:product"}, {"name": "spare", "typePath": "item"}],
        projects=[{"identifier": "fall"}],
        assortments=[{"identifier": "west"}],
    )
    configure(adapter="acme", fetch={"url": "file:///prices.csv"})
    save_export()
    listen("failed")
    load("sku,name,color,Marke\nA,Jar,Dusk,Oak\n")
    failed = load("sku,name,price\nA,Jar,ask\n")
    load("sku,name,width\nA,Jar,4\n")
    client.force_login(admin)

    def text_of(url):
        response = client.get(url, follow=True)
        return response.text if "text/html" in response["Content-Type"] else ""

    dropped = client.post("/files/drop/", {"files": SimpleUploadedFile("new.csv", FILE)})["Location"]
    guided = f"/first-load/{dropped.rpartition('=')[2]}/columns/?supplier=New"
    return list(crawl(text_of, dropped, guided, f"/processes/{failed.pk}/fixes/?cause=1"))


def test_the_second_of_two_gets_the_first_ones_answer_and_changes_nothing(client, pages, monkeypatch):
    monkeypatch.setattr("django.db.models.fields.files.FieldFile.delete", Mock())  # no rollback would bring it back

    def send(address, fields, files):
        response = client.post(address, fields | {name: SimpleUploadedFile("new.csv", FILE) for name in files})
        said = [str(message) for message in client.get("/").context["messages"]]
        return response.status_code, response.get("Location"), said, everything()

    tried, acted = set(), set()
    for _, url, text in pages:
        for address, fields, files in submissions(url, text):
            route = resolve(urlsplit(address).path).view_name
            if route == "logout" or (key := (address, *fields)) in tried:
                continue
            tried.add(key)
            with transaction.atomic():
                before = everything()
                first = send(address, fields, files)
                assert send(address, fields, files) == first, address
                if first[-1] != before:
                    acted.add(route)
                transaction.set_rollback(True)
    assert {"process-rerun", "process-undo", "process-approve", "config-duplicate", "adapter-delete"} - acted == set()
    assert {
        "drop-files",
        "guided-columns",
        "adapter-inbox",
        "type-new",
        "option-set-detail",
        "config-fetch",
        "export-deliver",
        "export-pull-address",
    } - acted == set()


def test_a_form_acts_again_from_a_new_page_or_with_another_file(client, admin, products):
    client.force_login(admin)
    for contents in ([FILE, FILE, FILE.replace(b"4", b"5")], [FILE]):
        form = Page(client.get("/processes/start/")).fields
        for content in contents:
            client.post("/processes/start/", form | {"file": SimpleUploadedFile("new.csv", content)})
    assert products.processes.count() == 3


def test_the_users_pages_say_the_same_to_a_second_click(client, admin):
    client.force_login(admin)

    def said(url, **fields):
        token = {"csrfmiddlewaretoken": Page(client.get("/password/")).fields["csrfmiddlewaretoken"]}
        first, second = (client.post(url, fields | token, follow=True).context["messages"] for _ in range(2))
        assert [message.message for message in first] == [message.message for message in second]
        return [conditional_escape(message.message) for message in second]

    secret = "a long passphrase"
    assert said("/admin/users/new/", username="new", password1=secret, password2=secret) == [
        "&quot;new&quot; is saved."
    ]
    (refused,) = said(f"/admin/users/{admin.pk}/delete/")
    assert "That would leave no" in refused
