import html
import re

import pytest
from pytest_django.asserts import assertContains, assertNotContains

from loader_admin.models import Adapter, LoaderConfig, LoaderProcess, Option, Status
from loader_admin.services.loads import actions
from tests.loading import apply, configure, finish, issues, load, stored


@pytest.fixture
def acme(products, client, admin):
    """The loader "case" with an adapter, and an administrator who is signed in."""
    apply(adapters=[{"name": "acme", "typePath": "item:product", "textCase": "keep"}])
    client.force_login(admin)
    return configure(adapter="acme", propertiesToRemove=["sku"])


def fixes_of(client, process):
    """What the page of a process asks for once it has opened."""
    return client.get(
        html.unescape(re.search(r'hx-get="([^"]*/fixes/[^"]*)"', client.get(f"/processes/{process.pk}/").text)[1])
    )


def offered(client, process):
    return {form.fix.title: form for cause in fixes_of(client, process).context["causes"] for form in cause["forms"]}


def send(client, process, form, answers=None):
    """`answers` gives, by a part of its label, the text of a question's choice. The others keep their proposals."""
    data = {"fix": form.key} | {field.html_name: field.initial or "" for field in form}
    for label, answer in (answers or {}).items():
        field = next(field for field in form if label in field.label)
        data[field.html_name] = {title: key for key, title in field.field.choices}.get(answer, "typed")
        data[f"{field.html_name}-text"] = answer
    return client.post(f"/processes/{process.pk}/fixes/{form.number}/", data)


def mend(client, process, title, answers=None):
    """Returns the dry run that follows the fix."""
    response = send(client, process, offered(client, process)[title], answers)
    check = LoaderProcess.objects.first()
    assert (response.status_code, response.url) == (302, f"/processes/{check.pk}/review/?show=problems")
    assert (check.feed, check.dry_run) == (process.feed, True)
    return finish(check)


def approved(process, slug):
    actions.approve(process, None)
    finish(process)
    return [values.get(slug) for values in stored().values()]


def rules(model, name):
    return model.objects.get(name=name).definition


def test_values_are_approved_or_mapped_as_proposed_by_an_operator(acme, client, operator):
    client.force_login(operator)
    first = load("sku,name,color\nA,Jar,Teal\nB,Pot,Navy Blu\nC,Mug,tbc\nD,Cup,teal\n", dry_run=True)
    check = mend(client, first, "Approve these values", {"tbc": "Read as empty"})
    assert issues(check) == []
    assert rules(Adapter, "acme")["valueMappings"] == {"color": {"Navy Blu": "navy", "tbc": None}}
    assert approved(check, "color") == ["teal", "navy", None, "teal"]
    first.refresh_from_db()
    assert first.status == Status.CANCELLED


def test_a_word_is_read_as_empty_but_a_value_with_digits_is_not_thrown_away_unasked(acme, client):
    first = load("sku,name,price\nA,Jar,on request\nB,Pot,4 or 5\nC,Mug,3\n")
    assert first.status == Status.FAILED
    second = mend(client, first, "Say how these values are read")
    assert [issue["row"] for issue in issues(second, "error")] == [3]
    third = mend(client, second, "Say how these values are read", {"4 or 5": "4.5"})
    assert approved(third, "price") == [None, 4.5, 3]


def test_an_answer_that_does_not_fit_is_refused_beside_its_field_and_nothing_is_saved(acme, client):
    first = load("sku,name,price\nA,Jar,ask\nB,Pot,tbc\n")
    form = offered(client, first)["Say how these values are read"]
    refused = send(client, first, form, {"ask": "cheap"})
    assertContains(refused, 'value="cheap"', status_code=400)
    assert [field.label for field in refused.context["form"] if field.errors] == ['"ask"']
    nothing = send(client, first, form, {"ask": "Leave it for now", "tbc": "Leave it for now"})
    assertContains(nothing, "Choose what to do.", status_code=400)
    assert "valueMappings" not in rules(Adapter, "acme")
    assert LoaderProcess.objects.count() == 1


