import csv
from datetime import UTC, datetime

import pytest
from django.urls import reverse
from pytest_django.asserts import assertContains, assertNotContains, assertRedirects

from loader_admin.models import LoaderProcess, Status
from loader_admin.services.processes import actions
from loader_admin.web.processes.tags import duration
from tests.loading import configure, finish, load, queue

GOOD = "sku,name,price\nA,Jar,4\n"
BAD = "sku,name,price\nA,Jar,ask\nB,Pot,ask\nC,Cup,=<b>\n"


@pytest.fixture(autouse=True)
def signed_in(client, operator, products):
    client.force_login(operator)


def url(process, name="detail", *more):
    return reverse(f"process-{name}", args=[process.pk, *more])


def changed(process, **fields):
    LoaderProcess.objects.filter(pk=process.pk).update(**fields)
    return process


def states(page):
    return [phase.state for phase in page.context["timeline"]]


def test_the_list_filters_by_loader_status_and_date(client):
    other = configure("other")
    old = changed(load(GOOD), created_at=datetime(2020, 3, 1, 12, tzinfo=UTC))
    failed, waiting = load(BAD), queue(GOOD, "other")

    def found(**query):
        return list(client.get("/processes/", query).context["page"])

    assert found() == found(page="x") == [waiting, failed, old]
    assert found(config=other.pk) == [waiting]
    assert found(status="FAILED") == [failed]
    assert found(since="2020-03-01", until="2020-03-01") == [old]
    assertContains(client.get("/processes/", {"status": "CANCELLED"}), "No process matches")


@pytest.mark.parametrize("query", ["config=x", "config=%00", f"config={'9' * 30}", "status=x", "since=2026-13-01"])
def test_a_bad_filter_is_marked(client, query):
    assertContains(client.get(f"/processes/?{query}"), "field-error", status_code=400)


def test_the_page_follows_a_load_until_it_ends(client):
    process = queue(GOOD)
    page = client.get(url(process))
    assert set(states(page)) == {"waiting"}
    assertContains(page, "hx-trigger")

    page = client.get(url(changed(process, status=Status.RUNNING, activity="Parse", progress=0.4)))
    assert states(page)[:2] == ["running", "waiting"]
    assertContains(page, 'aria-valuenow="40"')

    page = client.get(url(finish(process)))
    assert set(states(page)) == {"done"}
    assertNotContains(page, 'hx-trigger="every')
    for number in range(1, len(process.steps) + 1):
        assertContains(page, reverse("step-detail", args=[process.pk, number]))


def test_a_completed_load_shows_its_counts_and_how_it_was_read(client):
    page = client.get(url(load("sku;name;price\nA;Jar;4,5\nB;Pot;3\n")))
    assertContains(page, '<dd class="count-created">2</dd>')
    assertContains(page, "/catalog/?type=item&amp;loader=case")
    assertContains(page, "<dt>Delimiter</dt><dd>Semicolon</dd>")
    assertContains(page, "<dt>Decimal comma</dt><dd>price</dd>")


def test_a_failure_gives_its_area_cause_and_examples(client):
    process = load(BAD)
    page = client.get(url(process))
    assert states(page)[-3:] == ["failed", "done", "not run"]
    for text in (
        "Some values could not be converted",
        "is the whole file",
        "The catalog is untouched",
        url(process, "error-rows"),
    ):
        assertContains(page, text)
    _, group, examples = page.context["problems"][0]
    assert (group.column, group.count, [issue["row"] for issue in examples]) == ("price", 3, [2, 4])
    assertNotContains(page, "<b>")


def test_a_failure_that_no_step_recorded_is_shown(client):
    page = client.get(url(finish(changed(queue(GOOD), foreground=True))))
    assertContains(page, "The command that ran this load was stopped. Nothing was written to the catalog.")


def test_a_load_that_waits_for_review_says_that_nothing_is_written(client):
    assertContains(client.get(url(load(GOOD, dry_run=True))), "Nothing has been written yet")


