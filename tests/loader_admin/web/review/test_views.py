import csv
import io

import pytest
from pytest_django.asserts import assertContains, assertNotContains, assertRedirects

from loader_admin.models import LoaderProcess
from loader_admin.services.processes import actions
from tests.loading import apply, configure, finish, load, stored

HEADER = "sku,name,price,Width,region,Colour\n"
FIRST = HEADER + "A,Jar,10,5 cm,Europe,red\nB,Mug,4,,na,red\nC,Pot,0,,,\nD,Pan,1,,,\nE,Lid,1,,,\n"
SECOND = HEADER + "A,Jar,11,6 cm,na,red\nB,<b>Cup,-4,,,Mauve\nC,Pot,2,,,\nE,Lid,free,,,\nF,=Tin,3,,,\nG,Box,,,,\n"


@pytest.fixture(autouse=True)
def signed_in(client, operator, products):
    configure(onRowError="skip", federatedMappings={"color": "Colour"}, propertiesToRemove=["sku", "Colour"])
    client.force_login(operator)


@pytest.fixture
def waiting():
    load(FIRST)
    return load(SECOND, dry_run=True)


def url(process, action="review"):
    return f"/processes/{process.pk}/{action}/"


def listed(client, process, **query):
    return [row["id"] for row in client.get(url(process), query).context["rows"]]


def test_each_figure_lists_what_it_counts(client, any_chunk_size, waiting):
    review = client.get(url(waiting)).context["review"]
    assert {slug: dict(+tally) for slug, tally in review.figures.per_property().items()} == {
        "name": {"changed": 1},
        "price": {"created": 1, "changed": 3, "skipped": 1},
        "width": {"changed": 1},
        "region": {"changed": 1, "cleared": 1},
        "color": {"not-stored": 1},
    }
    assert (review.figures.cleared, review.figures.values_not_stored) == (1, 1)
    expected = {"": "ABCFG", "create": "FG", "update": "ABC", "cleared": "B", "missing": "D", "moves": "CBAA"}
    assert {show: "".join(listed(client, waiting, show=show)) for show in expected} == expected
    assert listed(client, waiting, show="created", property="price") == ["F"]
    assert listed(client, waiting, show="changed", property="region") == ["A"]
    assert listed(client, waiting, show="moves", property="width") == ["A"]
    for show, code in {"skipped": "unreadable-value", "not-stored": "unknown-option"}.items():
        problems = client.get(url(waiting), {"show": show}).context["problems"]
        assert [group.kind.code for _, group, _ in problems] == [code]


def test_values_have_labels_units_and_their_row(client, waiting):
    page = client.get(url(waiting))
    for text in ("<del>Europe</del>", "<ins>North America</ins>", "<ins>60\xa0mm</ins>", "&lt;b&gt;Cup", "1/?row=2"):
        assertContains(page, text)
    for text in ("From zero", "+10.0%", "\N{MINUS SIGN}200.0%"):
        assertContains(client.get(url(waiting), {"show": "moves"}), text)


def test_pages_reach_across_row_groups(client):
    process = load("sku,name\n" + "".join(f"{number:04},Jar\n" for number in range(2_030)), dry_run=True)
    assert listed(client, process, page=101) == [f"{number:04}" for number in range(2_000, 2_020)]


@pytest.mark.parametrize("show", ["", "\0", "moves", "missing", "created", "skipped", "create:x", "created:("])
def test_odd_filters_list_nothing(client, show):
    page = client.get(url(load(FIRST)), {"show": show, "property": "\0(", "page": "9" * 30})
    assertContains(page, "There are none of these")


def test_the_difference_has_a_line_for_each_value_and_no_formula(client, waiting):
    lines = list(csv.reader(io.StringIO(client.get(url(waiting, "review/file")).getvalue().decode("utf-8-sig"))))
    assert ["update", "item", "A", "Jar", "2", "width", "50 mm", "60 mm"] in lines
    assert ["update", "item", "B", "<b>Cup", "3", "price", "4", "-4"] in lines
    assert ["update", "item", "B", "<b>Cup", "3", "region", "na", ""] in lines
    assert ["create", "item", "F", "'=Tin", "6", "name", "", "'=Tin"] in lines
    assert (len(lines), lines[-1][:3]) == (14, ["missing", "", "D"])


def test_it_says_what_another_loader_created_and_why_it_is_held(client):
    load(FIRST)
    configure("other", guards={"maxChangePercent": {"price": 30}})
    held = load("sku,name,price\nA,Jar,100\nZ,Urn,1\n", "other")
    for text in ("1 of the changed was created by another loader", "maxChangePercent"):
        assertContains(client.get(url(held)), text)
    assert listed(client, held, show="foreign") == ["A"]


def test_members_are_counted_and_listed_by_assortment(client):
    apply(projects=[{"identifier": "fall"}], assortments=[{"identifier": "eu", "name": "Europe", "project": "fall"}])
    configure(loadType=["ITEM", "ASSORTMENT"], onRowError="skip")
    load("sku,name,assortmentId\nA,Jar,eu\nB,Mug,eu\n")
    process = load("sku,name,assortmentId,price\nA,Jar,eu,free\nC,Pot,eu,1\n")
    assert listed(client, process, show="delete:assortment:eu") == ["B"]
    for text in ("Removed from fall › Europe", "1 member is removed"):
        assertContains(client.get(url(process)), text)
    for text in ("show=delete:assortment%3Aeu", "restores 1 member that it removed"):
        assertContains(client.get(f"/processes/{process.pk}/"), text)