@pytest.mark.parametrize("has_adapter", [True, False])
def test_the_date_order_is_set_where_the_loader_keeps_its_settings(acme, client, has_adapter):
    configure(adapter="acme" if has_adapter else None)
    first = load("sku,name,launch,price\nA,Jar,04/05/2026,3\n")
    check = mend(client, first, "Set the date order", {"04/05/2026": "Day first: 04/05 is 4 May"})
    assert approved(check, "launch") == ["2026-05-04"]
    assert (rules(Adapter, "acme") if has_adapter else rules(LoaderConfig, "case"))["source"] == {"dateOrder": "DMY"}
    assert Adapter.objects.count() == 1


@pytest.mark.parametrize("owner", ["adapter", "loader"])
def test_a_file_in_another_notation_can_be_read_the_other_way(acme, client, owner):
    source = {"decimalSeparator": ","}
    if owner == "adapter":
        apply(adapters=[{"name": "acme", "typePath": "item:product", "source": source}])
    else:
        configure(adapter="acme", source=source)
    first = load('sku,name,price,stock\nA,Jar,4.95,"1,200"\n')
    assert approved(mend(client, first, "Read all numbers with a decimal point"), "stock") == [1200]


def test_each_cause_has_only_its_own_fixes_and_shared_questions_are_asked_once(acme, client):
    first = load("sku,name,launch,price\nA,Jar,04/05/2026,3\nB,Pot,04/05/2026,ask\n")
    page = fixes_of(client, first)
    assert [[form.fix.key for form in cause["forms"]] for cause in page.context["causes"]] == [
        ["dateOrder", "skip", "skipCell"],
        ["values-price", "skip", "skipCell"],
        [],
        [],
    ]
    assertContains(page, "A fix above mends these too.", 2)


@pytest.mark.parametrize(("choice", "price"), [("Use the first row", 4), ("Use the last row", 5)])
def test_repeated_ids_are_settled_in_a_new_version_of_the_loader(acme, client, admin, choice, price):
    first = load("sku,name,price\nA,Jar,4\nA,Jar,5\n")
    check = mend(client, first, "Choose what to do with repeated ids", {"several rows": choice})
    assert approved(check, "price") == [price]
    assert acme.versions.first().author == admin


@pytest.mark.parametrize(("title", "names"), [("Skip these rows", ["Pot"]), ("Skip only these cells", ["Jar", "Pot"])])
def test_rows_or_cells_are_skipped(acme, client, title, names):
    check = mend(client, load("sku,name,price\nA,Jar,ask\nB,Pot,5\n"), title)
    assert title not in offered(client, check)
    assert approved(check, "name") == names


def test_an_error_of_the_whole_file_cannot_be_skipped(acme, client):
    assert offered(client, load("code,name\nA,Jar\n")) == {}


def test_bare_numbers_are_given_their_unit(acme, client):
    first = load("sku,name,Weight,Width\nA,Jar,250,3\nB,Pot,1 kg,4\n", dry_run=True)
    check = mend(client, first, "Name the unit", {"Weight": "g"})
    assert [issue["column"] for issue in issues(check)] == ["Width"]
    assert approved(check, "weight") == [{"value": 0.25, "unit": "kg"}, {"value": 1, "unit": "kg"}]


def test_columns_are_mapped_or_ignored(acme, client):
    check = mend(client, load("sku,name,Preis,Shelf\nA,Jar,4,B7\n", dry_run=True), "Map or ignore these columns")
    assert issues(check) == []
    assert rules(Adapter, "acme")["ignoredColumns"] == ["Shelf"]
    assert approved(check, "price") == [4]


def test_a_renamed_header_is_mapped_after_the_load_failed_for_it(acme, client):
    load("sku,name,price\nA,Jar,4\n")
    check = mend(client, load("SKU no,name,price\nA,Jar,5\n"), "Map a renamed header")
    assert approved(check, "price") == [5]


