import html
import io
import re
import zipfile

import pytest
from pytest_django.asserts import assertContains, assertNotContains

from loader_admin.models import Adapter, LoaderConfig, LoaderProcess, Option, Status
from pipeline.core.issues import Remedy
from pipeline.results.issue_list import IssueGroup
from tests.loader_admin.fixing import approved, of_process, send
from tests.loading import apply, configure, finish, issues, load, workbook

SKIP = "Leave out what has errors"
SKIP_CELLS = {"errors": "Skip only the unreadable cells"}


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
    causes = fixes_of(client, process).context["causes"]
    return {form.fix.title: of_process(form, process) for cause in causes for form in cause["forms"]}


def mend(client, process, title, answers=None):
    """Returns the dry run that follows the fix."""
    response = send(client, offered(client, process)[title], answers)
    check = LoaderProcess.objects.first()
    assert (response.status_code, response.url) == (302, f"/processes/{check.pk}/review/?show=problems")
    assert (check.feed, check.dry_run) == (process.feed, True)
    return finish(check)


def rules(model, name):
    return model.objects.get(name=name).definition


def test_values_are_approved_or_mapped_by_an_operator(acme, client, operator):
    client.force_login(operator)
    first = load("sku,name,color\nA,Jar,Teal\nB,Pot,Navy Blu\nC,Mug,tbc\nD,Cup,teal\n", dry_run=True)
    check = mend(client, first, "Approve these values", {"tbc": "Read as empty", "Navy Blu": "Read as Navy Blue"})
    assert issues(check) == []
    assert rules(Adapter, "acme")["valueMappings"] == {"color": {"Navy Blu": "navy", "tbc": None}}
    assert approved(check, "color") == ["teal", "navy", None, "teal"]
    first.refresh_from_db()
    assert first.status == Status.CANCELLED


def test_a_word_leaves_the_stored_value_but_a_value_with_digits_is_not_thrown_away_unasked(acme, client):
    load("sku,name,price\nA,Jar,9\n")
    first = load("sku,name,price\nA,Jar,on request\nB,Pot,4 or 5\nC,Mug,3\n")
    assert first.status == Status.FAILED
    second = mend(client, first, "Say how these values are read")
    assert [issue["row"] for issue in issues(second, "error")] == [3]
    third = mend(client, second, "Say how these values are read", {"4 or 5": "4.5"})
    assert approved(third, "price") == [9, 4.5, 3]


def test_an_answer_that_does_not_fit_is_refused_beside_its_field_and_nothing_is_saved(acme, client):
    first = load("sku,name,price\nA,Jar,ask\nB,Pot,tbc\n")
    form = offered(client, first)["Say how these values are read"]
    refused = send(client, form, {"ask": "cheap"})
    assertContains(refused, 'value="cheap"', status_code=400)
    assert [field.label for field in refused.context["forms"][0] if field.errors] == ['"ask"']
    nothing = send(client, form, {"ask": "Leave it for now", "tbc": "Leave it for now"})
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


def test_a_second_click_does_not_turn_the_notation_back(acme, client):
    configure(adapter="acme", source={"decimalSeparator": ","})
    first = load("sku,name,price\nA,Jar,4.95\n")
    form = offered(client, first)["Read all numbers with a decimal point"]
    assert send(client, form).url == send(client, form).url
    assert rules(LoaderConfig, "case")["source"] == {"decimalSeparator": "."}


def test_each_cause_has_only_its_own_fixes_and_shared_questions_are_asked_once(acme, client):
    first = load("sku,name,launch,price\nA,Jar,04/05/2026,3\nB,Pot,04/05/2026,ask\n")
    page = fixes_of(client, first)
    keys = [[form.fix.key for form in cause["forms"]] for cause in page.context["causes"]]
    assert keys[:2] == [["dateOrder", "onRowError"], ["values-price"]]
    assert not any(keys[2:])


@pytest.mark.parametrize(("choice", "price"), [("Use the first row", 4), ("Use the last row", 5)])
def test_repeated_ids_are_settled_in_a_new_version_of_the_loader(acme, client, admin, choice, price):
    first = load("sku,name,price\nA,Jar,4\nA,Jar,5\n")
    check = mend(client, first, "Choose what to do with repeated ids", {"several rows": choice})
    assert approved(check, "price") == [price]
    assert acme.versions.first().author == admin


@pytest.mark.parametrize(
    ("choice", "names"), [("Skip these rows", ["Pot"]), ("Skip only the unreadable cells", ["Jar", "Pot"])]
)
def test_rows_or_cells_are_skipped(acme, client, choice, names):
    check = mend(client, load("sku,name,price\nA,Jar,ask\nB,Pot,5\n"), SKIP, {"errors": choice})
    assert choice not in skips(client, check)
    assert approved(check, "name") == names


def skips(client, process):
    form = offered(client, process).get(SKIP)
    return [title for key, title in form.fix.questions[0].choices.items() if key] if form else []


def test_no_skip_is_offered_that_would_change_nothing(acme, client):
    assert skips(client, load("sku,name,price\nA,Jar,ask\n")) == ["Skip only the unreadable cells"]
    assert skips(client, load("sku,name,price\n,Jar,ask\nB,Pot,5\n")) == ["Skip these rows"]
    assert skips(client, load("sku,name,price\n,Jar,4\n")) == []


