import csv
import gzip
import io
import json
from dataclasses import replace
from datetime import date

import pytest
from django.urls import reverse

from loader_admin.services.assist import live_feeds
from loader_admin.services.processes import actions
from loader_admin.services.processes.running import run
from pipeline.engine.runner import Watcher
from tests.loading import configure, finish, issues, load, queue, stored, workbook

FEED = 'sku;name;price\nA;"Jar, ""tall""\nand wide";4\n\nB;Mug;5\nC;Pot;6\n'
# Parse refuses row 3, and row 5 has a price that is no number.
RAGGED = "sku,name,price\nA,Jar,1\nB,Mug,2,extra\nC,Pot,3\nD,Pan,ask\n"
DOCUMENTS = {
    "feed.json": '[{"sku": "A", "name": "Café"}]',
    "feed.xml": "<items><item><sku>A</sku><name>Café</name></item><item><sku>A</sku><name>Café</name></item></items>",
}


def codes(process):
    return [issue["code"] for issue in issues(process)]


def error_rows(client, process):
    response = client.get(reverse("process-error-rows", args=[process.pk]))
    return [row[1:] for row in csv.reader(io.StringIO(b"".join(response.streaming_content).decode("utf-8-sig")))]


def test_one_call_carries_every_row_as_comma_separated_records(use, service, any_chunk_size):
    use(bearerToken="sesame", apiKey="key-1")
    process = load(FEED)
    (request,) = service.requests
    assert request.keys() == {"pipelineToken", "pipelineName", "data"}
    assert request["data"] == {
        "size": len(FEED),
        "header": ["sku", "name", "price"],
        "rows": ['A,"Jar, ""tall""\nand wide",4', "B,Mug,5", "C,Pot,6"],
    }
    assert (service.headers[0]["Authorization"], service.headers[0]["x-api-key"]) == ("Bearer sesame", "key-1")
    assert [step["name"] for step in process.steps[:3]] == ["Parse", "Preprocessor", "Validate"]
    assert (stored()["A"]["name"], issues(process)) == ('Jar, "tall"\nand wide', [])


def test_batches_share_a_token_and_are_stitched_in_order(use, service, any_chunk_size):
    use(batchSize=2)
    service.answer = lambda request: {"data": {"rows": ["C,Pan,ask"]} if request["batch"] == 2 else {}}
    process = load(FEED)
    assert [(request["batch"], request["ofBatches"]) for request in service.requests] == [(1, 2), (2, 2)]
    assert len({request["pipelineToken"] for request in service.requests}) == 1
    assert [issue["row"] for issue in issues(process, "error")] == [5]


def test_a_document_goes_whole_and_may_come_back_as_a_table(use, service):
    use(batchSize=1)
    service.answer = lambda request: {"data": {"header": ["sku", "name"], "rows": ["A,Jar"]}}
    process = load("<odd><x/></odd>", filename="feed.xml")
    assert service.requests[0]["data"] == {"size": 15, "rawData": "<odd><x/></odd>"}
    assert ([step["name"] for step in process.steps[:2]], list(stored())) == (["Preprocessor", "Parse"], ["A"])


@pytest.mark.parametrize("data", [{}, {"header": None, "rows": None, "rawData": None}])
def test_a_part_that_is_left_out_or_null_keeps_its_value(use, service, data):
    use()
    service.answer = lambda request: {"error": "", "data": data}
    assert (issues(load(FEED)), list(stored())) == ([], ["A", "B", "C"])


def test_records_may_end_in_a_line_break_and_quote_every_value(use, service):
    use()
    service.answer = lambda request: {"data": {"rows": ['"A","Jar","1"\r\n', 'B,24" TV,2\n', 'C, "Pot, red",3']}}
    load(FEED)
    assert [item["name"] for item in stored().values()] == ["Jar", '24" TV', "Pot, red"]


def test_the_first_header_returned_applies_to_every_batch(use, service):
    use(batchSize=1)
    headers = {2: ["sku", "name", "stock"], 3: ["x", "y", "z"]}
    service.answer = lambda request: {"data": {"header": headers.get(request["batch"])}}
    (warning,) = issues(load(FEED))
    assert (warning["code"], warning["message"][:7]) == ("other-header", "Batch 3")
    assert [item["stock"] for item in stored().values()] == [4, 5, 6]


