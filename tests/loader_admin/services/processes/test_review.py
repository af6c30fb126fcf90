"""Guards, approval and undo, where the schema, the commands or the API take part."""

import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError, call_command

from loader_admin.infra.errors import Refused
from loader_admin.models import LoaderProcess, Project
from loader_admin.services.processes import actions
from tests.loader_admin.definitions import remove_option, remove_project, remove_property
from tests.loading import apply, configure, finish, issues, load, stored

pytestmark = pytest.mark.usefixtures("products")
JAR = "sku,name,price\nA,Jar,4\n"


def approved(process):
    actions.approve(process, None)
    return finish(process)


def undone(process):
    return finish(actions.undo(process, None))


def members(total, priced):
    rows = (f"A{number},Jar,eu,{1 if number < priced else ''}\n" for number in range(total))
    return "sku,name,assortmentId,price\n" + "".join(rows)


@pytest.mark.parametrize("guard", ["maxDeletePercent", "maxClearPercent"])
@pytest.mark.parametrize(("size", "left", "is_held"), [(20, 10, False), (20, 9, True), (19, 1, False)])
def test_losing_more_than_half_of_twenty_is_held(guard, size, left, is_held):
    apply(assortments=[{"identifier": "eu"}])
    configure(loadType=["ITEM", "ASSORTMENT"])
    load(members(size, size))
    process = load(members(left if guard == "maxDeletePercent" else size, left))
    assert process.status == ("AWAITING_REVIEW" if is_held else "COMPLETED")
    assert [guard in reason for reason in process.hold_reasons] == [True] * is_held


def test_an_approval_outlasts_unrelated_work_and_acts_once():
    review = load(JAR, dry_run=True)
    load("sku,name\nB,Mug\n")
    apply(optionSets=[{"slug": "color", "options": [{"key": "red", "archived": True}]}])
    assert (approved(review).status, list(stored())) == ("COMPLETED", ["A", "B"])
    with pytest.raises(Refused, match="not waiting"):
        actions.approve(review, None)


def test_a_discarded_load_can_be_neither_approved_nor_undone():
    review = load(JAR, dry_run=True)
    actions.cancel(review)
    for action in (actions.approve, actions.undo):
        with pytest.raises(Refused):
            action(review, None)
    assert stored() == {}


def test_a_schema_edit_that_changes_the_outcome_needs_another_approval():
    review = load("sku,name,color\nA,Jar,red\n", dry_run=True)
    apply(optionSets=[{"slug": "color", "options": [{"key": "red", "archived": True}]}])
    assert (approved(review).status, stored()) == ("AWAITING_REVIEW", {})
    assert approved(review).status == "COMPLETED"
    assert "color" not in stored()["A"]


def test_an_approval_puts_nothing_into_a_removed_project():
    apply(projects=[{"identifier": "fall"}])
    configure(loadType=["ITEM", "PROJECT_ITEM"], workspaceIdentifier="fall")
    review = load(JAR, dry_run=True)
    configure()
    with pytest.raises(Refused, match="the review of load"):
        remove_project("fall")
    Project.objects.all().delete()  # as while the load was still being compared
    assert (approved(review).status, stored("project:fall")) == ("FAILED", {})


def test_undo_brings_back_no_value_whose_property_or_option_has_gone():
    load("sku,name,brand,color,price\nA,Jar,Kiln,red,1\n")
    second = load("sku,brand,color,price\nA,,green,2\n")
    remove_property("item:product", "brand")
    remove_option("color", "red")
    assert sorted(issue["column"] for issue in issues(undone(second))) == ["brand", "color"]
    assert [stored()["A"].get(slug) for slug in ("brand", "color", "price")] == [None, "green", 1]


def test_an_archived_option_stays_only_where_it_is_held_and_named():
    load("sku,name,materials\nA,a,oak|steel\nB,b,oak|steel\nC,c,oak|steel\nD,d,steel\n")
    remove_option("material", "oak")
    load("sku,materials\nA,Oak|steel\nB,nylon|oak\nC,steel\nD,oak|nylon\n")
    held = [each["materials"] for each in stored().values()]
    assert held == [["oak", "steel"], ["nylon", "oak"], ["steel"], ["nylon"]]


def test_the_commands_exit_with_0_1_or_3(tmp_path, capsys):
    def command(*arguments):
        call_command(*arguments, "--json")
        return json.loads(capsys.readouterr().out)

    configure(guards={"maxChangePercent": {"price": 30}})
    load(JAR)
    (tmp_path / "feed.csv").write_text("sku,price\nA,40\n")
    number = command("load", "case", tmp_path / "feed.csv", "--dry-run")["id"]
    load("sku,price\nA,5\n")
    for arguments in [("load", "case", tmp_path / "feed.csv"), ("approve", number)]:
        with pytest.raises(SystemExit, match="3"):
            command(*arguments)
        assert json.loads(capsys.readouterr().out)["status"] == "AWAITING_REVIEW"
    assert command("approve", number)["status"] == "COMPLETED"
    undo = command("undo", number)
    assert (undo["counts"]["updated"], stored()["A"]["price"]) == (1, 5)
    for arguments in [("approve", number), ("undo", number), ("undo", undo["id"]), ("undo", 10**30)]:
        with pytest.raises(CommandError) as refusal:
            command(*arguments)
        assert refusal.value.returncode == 1


def test_the_api_reviews_approves_and_undoes_once(client, operator):
    client.force_login(operator)
    fields = {"config": "case", "file": SimpleUploadedFile("feed.csv", JAR.encode()), "dryRun": "true"}
    url = client.post("/api/v1/loader-processes/", fields)["Location"]
    assert (finish(LoaderProcess.objects.get()).status, stored()) == ("AWAITING_REVIEW", {})
    for action, ids in [("approve", ["A"]), ("undo", [])]:
        first, second = client.post(f"{url}{action}/"), client.post(f"{url}{action}/")
        assert (first.status_code, second.status_code) == (202, 409)
        finish(LoaderProcess.objects.get(pk=first.json()["id"]))
        assert list(stored()) == ids
