"""Fetches, deliveries and notices on real workers: through kills, beside a server that hangs, and side by side."""

import json
import os
import signal

import psutil
import pytest

from tests.faults.site import COMMITTING, PARSING, feed, items
from tests.peers.relay import HANGS
from tests.serving import CASE_CONFIG
from tests.waiting import wait_for

COLUMNS = {"SKU": "federatedId", "Name": "name", "Price": "price"}
LONG_AGO = "'2020-01-01 00:00:00'"


@pytest.fixture
def site(site, tmp_path):
    site.environment |= {"LOADER_OUTBOUND_HOSTS": "127.0.0.1", "LOADER_FOLDERS": str(tmp_path)}
    return site


def add(site, resource, **definition):
    response = site.api.post(f"{resource}/", json=definition)
    assert response.status_code == 201, response.text
    return response.json()["id"]


def listed(site, resource, **filters):
    return site.api.get(f"{resource}/", params=filters).json()["results"]


def comes_to_rest(site):
    tables = ("fetch", "loaderprocess", "delivery", "notice")
    due = " UNION ALL ".join(f"SELECT 1 FROM loader_admin_{table} WHERE due_at IS NOT NULL" for table in tables)
    wait_for(lambda: not site.sql(due), "all work to be done")


def kill_everything(site):
    """No child may go on with a transfer once its parent is gone."""
    children = psutil.Process(site.server.pid).children(recursive=True)
    site.stop(kill=True)
    wait_for(lambda: not any(map(_is_alive, children)), "the children to end")


def _is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_a_kill_in_any_phase_loses_nothing_and_repeats_nothing(site, start_server):
    supplier, shop, hook = start_server("sftp"), start_server("sftp"), start_server("http")
    site.open(CASE_CONFIG | {"name": "fetched", "fetch": supplier.remote("*.csv")}, workers=1)
    loader = listed(site, "loader-configs", name="fetched")[0]["id"]
    add(site, "notices", name="Hook", to=hook.url("hook"), events=["completed", "failed"])
    add(site, "exports", name="Shop", columns=COLUMNS, deliver=shop.remote("catalog.csv") | {"when": "changed"})
    comes_to_rest(site)

    def stall(server, after):
        server.relay.has_stalled.clear()
        server.relay.stalls_after = after
        return lambda: server.relay.has_stalled.wait(60)

    def gate(pattern):
        site.gate.close(pattern)
        return site.gate.held

    phases = {
        "downloading": lambda: stall(supplier, 8_000),
        "storing the feed": lambda: gate("^feeds/"),
        "parsing": lambda: gate(PARSING),
        "committing": lambda: gate(COMMITTING),
        "storing the export": lambda: gate("^exports/"),
        "uploading": lambda: stall(shop, 8_000),
        "notifying": lambda: stall(hook, 1),
    }
    whole = set()
    for week, (phase, hold) in enumerate(phases.items(), start=1):
        has_come = hold()
        supplier.put(f"{week}.csv", feed(900, 100 + week))
        site.api.post(f"loader-configs/{loader}/fetch/")
        assert has_come(), phase
        kill_everything(site)
        if shop.names():
            content = shop.read("catalog.csv")
            assert content in whole or content.count(f",{100 + week}\r\n".encode()) == 900, phase
        for server in (supplier, shop, hook):
            server.relay.stalls_after = None
        site.serve("--workers", "1")
        comes_to_rest(site)

        processes = listed(site, "loader-processes")
        assert [process["status"] for process in processes] == ["COMPLETED"] * week, phase
        assert site.catalog() == items(900, 100 + week)
        assert shop.read("catalog.csv").count(f",{100 + week}\r\n".encode()) == 900, phase
        whole.add(shop.read("catalog.csv"))
        told = {request.headers["webhook-id"]: json.loads(request.body)["data"]["id"] for request in hook.requests}
        assert sorted(told.values()) == sorted(process["id"] for process in processes), phase


