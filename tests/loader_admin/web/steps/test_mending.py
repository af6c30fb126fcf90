"""The whole round: load, download the rows with errors, mend them and load them."""

import csv
import io

import pytest
from django.core.files.base import ContentFile
from python_calamine import CalamineWorkbook

from loader_admin.models import LoaderConfig
from loader_admin.services.assist.dropped import DroppedFile, KnownLoaders
from loader_admin.services.processes import actions
from loader_admin.services.processes.earlier import memory_of
from loader_admin.services.processes.feeds import store_feed
from loader_admin.services.processes.stored import changes_of
from pipeline.core.memory import Topic
from tests.loading import apply, configure, finish, issues, load, stored, workbook

FAMILIES = {"federatedId": None, "itemFamilyFederatedId": "style", "itemOptionFederatedId": "sku"}
ASSORTMENTS = ["ITEM", "ASSORTMENT"]
SHIRTS = """style,sku,name,optionName,line,price
F,F-1,Shirt,Red,Summer,4
G,G-1,Coat,Red,Winter,5
F,F-2,,Black,,ask
H,H-1,Hat,Red,Spring,6
"""


class Supplier:
    """Sends files in one format, and gets its rows with errors from the console."""

    def __init__(self, client, format="csv", adapter=None):
        self.client, self.format, self.adapter = client, format, adapter

    def configure(self, **config):
        mappings = config.get("federatedMappings", {})
        removed = ["sku", *["style"] * ("itemFamilyFederatedId" in mappings)]
        configure(**{"onRowError": "skip", "propertiesToRemove": removed, "adapter": self.adapter, **config})

    def send(self, rows, mends=None, **options):
        rows = read_csv(rows) if isinstance(rows, str) else rows
        rows = [[(mends or {}).get(cell, cell) for cell in row] for row in rows]
        text = io.StringIO()
        csv.writer(text).writerows(rows)
        content = workbook(rows) if self.format == "xlsx" else text.getvalue()
        return load(content, filename=f"feed.{self.format}", **options)

    def download(self, process):
        content = self.client.get(f"/processes/{process.pk}/error-rows/").getvalue()
        if self.format == "xlsx":
            return CalamineWorkbook.from_filelike(io.BytesIO(content)).get_sheet_by_index(0).to_python()
        return read_csv(content.decode("utf-8-sig"))


def read_csv(text):
    return list(csv.reader(io.StringIO(text, newline="")))


def column(rows, header):
    return [row[rows[0].index(header)] for row in rows[1:]]


@pytest.fixture
def plain(products, client, operator):
    line = {"slug": "line", "type": "string", "level": "family"}
    apply(
        entityTypes=[{"path": "item:product", "properties": [line]}],
        assortments=[{"identifier": "eu"}],
        adapters=[{"name": "supplier", "typePath": "item:product"}],
    )
    client.force_login(operator)
    supplier = Supplier(client)
    supplier.configure()
    return supplier


@pytest.fixture(params=[("csv", None), ("csv", "supplier"), ("xlsx", None), ("xlsx", "supplier")], ids=str)
def supplier(request, plain):
    return Supplier(plain.client, *request.param)


def test_a_mended_option_leaves_its_familys_values(supplier, any_chunk_size):
    supplier.configure(federatedMappings=FAMILIES)
    part = supplier.download(supplier.send(SHIRTS))
    assert column(part, "sku") == ["F-1", "F-2"]
    assert [bool(reason) for reason in column(part, "What to mend")] == [False, True]
    assert issues(supplier.send(part, {"ask": "7"})) == []
    assert (stored()["F"]["line"], stored()["F-2"]["price"]) == ("Summer", 7)


def test_a_merged_id_comes_with_all_its_rows(supplier):
    supplier.configure(duplicates="merge")
    text = "sku,name,materials,price\nA,Jar,oak,\nB,Mug,oak,2\nA,,steel,ask\n"
    part = supplier.download(supplier.send(text))
    assert column(part, "sku") == ["A", "A"]
    supplier.send(part, {"ask": "7"})
    assert stored()["A"].items() >= {"name": "Jar", "materials": ["oak", "steel"], "price": 7}.items()


def test_a_mended_part_removes_no_members(supplier):
    supplier.configure(loadType=ASSORTMENTS)
    part = supplier.download(supplier.send("sku,name,assortmentId,price\nA,Jar,eu,1\nB,Mug,eu,ask\n"))
    mended = supplier.send(part, {"ask": "7"})
    assert (list(stored("assortment:eu")), issues(mended)) == (["A", "B"], [])


