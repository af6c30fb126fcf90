import gzip
import socket
import time
from dataclasses import replace

import pytest

from loader_admin.services.processes import actions
from tests.loading import finish, load, stored

FEED = "sku,name\nA,Jar\nB,Mug\n"
AT_ONCE = {"Retry-After": "0"}
GZIP = {"Content-Encoding": "gzip"}


def failure_of(process):
    assert (process.status, process.failure_area, stored()) == ("FAILED", "CALLING_PREPROCESSOR", {})
    return process.failure["message"]


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        ({"error": "No such brand", "data": {}}, "The service says: No such brand"),
        ({"error": {"code": 7}}, '{"code": 7}'),
        ({"error": "a\x00b \ud800"}, "ab ?"),
        ((400, {"error": "Bad batch"}, {}), "400 Bad Request. Bad batch"),
        ((401, b"", {}), "401 Unauthorized"),
        ((404, b"<h1>Not\nhere</h1>", {}), "404 Not Found. <h1>Not here</h1>"),
        ((500, {"data": {}}, {}), "500 Internal Server Error"),
        ((502, b"\xff\x00", {}), "502 Bad Gateway"),
        ((307, b"", {"Location": "/elsewhere"}), "Redirects are not followed"),
        ((204, b"", {}), "is empty"),
        (b"<html>", 'is not JSON. It begins "<html>"'),
        (b"[" * 5000, "is not JSON"),
        ([1], "is not a JSON object"),
        ({"status": "accepted"}, "has no `data`"),
        ({"data": "rows"}, "`data` that is not an object"),
        ({"data": {"rows": [["B", "Mug"]]}}, "`rows` that is not a list of strings"),
        ({"data": {"rows": ["B,\ud800"]}}, "`rows` that is not a list of strings"),
        ({"data": {"header": "sku,name"}}, "`header` that is not a list of strings"),
        ({"data": {"rawData": {}}}, "`rawData` that is not a string"),
        ({"data": {"rows": ["B,Mug,5"]}}, "has 3 values, but the header has 2"),
        ({"data": {"rows": ["B"]}}, "has 1 value, but the header has 2"),
        ({"data": {"rows": ['B,"Mug']}}, "is not one CSV record"),
        ({"data": {"rows": ["B,Mug\nC,Pot"]}}, "is not one CSV record"),
        ((200, b'{"data"', {"Content-Length": "99"}), "The connection to"),
        ((200, b" " * 20_000, {}), "batchSize"),
        ((200, gzip.compress(b" " * 20_000), GZIP), "larger than the limit"),
        ((200, b"{}", GZIP), "cannot be unpacked"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_answer_fails_the_load_with_its_batch_and_cause_and_a_rerun_calls_again(
    use, service, settings, answer, cause
):
    settings.LIMITS = replace(settings.LIMITS, materialize_bytes=10_000)
    use(batchSize=1)
    service.answer = lambda request: answer if request["batch"] == 2 else request
    process = load(FEED)
    assert "batch 2 of 2" in failure_of(process)
    assert cause in failure_of(process)
    assert len(service.requests) == 2
    service.answer = lambda request: request
    assert (finish(actions.rerun(process, None)).status, len(service.requests)) == ("COMPLETED", 4)


def test_no_batch_follows_an_error(use, service):
    use(batchSize=1)
    service.answer = lambda request: {"error": "No"}
    assert ("batch 1 of 2" in failure_of(load(FEED)), len(service.requests)) == (True, 1)


@pytest.mark.parametrize(
    ("content", "data", "cause"),
    [
        (FEED, {"rows": []}, "no rows"),
        (FEED, {"rows": [",", " , "]}, "no rows"),
        (FEED, {"header": ["sku"]}, "but the header has 1"),
        (FEED, {"header": []}, "need a header"),
        ('[{"sku": "A"}]', {"rows": ["A"]}, "need a header"),
        ('[{"sku": "A"}]', {"header": ["sku"], "rows": []}, "no rows"),
    ],
)
def test_replies_that_leave_no_table(use, service, content, data, cause):
    use()
    service.answer = lambda request: {"data": data}
    assert cause in failure_of(load(content))


def test_a_document_that_is_too_large_is_not_sent(use, service, settings):
    settings.LIMITS = replace(settings.LIMITS, materialize_bytes=10)
    use()
    assert ("larger than the limit" in failure_of(load('[{"sku": "A"}]')), service.requests) == (True, [])


def test_a_service_that_is_down_is_tried_three_times(use):
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        use(endpoint=f"http://127.0.0.1:{not_listening.getsockname()[1]}/")
        assert "the connection was refused. It was tried 3 times." in failure_of(load(FEED))


@pytest.mark.parametrize("status", [429, 503])
def test_a_busy_service_is_tried_three_times(use, service, status):
    use()
    service.answer = lambda request: (status, b"", AT_ONCE)
    assert (str(status) in failure_of(load(FEED)), len(service.requests)) == (True, 3)
    service.answer = lambda request: request if len(service.requests) == 6 else (status, b"", AT_ONCE)
    assert load(FEED).status == "COMPLETED"


def test_retry_after_is_waited_out(use, service):
    arrivals = []

    def answer(request):
        arrivals.append(time.monotonic())
        return request if len(arrivals) == 2 else (429, b"", {"Retry-After": "1"})

    use()
    service.answer = answer
    assert load(FEED).status == "COMPLETED"
    assert arrivals[1] - arrivals[0] >= 1


@pytest.mark.parametrize("until", ["600", "Fri, 01 Jan 2100 00:00:00 GMT"])
def test_a_retry_after_past_the_timeout_fails_at_once(use, service, until):
    use()
    service.answer = lambda request: (503, b"", {"Retry-After": until})
    assert ("pass the timeout" in failure_of(load(FEED)), len(service.requests)) == (True, 1)


def test_a_reply_that_drips_in_cannot_outlast_the_timeout(use, service):
    def drip(request):
        while True:
            time.sleep(0.02)
            yield b" "

    use(timeoutMs=200)
    service.answer = drip
    assert "timeout of 200 ms" in failure_of(load(FEED))


def test_a_host_that_has_left_the_allow_list_is_not_called(use, service, settings):
    use()
    settings.PREPROCESSOR_HOSTS = ["localhost"]
    assert ("LOADER_PREPROCESSOR_HOSTS" in failure_of(load(FEED)), service.requests) == (True, [])