def test_a_double_click_approves_once(client, waiting):
    for _ in range(2):
        assertNotContains(client.post(url(waiting, "approve"), {"digest": waiting.digest}, follow=True), "alert-danger")
    finish(waiting)
    page = client.post(url(waiting, "approve"), {"digest": waiting.digest}, follow=True)
    assertNotContains(page, "alert-danger")
    assertContains(page, "by operator")
    assert stored()["A"]["price"] == 11


def test_only_what_was_seen_is_approved(client, waiting):
    seen = {"digest": waiting.digest}
    load("sku,price,Colour\nA,99,red\n")
    client.post(url(waiting, "approve"), seen)
    assertContains(client.get(url(finish(waiting))), "has changed since the review")
    assertContains(client.post(url(waiting, "approve"), seen, follow=True), "no longer those that you saw")
    assert (finish(waiting).status, stored()["A"]["price"]) == ("AWAITING_REVIEW", 99)


def test_a_discarded_load_cannot_be_approved(client, waiting):
    for _ in range(2):
        assertNotContains(client.post(url(waiting, "cancel"), follow=True), "alert-danger")
    assertContains(client.post(url(waiting, "approve"), {"digest": waiting.digest}, follow=True), "not waiting")


def test_an_undo_happens_once_and_says_what_it_left_alone(client):
    load(FIRST)
    second = load(SECOND)
    load("sku,price,Colour\nA,99,red\n")
    assertContains(client.get(url(second)), "deletes 2 entities that it created and puts back the earlier values of 3")
    (address,) = {client.post(url(second, "undo")).url for _ in range(2)}
    undo = finish(second.undos.get())
    assertContains(client.get(address), "price is not changed back")
    assertContains(client.get(url(second)), f"Undone by undo {undo.pk}")
    assertNotContains(client.get(url(second)), url(second, "undo"))
    assert listed(client, undo, show="delete") == ["F", "G"]
    assertContains(client.post(url(undo, "undo"), follow=True), "An undo cannot be undone")


def test_a_viewer_only_looks(client, viewer, waiting):
    client.force_login(viewer)
    assertNotContains(client.get(url(waiting)), url(waiting, "approve"))
    assert [client.post(url(waiting, action)).status_code for action in ("approve", "undo")] == [403, 403]


def test_a_pruned_change_set_is_said(client):
    process = load(FIRST)
    LoaderProcess.objects.update(changes="")
    assertRedirects(client.get(url(process)), f"/processes/{process.pk}/")
    assertContains(client.get(url(process), follow=True), "Its changes have been pruned")
    assertContains(client.get("/catalog/entity/?id=A"), "the history ends here")
    assert client.get(url(process, "review/file")).status_code == 404
    assert client.get(f"/api/v1/loader-processes/{process.pk}/changes/").status_code == 409
    assert client.get("/api/v1/entities/history/?id=A").json()["results"][0]["change"] is None


def test_a_history_is_paged_from_the_newest(client, operator, monkeypatch):
    monkeypatch.setattr("loader_admin.services.processes.history.PAGE_SIZE", 2)
    first, second = load(FIRST), load(SECOND, user=operator)
    undo = finish(actions.undo(second, operator))
    page = client.get("/catalog/entity/?id=A")
    for text in (f"Undo of load {second.pk}", "<del>10</del>", "by operator", f"{second.pk}/steps/1/?row=2"):
        assertContains(page, text)
    assertContains(page, f"from={first.pk}#history")
    assertContains(client.get("/catalog/entity/?id=A&from=999"), "No change is on record")
    newest = client.get("/api/v1/entities/history/?id=A").json()
    assert [event["process"] for event in newest["results"]] == [undo.pk, second.pk]
    assert newest["results"][0]["change"]["values"][0] == {"property": "price", "before": 11, "after": 10}
    oldest = client.get(newest["next"]).json()
    assert ([event["change"]["action"] for event in oldest["results"]], oldest["next"]) == (["create"], None)
    statuses = {"": 400, "id=%00": 400, "id=Z": 404, "id=A&from=x": 200}
    assert {query: client.get(f"/api/v1/entities/history/?{query}").status_code for query in statuses} == statuses


def test_the_api_pages_the_changes(client, waiting):
    page = client.get(f"/api/v1/loader-processes/{waiting.pk}/changes/", {"pageSize": 2, "page": 2}).json()
    assert page["count"] == 5
    assert page["results"][0] == {
        "scope": "item",
        "federatedId": "C",
        "action": "update",
        "row": 4,
        "values": [{"property": "price", "before": 0, "after": 2}],
    }


def test_every_value_that_is_not_stored_is_counted(products, client, operator):
    apply(
        entityTypes=[{"path": "item:product", "properties": [{"slug": "brand", "type": "string", "level": "family"}]}]
    )
    ids = {"federatedId": None, "itemFamilyFederatedId": "style", "itemOptionFederatedId": "sku", "optionName": "sku"}
    configure(federatedMappings=ids)
    pictures = "".join(f"T,,,https://example.com/{number}.jpg,,,\n" for number in range(5))
    process = load(f"style,sku,name,link,color,shelf,fabricWeight\nT,T1,Tee,,Puce,a,1\nT,T2,Tee,,Red,b,\n{pictures}")
    client.force_login(operator)
    figures = client.get(f"/processes/{process.pk}/review/").context["review"].figures
    assert (figures.values_not_stored, figures.columns_not_stored) == (5 + 1 + 2 + 1, 2)
    assert figures.per_property()["link"]["not-stored"] == 5