def test_a_load_that_stopped_gives_the_whole_file_with_the_errors_of_every_stage(supplier, any_chunk_size):
    supplier.configure(onRowError="stop")
    text = "sku,name,price,launch\nA,Jar,1,\n,Mug,some,\nC,Pot,ask,soon\nD,,4,\nE,Pan,5,\nE,Pan,6,\n"
    failed = supplier.send(text)
    whole = supplier.download(failed)
    assert [row[1:] for row in whole] == read_csv(text)
    assert (failed.status, stored()) == ("FAILED", {})
    sound, no_id, unreadable, nameless, *twins = column(whole, "What to mend")
    assert sound == ""
    assert all(word in no_id for word in ("is empty", '"some"'))
    assert all(word in unreadable for word in ('"ask"', '"soon"'))
    assert "needs a value for name" in nameless
    assert all("is on rows 6 and 7" in reason for reason in twins)

    whole[2][1], whole[4][2], whole[6][1] = "B", "Cup", "F"
    supplier.send(whole, {"some": "2", "ask": "3", "soon": ""})
    assert list(stored()) == list("ABCDEF")


def test_a_stopped_load_blames_no_row_for_what_a_faulty_one_would_have_given(plain):
    plain.configure(onRowError="stop", federatedMappings=FAMILIES)
    failed = plain.send("style,sku,name,optionName,price\nF,F-1,Shirt,Red,ask\nF,F-2,,Black,4\n")
    assert [(issue["code"], issue["row"]) for issue in issues(failed)] == [("unreadable-value", 2)]


def test_a_review_has_stored_nothing_until_it_is_approved(plain):
    review = plain.send("sku,name,price\nA,Jar,1\nB,Mug,ask\n", dry_run=True)
    assert column(plain.download(review), "sku") == ["A", "B"]
    actions.approve(review, None)
    assert column(plain.download(finish(review)), "sku") == ["B"]


def test_a_part_that_fails_is_not_offered_as_the_complete_file(plain):
    failed = plain.send(plain.download(plain.send("sku,name,price\nA,Jar,1\nB,Mug,ask\n")))
    page = plain.client.get(f"/processes/{failed.pk}/").text
    assert (failed.status, "Rows with errors" in page, "Delete that column" in page) == ("FAILED", True, False)


def test_a_file_that_was_not_read_to_its_end_is_not_offered(plain, any_chunk_size):
    failed = load('sku,name\nA,Jar,large\nB,Mug\nC,"Pot\nD,Pan\n')
    assert failed.failure["code"] == "unclosed-quote"
    assert "Rows with errors" not in plain.client.get(f"/processes/{failed.pk}/").text
    assert plain.client.get(f"/processes/{failed.pk}/error-rows/").status_code == 404


@pytest.mark.parametrize("faulty", [",F-2,,Black,,7", "x,F,F-2,,Black,,7"])
def test_a_row_that_could_be_of_any_family_comes_with_them_all(plain, faulty):
    plain.configure(federatedMappings=FAMILIES)
    part = plain.download(plain.send(SHIRTS.replace("F,F-2,,Black,,ask", faulty)))
    part[3][1:] = ["F", "F-2", "", "Black", "", "7"]
    plain.send([row[:7] for row in part])
    assert (stored()["F"]["line"], stored()["F-2"]["parent"]) == ("Summer", "F")


def test_rows_that_name_only_stored_options_come_with_their_family(plain):
    plain.configure(federatedMappings=FAMILIES)
    plain.send(SHIRTS, {"ask": "7"})
    configure("prices", onRowError="skip")
    process = load("sku,line,price\nF-1,Autumn,1\nG-1,Winter,2\nF-2,,ask\n", "prices")
    assert column(plain.download(process), "sku") == ["F-1", "F-2"]


def test_an_approved_part_removes_only_the_member_that_its_row_drops(plain):
    plain.configure(loadType=ASSORTMENTS, assortmentItemDropField="gone")
    plain.send("sku,name,assortmentId,gone,price\nA,Jar,eu,,1\nB,Mug,eu,,2\n")
    part = plain.download(plain.send("sku,name,assortmentId,gone,price\nA,Jar,eu,,1\nB,Mug,eu,yes,ask\n"))
    review = plain.send(part, {"ask": "2"}, dry_run=True)
    actions.approve(review, None)
    assert (finish(review).status, list(stored("assortment:eu"))) == ("COMPLETED", ["A"])


