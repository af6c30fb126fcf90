import io
import json
import os
import threading
import time
from dataclasses import replace

import pytest
from django.core.management import CommandError, call_command

from loader_admin.infra.outbound.terms import TransferFault
from loader_admin.models import Feed, Fetch, LoaderProcess, Outcome, Status
from loader_admin.services.fetching.pages import check_is_feed
from loader_admin.services.fetching.running import require_address, try_fetching
from loader_admin.services.processes import actions
from pipeline.definitions.base import Invalid
from pipeline.definitions.remote import FetchDefinition
from tests.loader_admin.transfers import be_impatient, fetch, listen, make_due, prices, told, work
from tests.loading import command, configure, finish, stored
from tests.peers.files import HOUR, ON_A_PORT, PASSWORD, SERVERS, WITH_FOLDERS
from tests.peers.relay import BREAKS, FAULTS, HANGS, REFUSES

pytestmark = pytest.mark.usefixtures("products")
LOGIN = b'<!DOCTYPE html><html><body><table><tr><td><input type="password" name="p"></table></html>'


def price():
    return stored()["S00000"]["price"]


def loaded_files():
    return [process.feed.filename for process in LoaderProcess.objects.order_by("pk")]


def run_command(*arguments):
    printed = io.StringIO()
    call_command("fetch", "case", "--json", *arguments, stdout=printed)
    return json.loads(printed.getvalue())


@pytest.mark.parametrize("scheme", SERVERS)
def test_a_file_is_loaded_once_and_again_when_it_changes(peer, scheme):
    server = peer(scheme)
    server.put("price list.csv", prices(5))
    configure(fetch=server.remote("price list.csv"))

    assert (fetch().outcome, price()) == (Outcome.DONE, 5)
    assert fetch().outcome == Outcome.UNCHANGED
    server.put("price list.csv", prices(6))  # of the same size and date
    assert (fetch().outcome, price()) == (Outcome.DONE, 6)
    assert loaded_files() == ["price list.csv"] * 2


@pytest.mark.slow
@pytest.mark.parametrize("fault", FAULTS)
@pytest.mark.parametrize("scheme", ON_A_PORT)
def test_a_server_in_trouble_loads_nothing_and_is_tried_again(peer, settings, scheme, fault):
    server = peer(scheme)
    server.put("prices.csv", prices(5, 8_000))
    configure(fetch=server.remote("prices.csv"))
    server.misbehave(fault)
    patient = settings.LIMITS
    if fault == HANGS:
        be_impatient(settings)

    failing = fetch()

    said = {REFUSES: "refused the connection", HANGS: "has not answered for 2 seconds", BREAKS: "broke off"}[fault]
    assert (failing.outcome, failing.failed_tries) == (Outcome.WAITING, 1)
    assert said in failing.message or (fault == BREAKS and "bytes of" in failing.message)
    assert not Feed.objects.exists()

    server.misbehave(None)
    settings.LIMITS = patient
    make_due(Fetch)
    work()
    assert (Fetch.objects.get().outcome, len(stored())) == (Outcome.DONE, 8_000)


@pytest.mark.parametrize("scheme", ["https", "sftp", "ftp"])
def test_a_wrong_password_fails_at_once_and_is_not_quoted(peer, scheme):
    server = peer(scheme)
    server.put("prices.csv", prices(5))
    configure(fetch=server.remote("prices.csv") | {"password": "wrong-0123456789"})
    failed = fetch()
    assert failed.outcome == Outcome.FAILED
    assert "password" in failed.message and "wrong-0" not in failed.message


@pytest.mark.parametrize("scheme", ["http", *WITH_FOLDERS])
def test_a_missing_file_fails(peer, scheme):
    configure(fetch=peer(scheme).remote("prices.csv"))
    failed = fetch()
    assert failed.outcome == Outcome.FAILED
    assert "404" in failed.message or "prices.csv does not exist" in failed.message


@pytest.mark.parametrize("scheme", ["https", "ftps"])
def test_a_certificate_that_nobody_vouches_for_is_refused(peer, monkeypatch, scheme):
    server = peer(scheme)
    server.put("prices.csv", prices(5))
    configure(fetch=server.remote("prices.csv"))
    monkeypatch.delenv("SSL_CERT_FILE")
    assert "certificate of 127.0.0.1 is not trusted" in fetch().message
    assert not Feed.objects.exists()