def test_a_later_batch_that_moves_a_column_fails_the_load(use, service):
    use(batchSize=1)
    headers = {1: ["sku", "name", "stock"], 2: ["sku", "stock", "name"]}
    service.answer = lambda request: {"data": {"header": headers.get(request["batch"])}}
    (error,) = issues(load(FEED))
    assert (error["code"], "another place" in error["message"], stored()) == ("bad-reply", True, {})


def test_rows_are_numbered_as_returned_once_a_batch_changes_its_length(use, service, any_chunk_size):
    use({"onRowError": "skip"}, batchSize=1)
    rows = {1: [], 2: ["B,Mug,1", "X,Lid,ask"]}
    service.answer = lambda request: {"data": {"rows": rows.get(request["batch"])}}
    process = load(FEED)
    assert [issue["row"] for issue in issues(process, "error")] == [3]
    assert ("renumbered" in codes(process), list(stored())) == (True, ["B", "C"])


def test_rows_that_parse_skipped_are_not_sent_and_the_rest_keep_their_numbers(use, service, any_chunk_size):
    use({"onRowError": "skip"}, batchSize=2)
    process = load(RAGGED)
    assert [request["data"]["rows"] for request in service.requests] == [["A,Jar,1", "C,Pot,3"], ["D,Pan,ask"]]
    assert ([issue["row"] for issue in issues(process)], list(stored())) == ([3, 5], ["A", "C"])


def test_a_returned_row_does_not_take_the_number_of_a_skipped_one(use, service, any_chunk_size):
    use({"onRowError": "skip"})
    service.answer = lambda request: {"data": {"rows": ["X,Lid,1", "Y,Cup,2"]}}
    assert (load(RAGGED).status, list(stored())) == ("COMPLETED", ["X", "Y"])


def test_a_row_error_that_stops_the_load_comes_before_any_call(use, service):
    use()
    assert (load(RAGGED).failure_area, service.requests) == ("PARSING_CSV", [])


def test_rows_with_errors_download_as_the_user_wrote_them(use, service, any_chunk_size, client, viewer):
    use({"onRowError": "skip"})
    service.answer = lambda request: {
        "data": {"header": ["sku", "name", "stock"], "rows": [row.upper() for row in request["data"]["rows"]]}
    }
    client.force_login(viewer)
    rows = error_rows(client, load(RAGGED))
    assert rows == [["sku", "name", "price", ""], ["B", "Mug", "2", "extra"], ["D", "Pan", "ask", ""]]


@pytest.mark.parametrize(
    ("filename", "content"),
    [
        ("feed.csv", "What to mend,sku,name\nNo name,A,Jar\n"),
        ("feed.json", '[{"What to mend": "No name", "sku": "A"}]'),
    ],
)
def test_a_part_stays_one_whatever_the_service_returns(use, service, filename, content):
    use()
    service.answer = lambda request: {"data": {"header": ["sku", "name"], "rows": ["A,Jar"]}}
    process = load(content, filename=filename)
    assert (process.status, process.part_of) == ("COMPLETED", process.feed)
    assert "What to mend" not in service.requests[0]["data"].get("header", [])


def test_renumbered_rows_with_errors_download_as_returned(use, service, any_chunk_size, client, viewer):
    use({"onRowError": "skip"})
    service.answer = lambda request: {"data": {"header": ["sku", "name", "stock"], "rows": ["X,Lid,1", "Y,Cup,few"]}}
    client.force_login(viewer)
    header, *rows = error_rows(client, load(RAGGED))
    assert header == ["sku", "name", "price", "stock", ""]
    assert rows == [["B", "Mug", "2", "", "extra"], ["Y", "Cup", "", "few", ""]]


