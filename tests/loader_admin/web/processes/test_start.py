from dataclasses import replace

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from pytest_django.asserts import assertContains, assertRedirects

from loader_admin.models import Feed, LoaderProcess
from tests.loading import configure, finish, stored

START = "/processes/start/"


@pytest.fixture
def send(client, operator, products):
    client.force_login(operator)

    def post(content=b"sku,name\nA,Jar\n", name="feed.csv", **fields):
        return client.post(START, {"config": products.pk, "file": SimpleUploadedFile(name, content), **fields})

    return post


def test_an_upload_leads_to_its_process_and_then_to_its_review(send, client, operator):
    review = send().url
    process = LoaderProcess.objects.get()
    assertRedirects(client.get(review), f"/processes/{process.pk}/")
    assert (finish(process).started_by, process.status, stored()) == (operator, "AWAITING_REVIEW", {})
    assert client.get(f"/processes/{process.pk}/", headers={"HX-Request": "true"})["HX-Redirect"] == review
    assertContains(client.get(review), "Approve")


def test_a_review_can_be_left_out(send):
    response = send(skip_review="on")
    assertRedirects(response, f"/processes/{finish(LoaderProcess.objects.get()).pk}/")
    assert stored()["A"]["name"] == "Jar"


def test_the_loader_is_chosen_already(send, client, products):
    assertContains(client.get(START), f'value="{products.pk}" selected')
    other = configure("other")
    assertContains(client.get(START, {"config": other.pk}), f'value="{other.pk}" selected')
    assertContains(client.get(START, {"config": "\0x"}), "Choose a loader")


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"file": ""}, "Choose a file"),
        ({"content": b""}, "This file is empty"),
        ({"config": ""}, "Choose the loader"),
        ({"config": "9" * 30}, "This loader is gone"),
    ],
)
def test_an_error_is_beside_its_field(send, given, message):
    assertContains(send(**given), f'<div class="field-error">{message}', status_code=400)
    assert not Feed.objects.exists()


def test_a_file_over_the_limit_is_refused(send, settings):
    settings.LIMITS = replace(settings.LIMITS, csv_bytes=5)
    assert "larger than the limit" in send().context["form"].errors["file"][0]
    assert not Feed.objects.exists()


def test_without_a_loader_it_says_what_to_do(client, operator):
    client.force_login(operator)
    assertContains(client.get(START), "There is no loader yet")


def test_a_viewer_cannot_start_a_load(send, client, viewer):
    client.force_login(viewer)
    assert (client.get(START).status_code, send().status_code) == (403, 403)