@pytest.mark.parametrize("scheme", WITH_FOLDERS)
def test_a_pattern_takes_the_newest_and_then_each_new_one_in_order(peer, scheme):
    server = peer(scheme)
    for week in (8, 9):
        server.put(f"prices-{week}.csv", prices(week), age=(20 - week) * HOUR)
    configure(fetch=server.remote("prices-*.csv"))
    fetch()
    for name, week in {"prices-10.csv": 10, "prices-11.CSV": 11, "prices-12.csv.part": 12, "stock-13.csv": 13}.items():
        server.put(name, prices(week), age=(20 - week) * HOUR)
    fetch()

    assert loaded_files() == ["prices-9.csv", "prices-10.csv", "prices-11.CSV"]
    assert price() == 11


def test_an_ftp_server_without_mlsd_is_listed_by_name(peer):
    server = peer("ftp")
    server.handler.proto_cmds = {name: one for name, one in server.handler.proto_cmds.items() if name != "MLSD"}
    (server.root / "out/old.csv").mkdir(parents=True)
    server.put("out/a.csv", prices(1))
    server.put("out/b.csv", prices(2), age=2 * HOUR)
    configure(fetch=server.remote("out/"))
    fetch()
    assert loaded_files() == ["a.csv"]


def test_old_files_that_are_touched_or_come_back_are_not_loaded_over_the_newest(peer):
    folder = peer("file")
    configure(fetch=folder.remote("*.csv"))
    folder.put("1.csv", prices(1), age=4 * HOUR)
    for week in (2, 3):
        folder.put(f"{week}.csv", prices(week), age=(4 - week) * HOUR)
        fetch()
    for name in folder.names():
        (folder.root / name).unlink()
    assert fetch().outcome == Outcome.UNCHANGED
    for week in (1, 2, 3):
        folder.put(f"{week}.csv", prices(week), age=week)

    assert [file.process.status for file in fetch().files.exclude(process=None)] == ["AWAITING_REVIEW"]
    assert (loaded_files(), price()) == (["2.csv", "3.csv", "1.csv"], 3)


def test_a_file_that_goes_back_to_an_earlier_content_is_loaded(peer):
    folder = peer("file")
    configure(fetch=folder.remote("prices.csv"))
    for amount in (5, 6, 5):
        folder.put("prices.csv", prices(amount))
        fetch()
        assert price() == amount


def test_a_bad_file_does_not_hold_up_those_after_it(peer):
    folder = peer("file")
    configure(fetch=folder.remote("*.csv"))
    folder.put("1.csv", prices(4), age=3 * HOUR)
    fetch()
    folder.put("2.csv", "", age=2 * HOUR)
    assert [fetch().outcome, fetch().outcome] == [Outcome.FAILED] * 2
    folder.put("3.csv", prices(5))

    assert '"2.csv" is empty' in fetch().message
    assert (fetch().outcome, price()) == (Outcome.UNCHANGED, 5)


@pytest.mark.parametrize("scheme", ["http", "sftp", "file"])
def test_a_file_that_is_still_growing_waits(peer, settings, scheme):
    server = peer(scheme)
    settings.LIMITS = replace(settings.LIMITS, settle_seconds=2)
    server.put("prices.csv", prices(5), age=0)
    configure(fetch=server.remote("prices.csv"))
    written = threading.Event()

    def keep_writing():
        with (server.root / "prices.csv").open("a", buffering=1) as file:
            while not written.wait(0.05):
                file.write(f"T{time.monotonic_ns()},Mug,5\n")

    writer = threading.Thread(target=keep_writing)
    writer.start()
    try:
        waiting = fetch()
    finally:
        written.set()
        writer.join()
    assert waiting.outcome == Outcome.WAITING and "still being written" in waiting.message
    assert not Feed.objects.exists()


@pytest.mark.parametrize(
    ("name", "body", "said"),
    [
        ("prices.csv", LOGIN, "a login page"),
        ("prices.xls", LOGIN, "a login page"),
        ("prices.csv", b"\xef\xbb\xbf\n<!-- proxy -->\n<HTML><h1>Maintenance</h1><table></table>", "a web page"),
        ("prices.xml", b"<br />\n<b>Fatal error</b>: in feed.php", "a web page"),
        ("prices.json", b'{"error": "Token expired", "code": 17}', "an error message"),
        ("prices.xml", b'<?xml version="1.0"?>\n<Error><Code>AccessDenied</Code></Error>', "an error message"),
        ("prices.csv", b"\r\n", "empty"),
    ],
)
def test_what_a_server_sends_in_place_of_the_file_is_not_loaded(peer, name, body, said):
    folder = peer("file")
    folder.put(name, body)
    configure(fetch=folder.remote(name))
    failed = fetch()
    assert failed.outcome == Outcome.FAILED and f"is {said}" in failed.message
    assert not Feed.objects.exists()