def test_one_button_saves_every_answer_or_none(acme, client):
    configure(adapter="acme", propertiesToRemove=["sku"], onRowError="skipCell")
    first = load("sku,name,price,color,Weight\nA,Jar,ask,Teal,250\n", dry_run=True)
    fixes = offered(client, first)
    unit = of_process(client.get(f"/processes/{first.pk}/review/").context["holds"][0]["form"], first)

    def press(price):
        others = [(fixes["Approve these values"], {}), (fixes["Say how these values are read"], {"ask": price})]
        return send(client, unit, {"Weight": "g"}, others)

    assertContains(press("cheap"), "Nothing was saved.", status_code=400)
    assert not Option.objects.filter(label="Teal").exists()
    assert "source" not in rules(Adapter, "acme")
    assert press("4.5").status_code == 302
    check = finish(LoaderProcess.objects.first())
    assert (LoaderProcess.objects.count(), issues(check), check.hold_reasons) == (2, [], [])
    assert approved(check, "price") == [4.5]


def test_a_renamed_header_is_not_also_ignored_as_unknown(acme, client):
    load("sku,name,price\nA,Jar,4\n")
    first = load("sku,name,Zeta,Shelf\nA,Jar,9000,B7\n", dry_run=True)
    fixes = offered(client, first)
    send(client, fixes["Map or ignore these columns"], also=[(fixes["Map a renamed header"], {"price": "Zeta"})])
    assert rules(Adapter, "acme")["ignoredColumns"] == ["Shelf"]
    assert issues(finish(LoaderProcess.objects.first())) == []


def test_a_renamed_sheet_is_mapped(acme, client):
    configure(adapter="acme", source={"sheet": "Prices 2025"})
    book = workbook({"Cover": [["Welcome"]], "Prices 2026": [["sku", "name"], ["B", "Hoe"]]})
    first = load(book, filename="feed.xlsx")
    assert approved(mend(client, first, "Map a renamed sheet"), "name") == ["Hoe"]
    assert rules(LoaderConfig, "case")["source"] == {"sheet": "Prices 2026"}
    assert offered(client, first) == {}


def test_a_header_that_has_moved_is_found_again(acme, client):
    configure(adapter="acme", source={"headerRow": 9})
    check = mend(client, load("sku,name\nA,Jar\n"), "Say where the header is", {"header": 'Row 1: "sku" and "name"'})
    assert approved(check, "name") == ["Jar"]


def test_any_source_setting_that_an_issue_names_is_offered_until_it_is_set(acme, client, monkeypatch):
    monkeypatch.setattr(IssueGroup, "remedies", lambda *_: {Remedy("delimiter", "|")})
    first = load("sku|name|a,b,c,d\nA|Jar|,,,\n", dry_run=True)
    mend(client, first, 'Set delimiter to "|"')
    assert rules(Adapter, "acme")["source"] == {"delimiter": "|"}
    assert 'Set delimiter to "|"' not in offered(client, first)


def test_an_error_of_the_whole_file_cannot_be_skipped(acme, client):
    assert offered(client, load("code,name\nA,Jar\n")) == {}


def test_no_answer_that_clears_or_replaces_is_preselected(acme, client):
    load("sku,name,price,brand,color\nA,Jar,4,Kiln,Red\n")
    configure(adapter="acme", propertiesToRemove=["sku"], onRowError="skipCell")
    second = load("sku,name,price,brand,color\nA,Jar,unchanged,#REF!,Blach\n", dry_run=True)
    forms = [form for cause in fixes_of(client, second).context["causes"] for form in cause["forms"]]
    questions = {question.label: question for form in forms for question in form.fix.questions}
    assert {label: one.proposal for label, one in questions.items()} == {
        '"unchanged"': "keep",
        '"#REF!"': "keep",
        '"Blach"': "",
    }
    assert 'Perhaps "Black"?' in questions['"Blach"'].note


def test_a_fix_for_one_currency_leaves_the_others_alone(acme, client):
    first = load("sku,name,price\nA,Jar,€17.00\nB,Pot,£17.00\nC,Mug,€3\n")
    check = mend(client, first, "Say how these values are read", {"£17.00": "19.90"})
    assert approved(check, "price") == [17, 19.9, 3]


def test_the_main_currency_can_be_kept(acme, client):
    first = load("sku,name,price\nA,Jar,€16\nB,Pot,£17\nC,Mug,3 EUR\n")
    mend(client, first, "Keep one currency")
    assert rules(Adapter, "acme")["source"] == {"currency": "EUR"}
    assert [issue["row"] for issue in issues(load("sku,name,price\nA,Jar,£1\nB,Pot,£2\nC,Mug,€3\n"), "error")] == [2, 3]


