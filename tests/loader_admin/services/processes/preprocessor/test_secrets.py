import io
import json
import logging

import pytest
from django.core.files.storage import default_storage
from django.core.management import call_command
from django.db import connection
from django.urls import reverse

from loader_admin.services.processes.report import process_json
from tests.loading import load

FEED = "sku,name\nA,Jar\n"
SECRETS = {"bearerToken": "sesame-0123456789-0123456789", "apiKey": "hunter2-abcdef"}
SENT = (f"Bearer {SECRETS['bearerToken']}", SECRETS["apiKey"])


@pytest.fixture
def url(use, client, admin):
    client.force_login(admin)
    return f"/api/v1/loader-configs/{use(**SECRETS).pk}/"


def sent(service):
    assert load(FEED).status == "COMPLETED"
    return service.headers[-1]["Authorization"], service.headers[-1]["x-api-key"]


def database():
    with connection.cursor() as cursor:
        for table in connection.introspection.table_names():
            cursor.execute(f'SELECT * FROM "{table}"')
            yield from map(repr, cursor.fetchall())


@pytest.mark.parametrize(
    "answer",
    [
        lambda quoted: {"error": quoted},
        lambda quoted: (401, quoted.encode(), {}),
        lambda quoted: (401, ("." * 285 + quoted).encode(), {}),
        lambda quoted: {"error": "." * 1985 + quoted},
    ],
)
def test_secrets_and_the_token_show_nowhere_though_the_service_quotes_them(url, service, client, caplog, answer):
    caplog.set_level(logging.DEBUG)
    service.answer = lambda request: answer(f"{SENT[0]} {SENT[1]} {request['pipelineToken']}")
    process = load(FEED)
    assert "[hidden]" in process.failure["message"]
    dump = io.StringIO()
    call_command("dump", stdout=dump)
    pages = [reverse(name, args=[process.config_id]) for name in ("config-edit", "config-yaml", "config-versions")]
    replies = [client.get(url).text, *(client.get(page).text for page in pages)]
    shown = "".join([*replies, dump.getvalue(), json.dumps(process_json(process)), caplog.text, *database()])
    assert (service.url in shown, service.requests[0]["pipelineToken"] in shown) == (True, False)
    files = [default_storage.open(call.reply).read().decode() for call in process.calls.exclude(reply="")]
    assert [word for word in ("sesame", "hunter2") if word in shown + "".join(files)] == []


def test_saving_without_the_secrets_keeps_them(url, use, service, client):
    moved = {"endpoint": f"{service.url}/v2", "bearerToken": None}
    assert client.put(url, client.get(url).json(), "application/json").status_code == 200
    assert client.patch(url, {"idPrefix": "x"}, "application/json").status_code == 200
    assert client.patch(url, {"preprocessor": moved}, "application/json").status_code == 200
    use(batchSize=5)
    assert sent(service) == SENT


def test_a_secret_can_be_replaced_or_removed(url, use, service):
    use(bearerToken="", apiKey="other")
    assert sent(service) == (None, "other")


def test_another_host_drops_the_secrets_that_are_not_given_again(url, use, service):
    use(endpoint=service.url.replace("127.0.0.1", "localhost"), apiKey="other")
    assert sent(service) == (None, "other")
    use()
    assert sent(service) == (None, None)


def test_a_secret_that_is_refused_is_not_quoted(url, service, client):
    preprocessor = {"endpoint": service.url, "apiKey": "hunter2\nX-Other: 1"}
    response = client.patch(url, {"preprocessor": preprocessor}, "application/json")
    assert (response.status_code, "apiKey" in response.text, "hunter2" in response.text) == (400, True, False)


def test_only_an_administrator_sets_an_endpoint(url, service, client, operator):
    client.force_login(operator)
    assert client.patch(url, {"preprocessor": {"endpoint": service.url}}, "application/json").status_code == 403