@pytest.mark.parametrize(
    ("name", "body"),
    [
        ("prices.xls", "<html><table><tr><td>sku<td>name<td>price<tr><td>S00000<td>Jar<td>5</table></html>"),
        ("prices.json", '{"message": "ok", "products": [{"sku": "S00000", "name": "Jar", "price": 5}]}'),
        ("prices.xml", "<products><p><sku>S00000</sku><name>Jar</name><price>5</price></p></products>"),
    ],
)
def test_feeds_that_look_a_little_like_those_are_loaded(peer, name, body):
    folder = peer("file")
    folder.put(name, body)
    configure(fetch=folder.remote(name))
    fetch()
    assert price() == 5


def test_the_web_is_asked_with_the_etag_and_then_the_checksum_decides(peer):
    server = peer("http")
    server.put("prices.csv", prices(5))
    configure(fetch=server.remote("prices.csv"))
    fetch()
    server.answers.append((200, {"ETag": '"other"'}, prices(5).encode()))
    assert fetch().outcome == Outcome.UNCHANGED
    fetch()
    sent = [request.headers.get("if-none-match") for request in server.requests]
    assert sent[0] is None and sent[1].startswith('"') and sent[2] == '"other"'
    assert LoaderProcess.objects.count() == 1


def test_a_download_short_of_its_length_is_not_loaded(peer):
    server = peer("http")
    server.answers.append((200, {"Content-Length": 1_000}, prices(5).encode()))
    configure(fetch=server.remote("prices.csv"))
    assert fetch().outcome == Outcome.WAITING
    assert not Feed.objects.exists()


@pytest.mark.parametrize("scheme", ["http", "file"])
def test_a_file_past_the_limit_is_refused(peer, settings, scheme):
    server = peer(scheme)
    server.put("prices.csv", prices(5, 100))
    configure(fetch=server.remote("prices.csv"))
    settings.LIMITS = replace(settings.LIMITS, csv_bytes=500)
    assert "500 bytes" in fetch().message
    settings.LIMITS = replace(settings.LIMITS, spreadsheet_bytes=1, document_bytes=1, materialize_bytes=1)
    assert "larger than the limit of 500 bytes" in fetch().message
    assert not Feed.objects.exists()


def test_a_transfer_ends_at_its_deadline(peer, settings):
    server = peer("http")
    server.misbehave(HANGS)
    settings.LIMITS = replace(settings.LIMITS, transfer_seconds=1)
    configure(fetch=server.remote("prices.csv"))
    assert "not over after 1 seconds" in fetch().message


def test_a_redirect_to_another_host_gets_no_credentials(peer):
    first, other = peer("http"), peer("http")
    other.needs_password = False
    other.put("prices.csv", prices(5))
    first.answers += [(302, {"Location": "/moved"}, b""), (302, {"Location": other.url("prices.csv")}, b"")]
    configure(fetch={"url": first.url("feed"), "bearerToken": "token-1", "headers": {"X-Api-Key": "key-1"}})
    fetch()

    def credentials(request):
        return request.headers.get("authorization"), request.headers.get("x-api-key")

    assert list(map(credentials, first.requests)) == [("Bearer token-1", "key-1")] * 2
    assert list(map(credentials, other.requests)) == [(None, None)]
    assert loaded_files() == ["prices.csv"]


def test_a_file_is_called_what_the_server_calls_it(peer):
    server = peer("http")
    server.answers.append((200, {"Content-Disposition": 'attachment; filename="../week 9.csv"'}, prices(5).encode()))
    configure(fetch={"url": server.url("export.php?id=4")})
    fetch()
    assert loaded_files() == ["week 9.csv"]