def test_a_loader_gets_an_adapter_only_for_a_mapping(products, client, admin):
    client.force_login(admin)
    first = load("sku,name,color\nA,<b>big</b> JAR,Teal\nB,Pot,tbc\n", dry_run=True)
    second = mend(client, first, "Approve these values", {"tbc": "Leave it for now"})
    assert not Adapter.objects.exists()
    third = mend(client, second, "Approve these values", {"tbc": "Read as empty"})
    assert rules(LoaderConfig, "case")["adapter"] == "case"
    assert approved(third, "name") == ["<b>big</b> JAR", "Pot"]


def test_an_operator_changes_no_loader(products, client, admin, operator):
    first = load("sku,name,price,color\nA,Jar,ask,Navy Blu\n")
    client.force_login(admin)
    by_admin = offered(client, first)
    client.force_login(operator)
    assert list(offered(client, first)) == ["Approve these values"]
    assertContains(fixes_of(client, first), "An administrator can say how these values are read, or skip these rows")
    assert send(client, first, by_admin["Skip these rows"]).status_code == 403
    assert send(client, first, by_admin["Approve these values"], {"Navy Blu": "Read as empty"}).status_code == 400
    assert products.versions.count() == LoaderProcess.objects.count() == 1


def test_a_viewer_is_offered_nothing(acme, client, viewer):
    first = load("sku,name,color\nA,Jar,Teal\n", dry_run=True)
    form = offered(client, first)["Approve these values"]
    client.force_login(viewer)
    assertNotContains(client.get(f"/processes/{first.pk}/review/?show=problems"), "/fixes/")
    assert send(client, first, form).status_code == 403


def test_a_second_click_saves_and_checks_once(acme, client):
    first = load("sku,name,color\nA,Jar,Teal\n", dry_run=True)
    form = offered(client, first)["Approve these values"]
    assert send(client, first, form).url == send(client, first, form).url
    assert (LoaderProcess.objects.count(), Option.objects.filter(label="Teal").count()) == (2, 1)


def test_many_values_are_asked_a_few_at_a_time(acme, client):
    first = load("sku,name,color\n" + "".join(f"{n},Jar,Shade {n}\n" for n in range(15)), dry_run=True)
    assertContains(fixes_of(client, first), "3 more follow")
    assert issues(mend(client, mend(client, first, "Approve these values"), "Approve these values")) == []


def test_a_rule_that_was_saved_elsewhere_leads_to_a_new_check(acme, client):
    first = load("sku,name,color\nA,Jar,Teal\n", dry_run=True)
    assertNotContains(fixes_of(client, first), "Check again")
    apply(optionSets=[{"slug": "color", "options": [{"key": "teal"}]}])
    assertContains(fixes_of(client, first), "Check again")
    client.post(f"/processes/{first.pk}/check/")
    assert issues(finish(LoaderProcess.objects.first())) == []


def test_nothing_is_saved_once_the_file_or_the_loader_is_gone(acme, client):
    first = load("sku,name,price\nA,Jar,ask\n")
    form = offered(client, first)["Skip these rows"]
    first.feed.file.storage.delete(first.feed.file.name)
    assertContains(send(client, first, form), "not stored any more", status_code=400)
    assert "onRowError" not in rules(LoaderConfig, "case")
    acme.delete()
    assertContains(client.get(send(client, first, form).url), "cannot be checked again")


def test_the_review_points_to_its_problems_and_shows_the_changes_once_there_are_none(acme, client):
    first = load("sku,name,color\nA,Jar,Teal\n", dry_run=True)
    assertContains(client.get(f"/processes/{first.pk}/review/"), "See and fix it")
    clean = load("sku,name\nA,Jar\n", dry_run=True)
    assert client.get(f"/processes/{clean.pk}/review/?show=problems").context["tab"] == "changes"