def test_a_server_that_hangs_delays_no_load_and_no_other_transfer(site, start_server):
    hanging, hook = start_server("http"), start_server("http")
    hanging.misbehave(HANGS)
    site.environment["LOADER_LIMIT_SILENCE_SECONDS"] = "600"
    site.open(CASE_CONFIG | {"name": "fetched", "fetch": hanging.remote("a.csv")}, workers=1)
    add(site, "notices", name="Hangs", to=hanging.url("hook"), events=["completed"])
    add(site, "notices", name="Hook", to=hook.url("hook"), events=["completed"])
    add(site, "exports", name="Shop", deliver=hanging.remote("catalog.csv") | {"when": "changed"})
    site.api.post(f"loader-configs/{listed(site, 'loader-configs', name='fetched')[0]['id']}/fetch/")
    site.load(feed(3, 1))
    wait_for(lambda: hanging.relay.connections == 3, "a fetch, a notice and a delivery to hang")

    assert site.load(feed(3, 2))["status"] == "COMPLETED"
    wait_for(lambda: len(hook.requests) == 2, "the other notices")
    assert listed(site, "fetches")[0]["failedTries"] == 0


def test_two_workers_and_two_servers_do_nothing_twice(site, start_server, mail_server):
    supplier, shop = start_server("file"), start_server("http")
    site.environment |= {"EMAIL_URL": mail_server.url, "LOADER_BASE_URL": "https://loader.example.com"}
    names = ["north", "south", "west"]
    nightly = {"schedule": "0 5 29 2 *"}
    site.open(
        *(
            CASE_CONFIG | {"name": one, "idPrefix": one, "fetch": supplier.remote(f"{one}-*.csv") | nightly}
            for one in names
        ),
        workers=0,
    )
    others = [site.start("worker"), site.start("worker"), site.start("serve", "--port", "0", "--workers", "0")]
    add(site, "notices", name="Buyers", to="buyers@example.com", events=["completed", "failed"])
    export = add(site, "exports", name="Shop", columns=COLUMNS, deliver=shop.remote("catalog.csv") | nightly)

    def schedules_come(owner):
        site.sql(f"UPDATE loader_admin_schedule SET due_at = {LONG_AGO} WHERE {owner} IS NOT NULL")
        wait_for(lambda: not site.sql(f"SELECT 1 FROM loader_admin_schedule WHERE due_at = {LONG_AGO}"))
        comes_to_rest(site)

    for weeks in ([1], [2, 3]):
        for name in names:
            for week in weeks:
                supplier.put(f"{name}-{week}.csv", feed(2, 10 + week), age=1_000 - week)
        schedules_come("config_id")
    schedules_come("export_id")

    assert len(listed(site, "fetches")) == 6 and len(listed(site, "loader-processes")) == 9
    assert site.catalog() == {f"{name}{sku}": {"price": 13} for name in names for sku in (0, 1)}
    assert len(mail_server.messages) == len(set(mail_server.subjects())) == 9
    assert "https://loader.example.com/processes/" in mail_server.messages[0].get_content()
    assert [request.method for request in shop.requests] == ["PUT"]
    assert site.api.get(f"exports/{export}/file/").content == shop.read("catalog.csv")
    assert all(other.poll() is None for other in others)


def test_the_next_command_finishes_the_load_of_one_that_was_killed(site, start_server):
    supplier = start_server("file")
    supplier.put("prices.csv", feed(3, 1))
    site.apply(loaderConfigs=[CASE_CONFIG | {"fetch": supplier.remote("prices.csv")}])
    site.gate.close(PARSING)
    killed = site.start("fetch", "case")
    os.kill(site.gate.held(), signal.SIGKILL)
    killed.wait()

    assert json.loads(site.run("fetch", "case", "--json").stdout)["status"] == "COMPLETED"
    assert json.loads(site.run("fetch", "case", "--json").stdout) == {"unchanged": True}
    assert site.catalog() == items(3, 1)
    (supplier.root / "prices.csv").unlink()
    assert "does not exist" in site.run("fetch", "case", status=1).stderr