def test_the_host_key_is_pinned_and_another_stops_the_fetch_before_the_password_is_sent(peer):
    server = peer("sftp")
    server.put("prices.csv", prices(5))
    remote = server.remote("prices.csv")
    config = configure(fetch=remote)
    first = server.fingerprint
    assert first in try_fetching(config, require_address(config))
    server.change_host_key()
    server.passwords_seen.clear()

    failed = fetch()
    assert failed.outcome == Outcome.FAILED and first in failed.message and server.fingerprint in failed.message
    assert server.passwords_seen == []

    configure(fetch=remote | {"hostKey": server.fingerprint})
    assert fetch().outcome == Outcome.DONE


@pytest.mark.parametrize("passphrase", [None, "open sesame"])
def test_sftp_signs_in_with_a_private_key(peer, passphrase):
    server = peer("sftp")
    server.put("prices.csv", prices(5))
    key = server.client_key.export_private_key(
        passphrase=passphrase, **({"rounds": 16, "ignore_few_rounds": True} if passphrase else {})
    ).decode()
    configure(fetch=server.remote("prices.csv") | {"password": passphrase, "privateKey": key})
    assert fetch().outcome == Outcome.DONE
    assert server.passwords_seen == []


def test_a_fetched_file_meets_the_guards_and_waits_where_a_review_is_asked_for(peer):
    folder = peer("file")
    listen("held")
    folder.put("prices.csv", prices(5))
    configure(fetch=folder.remote("prices.csv") | {"review": True})
    fetch()
    waiting = LoaderProcess.objects.get()
    assert (waiting.status, told(), fetch().outcome) == (Status.AWAITING_REVIEW, ["held"], Outcome.UNCHANGED)
    actions.approve(waiting, None)
    finish(waiting)

    configure(fetch=folder.remote("prices.csv"), guards={"maxChangePercent": {"price": 20}})
    folder.put("prices.csv", prices(500))
    fetch()
    assert (LoaderProcess.objects.first().status, told(), price()) == (Status.AWAITING_REVIEW, ["held"] * 2, 5)


def test_the_command_prints_the_process_or_that_nothing_is_new(peer):
    folder = peer("file")
    folder.put("1.csv", prices(4), age=3 * HOUR)
    configure(fetch=folder.remote("*.csv"))
    assert run_command("--dry-run")["status"] == "AWAITING_REVIEW"
    assert run_command()["counts"]["created"] == 1
    assert run_command() == {"unchanged": True}
    folder.put("2.csv", prices(5), age=2 * HOUR)
    folder.put("3.csv", prices(6))
    printed = run_command()
    assert [printed["status"], *(one["status"] for one in printed["earlier"]), price()] == ["COMPLETED", "COMPLETED", 6]


def test_an_approved_dry_run_counts_as_fetched(peer):
    folder = peer("file")
    folder.put("1.csv", prices(4), age=3 * HOUR)
    folder.put("2.csv", prices(5))
    configure(fetch=folder.remote("*.csv"))
    call_command("approve", run_command("--dry-run")["id"], stdout=io.StringIO())
    assert run_command() == {"unchanged": True}


def test_the_command_gets_past_a_passing_fault_and_names_a_lasting_one(peer):
    server = peer("http")
    server.put("prices.csv", prices(5))
    configure(fetch=server.remote("prices.csv"))
    server.answers.append((503, {}, b""))
    assert run_command()["status"] == "COMPLETED"
    server.answers.append((410, {}, PASSWORD.encode()))
    with pytest.raises(CommandError, match=r"answered with the status 410 Gone\.$"):
        run_command()
    assert not Fetch.objects.exclude(due_at=None).exists()


def test_a_fault_is_retried_with_longer_pauses_and_told_once_and_again_when_it_ends(peer):
    server = peer("http")
    listen("failed")
    configure(fetch=server.remote("prices.csv"))
    server.answers += [(status, {}, b"") for status in (503, 500, 429, 502, 503)]
    pauses, notices = [], []
    for _ in range(5):
        waiting = fetch()
        pauses.append(round((waiting.due_at.timestamp() - time.time()) / 5) * 5)
        notices.append(len(told()))
    assert (pauses, notices) == ([5, 15, 45, 135, 405], [0, 0, 0, 1, 1])

    assert [fetch().outcome, fetch().outcome] == [Outcome.FAILED] * 2  # no such file, which is another fault
    server.put("prices.csv", prices(5))
    fetch()
    fetch()
    assert told() == ["failed", "failed", "recovered"]


