import json
from dataclasses import replace

import pytest
from django.urls import reverse

from tests.loading import configure, load

FEED = "sku,name,price,shelf\nA,<b>Jar</b>,$1,x\nB,Mug,ask,y\n"
CONSTRUCT = 9


@pytest.fixture
def get(client, viewer, products):
    client.force_login(viewer)
    return lambda name, *args, **query: client.get(reverse(name, args=args), query)


def test_every_step_has_a_page_that_says_what_it_does(get):
    configure(onRowError="skip")
    process = load(FEED)
    for number in range(1, len(process.steps) + 1):
        page = get("step-detail", process.pk, number)
        assert page.context["description"]
        assert "&lt;b&gt;Jar" in page.text
        assert "<b>Jar" not in page.text


def test_old_values_and_issues_are_shown_and_filters_are_kept(get):
    process = load(FEED)
    page = get("step-detail", process.pk, CONSTRUCT, show="issues", page=1).text
    assert 'data-row="3" data-column="price" class="is-error"' in page
    assert "was ask" in page
    assert '?show=changed&amp;column=price">price</a> (2)' in page
    assert 'data-row="2"' not in page
    assert f'{reverse("step-detail", args=[process.pk, CONSTRUCT - 1])}?show=issues"' in page


@pytest.mark.parametrize("typed", ["B", "k:B"])
def test_an_id_is_found_with_or_without_its_prefix(get, typed):
    configure(idPrefix="k:")
    assert [row.number for row in get("step-detail", load(FEED).pk, 1, id=typed).context["grid"].rows] == [3]


def test_odd_filters_get_a_page(get):
    process = load(FEED)
    for key in ("show", "column", "row", "id", "page"):
        for value in ("\0", "9" * 40, "-1", "^.*$"):
            assert get("step-detail", process.pk, CONSTRUCT, **{key: value}).status_code == 200


def test_a_step_or_process_that_does_not_exist(get):
    process = load(FEED)
    for args in ((process.pk, 0), (process.pk, 99), (10**30, 1)):
        assert get("step-detail", *args).status_code == 404


def test_a_step_without_rows(get):
    process = load("sku,name\n")
    page = get("step-detail", process.pk, 1).text
    assert "This step has no rows" in page
    assert "no data rows" in page
    assert get("process-error-rows", process.pk).status_code == 404


def test_a_step_that_stopped_midway(get, settings):
    settings.LIMITS = replace(settings.LIMITS, chunk_rows=1)
    configure(conditionalColumns=[{"toProperty": "brand", "conditions": [{"conditional": "{gone}", "value": "x"}]}])
    process = load(FEED)
    assert "after 1 of its 2 rows" in get("step-detail", process.pk, len(process.steps)).text


def test_pruned_results(get):
    process = load(FEED)
    process.results = ""
    process.save()
    for response in (get("step-detail", process.pk, 1), get("process-error-rows", process.pk)):
        assert response.status_code == 410
        assert "cleared away" in response.text


def test_downloads(get):
    process = load(FEED)
    step = get("step-file", process.pk, CONSTRUCT)
    assert "loader-process-step-Construct Entities.json" in step["Content-Disposition"]
    assert json.loads(b"".join(step))["errors"][0]["rowNumber"] == 3
    rows = get("process-error-rows", process.pk)
    assert "feed-errors.csv" in rows["Content-Disposition"]
    assert b"".join(rows).endswith(b",B,Mug,ask,y\r\n")
