import html
import threading

import pytest
from django.urls import reverse

from loader_admin.models import LoaderConfig
from loader_admin.services.assist import preprocessor_trial
from loader_admin.services.rules.loaders import LOADERS
from loader_admin.web.editors.secrets import without_secrets
from tests.loader_admin.pages import Page, fields
from tests.loading import configure, load

TOKEN, KEY = "s3cret-token", 's3cret"key'
FEED = "sku;name\n" + "".join(f"A{number};Jar, tall\n" for number in range(8))


@pytest.fixture
def config(client, admin, products, service):
    client.force_login(admin)
    return configure(preprocessor={"endpoint": service.url, "bearerToken": TOKEN, "apiKey": KEY, "batchSize": 0})


def secrets_of(config):
    return LOADERS.secrets_of(config).get("secrets", {})


def post(client, config, route, extra=(), **settings):
    form = fields(client, reverse("config-edit", args=[config.pk])) | dict(extra)
    form |= {f"preprocessor.{key}": value for key, value in settings.items()}
    response = client.post(reverse(f"config-{route}", args=[config.pk]), form, follow=True)
    assert response.status_code == 200
    assert "s3cret" not in response.text
    config.refresh_from_db()
    return response


def test_secrets_are_kept_replaced_and_removed(client, config):
    assert post(client, config, "edit").text.count("One is stored") == 2
    assert secrets_of(config) == {"bearer_token": TOKEN, "api_key": KEY}
    page = post(client, config, "edit", {"remove.preprocessor.apiKey": "true"}, bearerToken="s3cret-2").text
    assert secrets_of(config) == {"bearer_token": "s3cret-2"}
    assert "Saved." in page
    assert "Dropped" not in page


def test_another_host_drops_the_secrets_and_says_so(client, config):
    page = post(client, config, "edit", endpoint="http://localhost:8117/a", apiKey="s3cret-2").text
    assert "Dropped the stored bearer token." in page
    assert secrets_of(config) == {"api_key": "s3cret-2"}


def test_the_delimiter_is_tested_saved_and_shown(client, config, service):
    assert "a load could use its reply" in post(client, config, "trial", delimiter="tab").text
    assert service.requests[-1]["data"]["rows"][1] == "A-2\tLamp, black\t39.50"
    assert Page(post(client, config, "edit", delimiter="tab")).fields["preprocessor.delimiter"] == "tab"
    assert set(Page(post(client, config, "edit", delimiter=";;")).errors) == {"preprocessor.delimiter"}


def test_an_empty_endpoint_means_none(client, config):
    post(client, config, "edit", endpoint="", batchSize="5")
    assert ("preprocessor" in config.definition, config.secrets) == (False, "")


def test_a_refused_form_does_not_show_a_typed_secret(client, config):
    response = post(client, config, "edit", batchSize="many", bearerToken="s3cret-2", apiKey="s3cret-ü")
    assert set(Page(response).errors) == {"preprocessor.batchSize", "preprocessor.apiKey"}
    assert "Type it again" in response.text


@pytest.mark.parametrize(
    ("typed", "shown"),
    [
        ("a:\n  apiKey: s3cret, x}\n  b: 1", "a:\n  apiKey: null\n  b: 1"),
        ("a:\r\n  apiKey: >-\r\n    s3cret\r\n\r\n    more\r\n  b: 1", "a:\r\n  apiKey: null\n  b: 1"),
        ("apiKey:\n  s3cret\nb: 1", "apiKey: null\nb: 1"),
        ("a: {bearerToken: s3cret, apiKey: 's3,''}'}", "a: {bearerToken: null, apiKey: null}"),
        ('{\n "apiKey": "s3\\"cret",\n "b": 1}', '{\n "apiKey": null,\n "b": 1}'),
        ('bearer_token: "s3cret', "bearer_token: null"),
        ('apiKey: ""\nb: 1', 'apiKey: ""\nb: 1'),
    ],
)
def test_secrets_are_taken_out_of_yaml(typed, shown):
    assert without_secrets(typed) == shown


def test_refused_yaml_is_shown_without_its_secret_and_then_keeps_the_stored_one(client, config):
    address = reverse("config-yaml", args=[config.pk])
    form = fields(client, address)
    form["yaml"] = form["yaml"].replace("  endpoint:", "  apiKey: s3cret-2\n  batchSize: many\n  endpoint:")
    response = client.post(address, form)
    assert "s3cret" not in response.text
    form = Page(response).fields
    assert client.post(address, form | {"yaml": form["yaml"].replace("many", "2")}).status_code == 302
    assert secrets_of(LoaderConfig.objects.get())["api_key"] == KEY


