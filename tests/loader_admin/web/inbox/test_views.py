import pytest
from django.urls import reverse

from loader_admin import models
from loader_admin.services.assist.inbox import inbox_of
from tests.loading import apply, configure, load


@pytest.fixture
def adapter(products, client, operator):
    apply(adapters=[{"name": "acme", "typePath": "item:product"}])
    configure(adapter="acme")
    load("sku,Marke,color,price\n1,A,Gren,<25>x\n")
    client.force_login(operator)
    return models.Adapter.objects.get()


@pytest.fixture
def url(adapter):
    return reverse("adapter-inbox", args=[adapter.pk])


def ids(adapter):
    return {item.text: item.id for item in inbox_of(adapter).items}


def test_all_suggestions_are_accepted_at_once(client, adapter, url):
    suggested = client.get(url).context["suggested"]
    targets = {f"to-{item.id}": item.suggestion for item in suggested}
    page = client.post(url, {"map": "suggested", "suggested": [item.id for item in suggested], **targets}, follow=True)
    assert f"Saved {len(suggested)} decisions." in page.text
    assert list(ids(adapter)) == ["<25>x"]


def test_an_unreadable_replacement_is_refused_beside_its_field(client, adapter, url):
    item = ids(adapter)["<25>x"]
    response = client.post(url, {"map": item, f"to-{item}": "soon\0"})
    assert response.status_code == 400
    assert f'id="error-{item}" class="field-error w-100">&quot;soon&quot; is not a number' in response.text
    assert "<25>" not in response.text


def test_an_item_that_someone_has_decided_is_not_decided_again(client, adapter, url):
    posted = {"ignore": "selected", "selected": list(ids(adapter).values())}
    assert "Nothing to decide" in client.post(url, posted, follow=True).text
    assert "in the meantime" in client.post(url, posted).text


def test_a_viewer_reads_but_cannot_decide(client, adapter, url, viewer):
    client.force_login(viewer)
    page = client.get(url).text
    assert "Gren" in page
    assert 'name="ignore"' not in page
    assert client.post(url, {"ignore": ids(adapter)["Gren"]}).status_code == 403
    assert "Gren" in ids(adapter)


@pytest.mark.parametrize("feed", ["x", "\0", "9" * 30, "-1"])
def test_an_unknown_feed_is_not_found(client, url, feed):
    response = client.get(url, {"feed": feed})
    assert response.status_code == 404
    assert "Gren" not in response.text


def test_a_process_links_to_the_inbox_of_its_feed(client, url):
    process = models.LoaderProcess.objects.get()
    assert f"{url}?feed={process.feed_id}" in client.get(reverse("process-detail", args=[process.pk])).text