def test_the_next_file_is_compared_with_the_last_whole_one(plain):
    first = plain.send("sku,name,brand,price\nA,Jar,Oak,1\nB,Mug,Oak,ask\nC,Pot,Oak,3\nD,Pan,Oak,4\n")
    mended = plain.send([[*row[:3], row[4]] for row in plain.download(first)], {"ask": "2"})
    assert (changes_of(mended).summary["missing"], issues(mended)) == (0, [])
    following = plain.send("sku,name,price\nB,Mug,2\n")
    assert list(changes_of(following).attachment("missing")["id"]) == ["A", "C", "D"]
    assert [(issue["code"], issue["column"]) for issue in issues(following)] == [("column-gone", "brand")]


def test_a_loader_learns_nothing_from_a_part(plain):
    first = plain.send("sku,name,price\nA,Jar,1.5\nB,Mug,ask\n")
    plain.send(plain.download(first), {"ask": "2,5"})
    assert stored()["B"]["price"] == 2.5
    assert memory_of(first.config_id).recall(Topic.DECIMAL_MARK) == "."


def test_a_part_of_an_older_file_waits_once_a_newer_file_is_in(plain):
    part = plain.download(plain.send("sku,name,price\nA,Jar,1\nB,Mug,ask\n"))
    newer = plain.send("sku,name,price\nA,Jar,1\nB,Mug,3\n")
    late = plain.send(part, {"ask": "2"})
    assert (late.status, stored()["B"]["price"]) == ("AWAITING_REVIEW", 3)
    assert f"(load {newer.pk}) came after this file" in late.hold_reasons[0]


@pytest.mark.parametrize("keeps_reasons", [True, False])
def test_a_part_does_not_make_a_later_file_the_older_one(plain, keeps_reasons):
    part = plain.download(plain.send("sku,name,price\nA,Jar,1\nB,Mug,ask\n"))
    later = plain.send("sku,name,price\nA,Jar,1\nB,Mug,3\n", dry_run=True)
    plain.send(part, {"ask": "2"} | ({} if keeps_reasons else {part[1][0]: ""}))
    again = finish(actions.rerun(later, None, dry_run=False))
    assert (again.status, stored()["B"]["price"]) == ("COMPLETED", 3)


def test_a_mended_whole_file_is_newer_than_the_file_before(plain):
    plain.configure(onRowError="stop")
    older = plain.send("sku,name,price\nA,Jar,1\n")
    plain.send(plain.download(plain.send("sku,name,price\nA,Jar,ask\n")), {"ask": "2"})
    assert (finish(actions.rerun(older, None)).status, stored()["A"]["price"]) == ("AWAITING_REVIEW", 2)


def test_a_part_that_names_no_load_is_no_older_than_a_mended_file(plain):
    plain.configure(onRowError="stop")
    plain.send("sku,name,price\nA,Jar,1\n")
    plain.send(plain.download(plain.send("sku,name,price\nA,Jar,ask\n")), {"ask": "2"})
    assert (plain.send("sku,name,price,What to mend\nA,Jar,3,\n").status, stored()["A"]["price"]) == ("COMPLETED", 3)


def test_a_new_familys_sound_row_says_that_it_waits_for_the_other(plain):
    plain.configure(onRowError="skip", federatedMappings={"federatedId": None})
    rows = (
        "itemFamilyFederatedId,itemOptionFederatedId,name,optionName,price\nH,H1,#REF!,S,1\nH,H2,,M,2\nJ,J1,Jar,S,1\n"
    )
    (waiting,) = [issue["message"] for issue in issues(plain.send(rows), "error") if issue["row"] == 3]
    assert "may stand on a row that has an error" in waiting


def test_dropped_files_are_matched_by_whole_files(plain):
    part = plain.download(plain.send("sku,name,price\nA,Jar,1\nB,Mug,ask\n"))
    for _ in range(5):
        plain.send(part, {"ask": "2"})
    config = LoaderConfig.objects.get()
    for text in ("sku,name,price\nA,Jar,2\n", "What to mend,sku,name,price\nNo number,B,Mug,2\n"):
        dropped = DroppedFile(store_feed(ContentFile(text.encode(), "new.csv"), None, None), KnownLoaders())
        assert dropped.match.loader == config.pk
        assert list(dropped.columns(dropped.loaders.all[config.pk])) == ["sku", "name", "price"]