@pytest.mark.parametrize(("mark", "sent"), [(None, "1.125"), (".", "1.125"), (",", '"1,125"')])
def test_a_spreadsheets_numbers_and_dates_come_back_as_they_were(use, service, mark, sent):
    use({"source": {"decimalSeparator": mark}})
    typed_as_text = f"7{mark or ','}5"
    rows = [["sku", "name", "price", "launch"], ["A", "Jar", 1.125, date(2026, 5, 4)], ["B", "Mug", typed_as_text]]
    load(workbook(rows), filename="feed.xlsx")
    assert service.requests[0]["data"]["rows"][0] == f"A,Jar,{sent},2026-05-04"
    assert [item["price"] for item in stored().values()] == [1.125, 7.5]
    assert stored()["A"]["launch"] == "2026-05-04"


@pytest.mark.parametrize("filename", DOCUMENTS)
@pytest.mark.parametrize(
    ("data", "name"),
    [
        ({}, "Café"),
        ({"rawData": '{"items": [{"sku": "A", "name": "Thé"}]}'}, "Thé"),
        ({"rawData": '<?xml version="1.0" encoding="cp1252"?>' + DOCUMENTS["feed.xml"].replace("Café", "Thé")}, "Thé"),
        ({"rawData": "sku;name\nA;Thé\n"}, "Thé"),
        ({"rawData": "echoed", "header": ["sku", "name"], "rows": ["A,Thé"]}, "Thé"),
    ],
    ids=["kept", "json", "xml", "csv", "table"],
)
def test_each_reply_to_a_document(use, service, filename, data, name, client, viewer):
    use()
    service.answer = lambda request: {"data": data}
    process = load(DOCUMENTS[filename], filename=filename)
    (request,) = service.requests
    assert request["data"] == {"size": len(DOCUMENTS[filename].encode()), "rawData": DOCUMENTS[filename]}
    assert (stored()["A"]["name"], process.headers) == (name, ["sku", "name"])
    client.force_login(viewer)
    assert client.get(reverse("process-detail", args=[process.pk])).context["row_count"] in (1, 2)
    page = client.get(reverse("feed-detail", args=[process.feed_id])).text
    assert (name in page, "stored reply" in page) == (True, True)


def test_a_feed_is_shown_from_the_stored_reply_while_its_loader_has_a_preprocessor(use, service):
    use()
    service.answer = lambda request: {"data": {"header": ["sku", "name", "stock"]}}
    feed = load(FEED).feed
    assert live_feeds.live_feed(feed).rows.headers == ["sku", "name", "stock"]
    feed.config = configure()
    assert live_feeds.live_feed(feed).rows.headers == ["sku", "name", "price"]


def test_a_reply_that_is_compressed_unasked_is_read(use, service):
    use()
    service.answer = lambda request: (200, gzip.compress(json.dumps(request).encode()), {"Content-Encoding": "gzip"})
    assert (load(FEED).status, service.headers[0]["Accept-Encoding"]) == ("COMPLETED", "identity")


def test_batches_carry_a_file_that_is_too_large_for_one_call(use, service, settings):
    settings.LIMITS = replace(settings.LIMITS, materialize_bytes=1000)
    feed = "sku,name\n" + "".join(f"S{number},{'x' * 50}\n" for number in range(40))
    use()
    assert ("batchSize" in load(feed).failure["message"], service.requests) == (True, [])
    use(batchSize=10)
    assert (load(feed).status, len(stored())) == ("COMPLETED", 40)


@pytest.mark.parametrize(("content", "filename"), [(FEED, "feed.csv"), (DOCUMENTS["feed.json"], "feed.json")])
def test_an_approval_does_not_call_again(use, service, content, filename):
    use()
    process = load(content, filename=filename, dry_run=True)
    assert (process.status, stored()) == ("AWAITING_REVIEW", {})
    actions.approve(process, None)
    assert (finish(process).status, len(service.requests)) == ("COMPLETED", 1)


def test_a_resumed_process_asks_only_for_the_batches_that_it_lacks(use, service):
    class Dying(Watcher):
        def progress(self, activity, fraction):
            if len(service.requests) == 2:
                raise SystemExit

    use(batchSize=1)
    process = queue(FEED)
    with pytest.raises(SystemExit):
        run(process.pk, observer=Dying())
    assert (finish(process).status, list(stored())) == ("COMPLETED", ["A", "B", "C"])
    assert [request["batch"] for request in service.requests] == [1, 2, 3]
    assert len({request["pipelineToken"] for request in service.requests}) == 1