def test_a_test_sends_a_few_rows_under_the_unsaved_settings(client, config, service):
    load(FEED)
    service.answer = lambda request: request | {"seen": [TOKEN, KEY, "s3cret-2"]}
    page = post(client, config, "trial", batchSize="2", bearerToken="s3cret-2").text
    rows = ['A0,"Jar, tall"', 'A1,"Jar, tall"']
    assert service.requests[-1]["data"] == {"size": len(FEED), "header": ["sku", "name"], "rows": rows}
    assert (service.headers[-1]["Authorization"], service.headers[-1]["x-api-key"]) == ("Bearer s3cret-2", KEY)
    assert "a load could use its reply" in page
    assert secrets_of(config)["bearer_token"] == TOKEN


def test_a_test_gives_another_host_no_stored_secret(client, config, service):
    post(client, config, "trial", endpoint=service.url.replace("127.0.0.1", "localhost"))
    assert "Authorization" not in service.headers[-1]


def test_a_test_sends_a_small_document_whole(client, config, service):
    load('[{"sku": "A1"}]', filename="feed.json")
    post(client, config, "trial")
    assert [request["data"]["rawData"] for request in service.requests] == ['[{"sku": "A1"}]'] * 2


def test_an_unfinished_new_loader_can_be_tested(client, config, service):
    form = fields(client, reverse("config-new"))
    assert "Fill in the address" in client.post(reverse("config-trial"), form).text
    assert "made-up rows" in client.post(reverse("config-trial"), form | {"preprocessor.endpoint": service.url}).text
    assert len(service.requests) == 1


@pytest.mark.parametrize(
    ("answer", "settings", "said"),
    [
        ({"error": f"Bad key {KEY}"}, {}, "The service says: Bad key [hidden]"),
        ((401, {"why": KEY}, {}), {}, "401 Unauthorized"),
        ({"data": {"rows": ["a,b"]}}, {}, "has 2 values, but the header has 3"),
        ({"taken": "\ud800"}, {"async": "true"}, "A test awaits no callback"),
        ({}, {"timeoutMs": "soon"}, "Nothing was sent"),
    ],
)
def test_a_test_says_what_came_of_it(client, config, service, answer, settings, said):
    service.answer = lambda request: answer
    assert said in html.unescape(post(client, config, "trial", **settings).text)


def test_a_test_does_not_wait_as_long_as_a_load(client, config, service, monkeypatch):
    monkeypatch.setattr(preprocessor_trial, "LONGEST_WAIT_SECONDS", 0.1)
    done = threading.Event()
    service.answer = lambda request: done.wait(30) and request
    assert "0.1 seconds that a test waits" in post(client, config, "trial").text
    done.set()


def test_only_an_administrator_sends_a_test(client, config, operator, service):
    client.force_login(operator)
    response = client.post(reverse("config-trial", args=[config.pk]), {"preprocessor.endpoint": service.url})
    assert (response.status_code, service.requests) == (403, [])


def process_page(client, service, content=FEED, filename="feed.csv", **settings):
    configure(preprocessor={"endpoint": service.url, **settings})
    return client.get(reverse("process-detail", args=[load(content, filename=filename).pk])).text


def test_a_process_lists_its_latest_batches_and_says_that_rows_were_renumbered(client, config, service):
    service.answer = lambda request: {"data": {"rows": []}} if request["batch"] == 1 else request
    page = process_page(client, service, batchSize=1)
    for said in ("8 of 8 batches answered", "3 earlier batches", "Batch 4<", "rows were renumbered"):
        assert said in page
    assert "Batch 3<" not in page


def test_a_process_shows_the_services_error(client, config, service):
    service.answer = lambda request: {"error": "<No stock>"} if request["batch"] == 2 else request
    card = process_page(client, service, batchSize=3).partition('id="preprocessor"')[2].partition("</section>")[0]
    assert "batch 2 of 3: The service says: &lt;No stock&gt;" in card


@pytest.mark.parametrize("is_async", [False, True])
@pytest.mark.parametrize(("content", "filename"), [(FEED, "feed.csv"), ('[{"sku": "A1"}]', "feed.json")])
def test_a_document_is_preprocessed_before_it_is_parsed(client, config, service, content, filename, is_async):
    page = process_page(client, service, content, filename, **{"async": is_async})
    steps = page.partition('id="timeline"')[2]
    assert (steps.index("Preprocessor") < steps.index("Parse")) == (filename == "feed.json")
    assert ("Its callback is awaited until" in page) == is_async
