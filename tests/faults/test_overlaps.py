"""What else happens while a load runs."""

import re
from concurrent.futures import ThreadPoolExecutor, wait
from datetime import UTC, datetime, timedelta

import httpx
import pytest

from tests.faults.site import CHUNK_ROWS, COMMITTING, COMPARING, PARSING, TRANSFORMING, feed, items
from tests.serving import CASE_CONFIG
from tests.waiting import wait_for


@pytest.fixture
def meanwhile(site):
    """Starts a call that may have to wait for the load at the gate."""
    with ThreadPoolExecutor(8) as threads:
        yield threads.submit
        site.gate.open()


def is_waiting(call):
    return not wait([call], timeout=0.5).done


def test_cancel_takes_effect_within_a_chunk_until_the_upsert(site, meanwhile):
    site.open()
    for phase in (PARSING, TRANSFORMING, COMPARING):
        number, _ = site.hold(phase, feed(30 * CHUNK_ROWS, 1))
        assert site.api.post(f"loader-processes/{number}/cancel/").json()["status"] == "CANCELLED"
        before = set(site.data.rglob("*.parquet"))
        site.gate.open()
        # There is one worker, so it has let go of that load once it holds the next.
        marker = site.upload(feed(1, 1), dryRun=True)
        site.reaches(marker)
        own = str(site.stored(number, "key")).replace("-", "")
        later = {file for file in site.data.rglob("*.parquet") if own in file.parts} - before
        assert len(later) <= len(site.process(marker)["steps"]), phase
        assert (site.process(number)["status"], site.catalog()) == ("CANCELLED", {})

    number, _ = site.hold(COMMITTING, feed(250, 1))
    too_late = meanwhile(site.api.post, f"loader-processes/{number}/cancel/")
    assert is_waiting(too_late)
    site.gate.open()
    assert "it has completed" in too_late.result().json()["detail"]
    assert site.catalog() == items(250, 1)


def test_a_load_that_is_overtaken_while_it_compares_is_compared_again(site):
    site.open(CASE_CONFIG | {"name": "other"}, workers=0)
    site.start("worker")
    site.start("worker")
    overtaken, _ = site.hold(COMPARING, feed(250, 1, brand="Oak"))
    assert site.reaches(site.upload(feed(200, 2, stock=7), "other"))["counts"]["created"] == 200
    site.gate.open()
    process = site.reaches(overtaken)
    assert (process["counts"]["created"], process["counts"]["updated"]) == (50, 200)
    assert [step["name"] for step in process["steps"]][-3:] == ["Construct Entities", "Compare", "Upsert"]
    assert site.catalog() == items(250, 1, brand="Oak") | items(200, 1, stock=7, brand="Oak")


def test_a_dry_run_beside_another_load_is_shown_again_once_that_has_landed(site):
    site.open(CASE_CONFIG | {"name": "other"}, workers=2)
    first, _ = site.hold('"Compare"', feed(250, 1, brand="Oak"))
    second = site.upload(feed(300, 2, stock=7), "other", dryRun=True)
    assert site.reaches(second)["counts"]["created"] == 300
    site.gate.open()
    assert site.reaches(first)["counts"]["created"] == 250
    for status in ("AWAITING_REVIEW", "COMPLETED"):
        site.api.post(f"loader-processes/{second}/approve/").raise_for_status()
        process = site.reaches(second)
        assert (process["status"], process["counts"]["created"], process["counts"]["updated"]) == (status, 50, 250)
    assert site.catalog() == items(300, 2, stock=7) | items(250, 2, stock=7, brand="Oak")


def test_a_schema_edit_comes_wholly_before_or_after_the_commit(site, meanwhile):
    site.open()
    (product,) = site.api.get("entity-types/", params={"path": "item:product"}).json()["results"]
    url = f"entity-types/{product['id']}/"

    number, _ = site.hold(TRANSFORMING, feed(250, 1, brand="Oak", stock="007"))
    assert site.api.delete(f"{url}properties/brand/").status_code == 204
    assert site.api.patch(url, json={"properties": [{"slug": "stock", "type": "string"}]}).status_code == 200
    site.gate.open()
    assert site.reaches(number)["status"] == "COMPLETED"
    assert site.catalog() == items(250, 1, stock="007")

    number, _ = site.hold(COMPARING, feed(250, 1, description="Tall"))
    assert site.api.delete(f"{url}properties/description/").status_code == 204
    site.gate.open()
    assert site.reaches(number)["counts"]["unchanged"] == 250

    site.hold(COMMITTING, feed(250, 1, origin="Peru"))
    retyping = meanwhile(site.api.patch, url, json={"properties": [{"slug": "origin", "type": "number"}]})
    assert is_waiting(retyping)
    site.gate.open()
    assert retyping.result().status_code == 400
    assert site.catalog() == items(250, 1, stock="007", origin="Peru")