def test_one_of_several_sheets_can_be_chosen(acme, client):
    book = workbook({"Kitchen": [["sku", "name"], ["A", "Jar"]], "Garden": [["sku", "name"], ["B", "Hoe"]]})
    check = mend(client, load(book, filename="feed.xlsx"), "Choose the sheet", {"sheet": "Garden"})
    assert approved(check, "name") == ["Hoe"]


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
    assertContains(fixes_of(client, first), "An administrator can say how these values are read, or leave out what has")
    assert send(client, by_admin[SKIP], SKIP_CELLS).status_code == 403
    assert send(client, by_admin["Approve these values"], {"Navy Blu": "Read as empty"}).status_code == 400
    assert products.versions.count() == LoaderProcess.objects.count() == 1


def test_a_viewer_is_offered_nothing(acme, client, viewer):
    first = load("sku,name,color\nA,Jar,Teal\n", dry_run=True)
    form = offered(client, first)["Approve these values"]
    client.force_login(viewer)
    assertNotContains(client.get(f"/processes/{first.pk}/review/?show=problems"), "/fixes/")
    assertContains(send(client, form), "needs the rights of", status_code=403)
    assert not Option.objects.filter(label="Teal").exists()
    assert LoaderProcess.objects.get() == first


def test_a_second_click_saves_and_checks_once(acme, client):
    first = load("sku,name,color\nA,Jar,Teal\n", dry_run=True)
    form = offered(client, first)["Approve these values"]
    assert send(client, form).url == send(client, form).url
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
    form = offered(client, first)[SKIP]
    first.feed.file.storage.delete(first.feed.file.name)
    assertContains(send(client, form, SKIP_CELLS), "not stored any more", status_code=400)
    assert "onRowError" not in rules(LoaderConfig, "case")
    acme.delete()
    assertContains(client.get(send(client, form).url), "cannot be checked again")


def test_the_review_points_to_its_problems_and_shows_the_changes_once_there_are_none(acme, client):
    first = load("sku,name,color\nA,Jar,Teal\n", dry_run=True)
    assertContains(client.get(f"/processes/{first.pk}/review/"), "See and fix it")
    clean = load("sku,name\nA,Jar\n", dry_run=True)
    assert client.get(f"/processes/{clean.pk}/review/?show=problems").context["tab"] == "changes"


def test_a_part_of_a_cell_is_traced_and_mended(acme, client):
    rule = {"op": "split", "field": "width", "from": "Size", "separator": "x", "part": 2}
    apply(adapters=[{"name": "acme", "typePath": "item:product", "transformRules": [rule]}])
    first = load("sku,name,Size\nA,Box,40 x 30 cm\nB,Tin,8 x wide\n")
    check = mend(client, first, "Say how these values are read", {"wide": "6 cm"})
    assert [width["value"] for width in approved(check, "width")] == [300, 60]
    trace = client.get("/catalog/trace/", {"id": "A", "property": "width"})
    assertContains(trace, "takes part 2 of the column &quot;Size&quot;, split at &quot;x&quot;")


@pytest.mark.parametrize(("price", "merges"), [("", True), ("5", False)])
def test_merging_is_offered_only_where_it_would_settle_a_repeat(acme, client, price, merges):
    form = offered(client, load(f"sku,name,price\nA,Jar,4\nA,Jar,{price}\n"))["Choose what to do with repeated ids"]
    assert ("merge" in form.fix.questions[0].choices) == merges


@pytest.mark.parametrize("answer", ["garden-12.csv", "garden-*"])
def test_a_file_of_an_archive_is_chosen(acme, client, answer):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr("kitchen-12.csv", "sku,name\nA,Jar\n")
        archive.writestr("garden-12.csv", "sku,name\nB,Hoe\n")
    first = load(packed.getvalue(), filename="feed.zip")
    assert approved(mend(client, first, "Choose the file in the archive", {"Read": answer}), "name") == ["Hoe"]


def test_all_sheets_can_be_read_and_one_of_a_list_renamed(acme, client):
    book = workbook({"Kitchen": [["sku", "name"], ["A", "Jar"]], "Gardens": [["sku", "name"], ["B", "Hoe"]]})
    mend(client, load(book, filename="feed.xlsx"), "Choose the sheet", {"sheet": "All that have the id column"})
    assert rules(Adapter, "acme")["source"] == {"sheet": "*"}
    configure(adapter="acme", source={"sheet": ["Kitchen", "Garden", "Toys"]})
    check = mend(client, load(book, filename="feed.xlsx"), "Map a renamed sheet", {"Toys": "Gone: leave it out"})
    assert approved(check, "name") == ["Jar", "Hoe"]


def test_a_file_is_read_without_a_header(acme, client):
    configure(federatedMappings={"federatedId": "Column 1", "name": "Column 2", "price": "Column 3"})
    first = load("A;Jar;4\nB;Mug;5\nC;Pot;6\n")
    check = mend(client, first, "Say where the header is", {"header": "No row: the file has no header"})
    assert approved(check, "price") == [4, 5, 6]


def test_a_renamed_column_is_filled_down(acme, client):
    configure(adapter="acme", source={"fillDown": ["Title"]})
    first = load("sku,name\nA,Jar\nB,\n")
    check = mend(client, first, "Map a renamed column to fill down", {"Title": "name"})
    assert approved(check, "name") == ["Jar", "Jar"]