def priced():
    return stored()["S00000"]["price"]


def test_a_name_that_was_passed_over_and_comes_again_at_the_same_size_waits_for_a_review(products, peer):
    server = peer("file")
    server.put("p-mon.csv", prices(1), 5000)
    server.put("p-tue.csv", prices(2), 4000)
    configure(fetch=server.remote("p-*.csv"))
    fetch()
    server.put("p-mon.csv", prices(7), 100)
    waiting = fetch().files.get().process
    assert (waiting.status, waiting.feed.filename, priced()) == ("AWAITING_REVIEW", "p-mon.csv", 2)
    assert fetch().outcome == "UNCHANGED"


def test_approving_the_last_file_of_a_dry_run_passes_over_its_earlier_ones(products, peer):
    server = peer("file")
    server.put("p-1.csv", prices(10), 5000)
    configure(fetch=server.remote("p-*.csv"))
    fetch()
    server.put("p-2.csv", prices(11), 4000)
    server.put("p-3.csv", prices(12), 3000)
    last = command("fetch", "case", "--dry-run")
    actions.approve(last, None)
    finish(last)
    assert (fetch().outcome, priced()) == ("UNCHANGED", 12)


def test_a_file_past_the_limit_does_not_hold_up_a_later_one(products, peer, settings):
    server = peer("file")
    server.put("p-1.csv", prices(10), 5000)
    configure(fetch=server.remote("p-*.csv"))
    fetch()
    sizes = ("csv_bytes", "spreadsheet_bytes", "document_bytes", "materialize_bytes")
    settings.LIMITS = replace(settings.LIMITS, **dict.fromkeys(sizes, 1000))
    server.put("p-2.csv", prices(11, 500), 4000)
    server.put("p-3.csv", prices(12), 3000)
    assert '"p-2.csv" is larger than the limit' in fetch().message
    assert (priced(), fetch().outcome) == (12, "UNCHANGED")


@pytest.mark.parametrize("scheme", ["sftp", "ftp"])
def test_a_neighbour_whose_name_is_not_utf8_is_passed_over(products, peer, scheme):
    server = peer(scheme)
    server.put("p-1.csv", prices(1))
    if scheme == "ftp":
        server.handler.encoding = "latin-1"
    server.put("Größen.pdf" if scheme == "ftp" else os.fsdecode(b"Gr\xf6\xdfen.pdf"), "x")
    configure(fetch=server.remote("p-*.csv"))
    assert fetch().outcome == "DONE"


def test_one_cause_is_told_once_under_whatever_names_it_comes(products, peer):
    server = peer("file")
    listen("failed")
    configure(fetch=server.remote("p-*.csv"))
    for number in (1, 2, 3):
        server.put(f"p-{number}.csv", "<html><body>Login</body></html>", 100 - number)
        fetch()
    assert told() == ["failed"]


@pytest.mark.parametrize(
    "body",
    [
        "Invalid API key",
        "<h2>Service unavailable</h2>",
        "<center><h1>Maintenance</h1></center>",
        '{"status":"error","code":401,"msg":"bad key"}',
        '{"success":false,"error":"x","meta":{"id":1}}',
    ],
)
def test_a_terse_error_is_no_feed(tmp_path, body):
    (tmp_path / "download").write_text(body)
    with pytest.raises(TransferFault, match="no product file"):
        check_is_feed(tmp_path / "download", "p.csv")


def test_a_hidden_parameter_that_comes_twice_keeps_both_values(products, peer):
    server = peer("http")
    server.needs_password = False
    server.put("p.csv", prices(1))
    configure(fetch={"url": server.url("p.csv?brandcode=A&brandcode=B")})
    fetch()
    assert server.requests[0].path.endswith("?brandcode=A&brandcode=B")


def test_a_mistyped_host_key_is_not_pinned(products, peer):
    server = peer("sftp")
    server.put("p.csv", prices(1))
    configure(fetch=server.remote("p.csv") | {"hostKey": "SHA256:" + "A" * 43})
    assert fetch().outcome == "FAILED"
    configure(fetch=server.remote("p.csv"))
    assert fetch().outcome == "DONE"


def test_a_password_that_would_pass_for_a_port_and_a_path_is_refused():
    with pytest.raises(Invalid, match="in its own field"):
        FetchDefinition.parse({"url": "ftp://u:123/hush@files.example.com/a.csv"})