def test_a_cause_lists_all_its_issues_page_by_page(client):
    process = load("sku,name,price\n" + "".join(f"A{number},Jar,ask\n" for number in range(60)))
    page = client.get(url(process, "issues"), {"page": 2})
    assert [issue["row"] for issue in page.context["page"]] == list(range(52, 62))
    assert [client.get(url(process, "issues", number)).status_code for number in (0, 99)] == [404, 404]


def test_the_issues_download_as_harmless_csv(client, any_chunk_size):
    text = client.get(url(load(BAD), "issues-file")).getvalue().decode("utf-8-sig")
    errors = [row for row in csv.DictReader(text.splitlines()) if row["Severity"] == "error"]
    assert [(row["Row"], row["Value"]) for row in errors] == [("2", "ask"), ("3", "ask"), ("4", "'=<b>")]
    assert errors[0]["Step"] == "Construct Entities"


def test_the_raw_file_is_an_attachment_for_as_long_as_it_is_kept(client):
    process = queue("<html>", filename="page.html")
    response = client.get(url(process, "file"))
    assert response["Content-Disposition"] == 'attachment; filename="page.html"'
    assert (response["Content-Type"], response.getvalue()) == ("application/octet-stream", b"<html>")
    process.feed.file.delete()
    assert client.get(url(process, "file")).status_code == 404
    assertNotContains(client.get(url(process)), url(process, "file"))


def test_cancel(client):
    assertContains(client.post(url(queue(GOOD), "cancel"), follow=True), "This process was cancelled")
    assertContains(client.post(url(load(GOOD), "cancel"), follow=True), "cannot be cancelled")


@pytest.mark.parametrize(("choice", "is_reviewed"), [({}, True), ({"skip_review": "on"}, False)])
def test_rerun_loads_the_same_file(client, choice, is_reviewed):
    first = load(BAD)
    response = client.post(url(first, "rerun"), choice, follow=True)
    second = LoaderProcess.objects.exclude(pk=first.pk).get(feed=first.feed, dry_run=is_reviewed)
    assertRedirects(response, url(second))


def test_a_process_outlives_its_loader(client, products):
    process = load(GOOD)
    products.delete()
    page = client.post(url(process, "rerun"), follow=True)
    assertContains(page, "Its loader has been deleted")
    assertContains(page, "case (deleted)")
    assertNotContains(page, url(process, "rerun"))


def test_pruned_results_leave_the_timeline_without_links(client):
    process = changed(load(BAD), results="")
    page = client.get(url(process, "issues"), follow=True)
    assertContains(page, "have been pruned")
    assertContains(page, "3 errors")
    assertNotContains(page, "/steps/")
    assert client.get(url(process, "issues-file")).status_code == 404


def test_an_undo_has_no_file(client):
    first = load(GOOD)
    undo = actions.undo(first, None)
    assertContains(client.get(url(undo)), f"Undo of load {first.pk}")
    assertContains(client.get("/processes/"), f"Undo {undo.pk}")
    assert client.get(url(undo, "file")).status_code == 404


@pytest.mark.parametrize("action", ["cancel", "rerun"])
def test_a_viewer_sees_but_cannot_act(client, viewer, action):
    process = queue(GOOD) if action == "cancel" else load(GOOD)
    assertContains(client.get(url(process)), url(process, action))
    assert client.get(url(process, action)).status_code == 405
    client.force_login(viewer)
    assertNotContains(client.get(url(process)), url(process, action))
    assert client.post(url(process, action)).status_code == 403


@pytest.mark.parametrize("name", ["detail", "issues", "issues-file", "file"])
def test_a_missing_process_is_not_found(client, name):
    assert client.get(reverse(f"process-{name}", args=[10**30])).status_code == 404


def test_durations_are_short_and_round():
    assert list(map(duration, (0, 0.25, 0.9999, 59.99, 125))) == ["1 ms", "250 ms", "1.0 s", "1 min 0 s", "2 min 5 s"]