def test_rules_are_saved_and_files_are_dropped_while_a_load_holds_the_catalog(site):
    site.open()
    adapter = site.api.post("adapters/", json={"name": "acme", "typePath": "item:product"}).json()["id"]
    site.api.post("feeds/", data={"adapter": "acme"}, files={"file": ("a.csv", b"sku,name,color\nA,Jar,Dusk\n")})
    console = site.sign_in()
    (item,) = re.findall(r'name="approve" value="(?!selected)([^"]+)"', console.get(f"/adapters/{adapter}/inbox/").text)
    (loader,) = site.api.get("loader-configs/").json()["results"]

    # After a change of the schema the load compares again, now under the catalog's lock.
    number, _ = site.hold(COMPARING, feed(250, 1))
    site.api.post("projects/", json={"identifier": "fall"})
    site.gate.close('"Compare"')
    site.gate.open()
    site.gate.held()
    site.gate.close(COMPARING)
    site.gate.open()
    site.gate.held()
    with pytest.raises(httpx.ReadTimeout):
        site.api.post("projects/", json={"identifier": "spring"}, timeout=0.5)

    assert site.api.patch(f"adapters/{adapter}/", json={"keepHtml": True}).status_code == 200
    assert console.post(f"/adapters/{adapter}/inbox/", data={"approve": item}).status_code == 302
    dropped = console.post("/files/drop/", files={"files": ("b.csv", b"sku,name\nB,Mug\n")}).headers["Location"]
    start = {"start": "", f"file-{dropped.rpartition('=')[2]}-loader": loader["id"]}
    assert "/processes/" in console.post(dropped, data=start).headers["Location"]
    site.gate.open()
    assert site.reaches(number)["status"] == "COMPLETED"


def test_pages_a_login_and_callbacks_during_a_commit(site, service, meanwhile):
    service.answer = lambda request: {}
    site.open(*(CASE_CONFIG | {"name": sku, "preprocessor": {"endpoint": service.url, "async": True}} for sku in "AB"))
    console = site.sign_in()
    # One after the other, since the loads of two loaders may start in either order.
    uploads = (site.upload(f"sku,name\n{sku},Mug\n", sku) for sku in "AB")
    punctual, late = (site.reaches(upload, "AWAITING_CALLBACK")["id"] for upload in uploads)

    def call_back(request):
        url = f"{site.url}/api/v1/restendpoint/callback"
        return httpx.post(url, json=request, timeout=None, trust_env=False).status_code

    number, _ = site.hold('"Compare"', feed(250, 1))
    deadline = datetime.now(UTC) + timedelta(seconds=4)
    site.sql(f"UPDATE loader_admin_preprocessorcall SET due_at = '{deadline:%F %T.%f}{'Z' * site.is_on_postgres}'")
    site.gate.close(COMMITTING)
    site.gate.open()
    site.gate.held()

    in_time, login = meanwhile(call_back, service.requests[0]), meanwhile(site.sign_in)
    for page in ("/", "/processes/", f"/processes/{number}/", "/catalog/", "/loaders/", "/types/", "/health/"):
        assert console.get(page).status_code == 200
    wait_for(lambda: datetime.now(UTC) > deadline + timedelta(seconds=1.5))
    too_late = meanwhile(call_back, service.requests[1])
    assert site.catalog() == {}
    site.gate.open()

    assert login.result().get("/").status_code == 200
    assert (in_time.result(), too_late.result()) == (200, 410)
    assert [site.reaches(each)["status"] for each in (number, punctual, late)] == ["COMPLETED", "COMPLETED", "FAILED"]


@pytest.fixture
def side_by_side(site):
    if not site.is_on_postgres:
        pytest.skip("SQLite has one writer at a time.")
    site.open(CASE_CONFIG | {"name": "other"}, workers=2)
    return site


def test_a_small_load_and_a_correction_pass_a_large_load_that_is_being_written(side_by_side):
    site = side_by_side
    large, _ = site.hold(COMMITTING, feed(250, 1))
    small = site.upload("sku,name,price\nB,Mug,2\n", "other")
    assert site.reaches(small)["status"] == "COMPLETED"
    site.run("edit", "B", "price=3")
    assert site.catalog() == {"B": {"price": 3}}
    site.gate.close(COMPARING)  # where a second comparison would stay
    site.gate.open()
    assert (site.reaches(large)["status"], site.stored(large, "commit_number")) == ("COMPLETED", 3)
    assert site.catalog() == items(250, 1) | {"B": {"price": 3}}


@pytest.mark.parametrize("is_stored", [False, True])
def test_of_two_commits_of_one_product_the_later_is_compared_again(side_by_side, is_stored):
    site = side_by_side
    if is_stored:
        site.load(feed(250, 3))
    first, _ = site.hold(COMMITTING, feed(250, 1, brand="Oak"))
    second = site.upload(feed(5, 2, stock=7), "other")
    wait_for(lambda: site.sql("SELECT 1 FROM pg_locks WHERE locktype = 'transactionid' AND NOT granted"))
    site.gate.open()
    assert [site.reaches(number)["status"] for number in (first, second)] == ["COMPLETED"] * 2
    assert site.catalog() == items(250, 1, brand="Oak") | items(5, 2, stock=7, brand="Oak")


def test_a_commit_is_taken_back_if_what_it_only_read_has_changed_while_it_was_written(side_by_side):
    site = side_by_side
    site.load(feed(1, 1))
    large, _ = site.hold(COMMITTING, feed(250, 1))  # which leaves item 0 alone, at a price of 1
    assert site.reaches(site.upload(feed(1, 2), "other"))["counts"]["updated"] == 1
    site.gate.open()
    assert site.reaches(large)["counts"]["updated"] == 1
    assert site.catalog() == items(250, 1)
