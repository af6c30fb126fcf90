"""With a real server, its workers, and callbacks over HTTP."""

import json
import os
import re
import subprocess
import sys

import httpx
import pytest

from tests.loading import BASE_SETUP
from tests.serving import CASE_CONFIG, wait_for
from tests.test_docs import ROOT

FEED = "sku,name\nA,Jar\nB,Mug\n"


def set_up(installation, **preprocessors):
    configs = [CASE_CONFIG | {"name": name, "preprocessor": settings} for name, settings in preprocessors.items()]
    installation.apply(**BASE_SETUP | {"loaderConfigs": [CASE_CONFIG, *configs]})


def call_back(installation, body):
    return httpx.post(f"{installation.url}/api/v1/restendpoint/callback", json=body, trust_env=False).status_code


def test_waits_hold_no_worker_survive_a_kill_and_time_out(installation, service):
    waits = {"endpoint": service.url, "async": True}
    patient = dict.fromkeys(["patient", "calm", "still"], waits)
    set_up(installation, **patient, hasty=waits | {"timeoutMs": 1500}, batched=waits | {"batchSize": 1})
    service.answer = lambda request: {}
    installation.serve("--workers", "1")
    waiting = [installation.upload(FEED, name) for name in patient]
    behind = installation.upload(FEED, "patient")
    hasty = installation.upload(FEED, "hasty")
    assert installation.reaches(installation.upload(FEED))["status"] == "COMPLETED"
    assert {installation.process(number)["status"] for number in waiting} == {"AWAITING_CALLBACK"}
    assert installation.process(behind)["status"] == "PENDING"
    assert installation.reaches(hasty)["failureArea"] == "CALLING_PREPROCESSOR"

    installation.stop(kill=True)
    installation.serve("--workers", "1")
    answers = {request["pipelineName"]: call_back(installation, request) for request in service.requests[:4]}
    assert answers == dict.fromkeys(patient, 200) | {"hasty": 410}
    assert {installation.reaches(number)["status"] for number in waiting} == {"COMPLETED"}
    wait_for(lambda: len(service.requests) == 5, "the load that waited its turn")
    assert call_back(installation, service.requests[4]) == 200
    assert installation.reaches(behind)["status"] == "COMPLETED"
    assert not [request for request in service.requests if request["pipelineToken"] in installation.log.read_text()]

    early = []
    service.answer = lambda request: early.append(call_back(installation, request)) or {}
    assert (installation.reaches(installation.upload(FEED, "batched"))["status"], early) == ("COMPLETED", [200, 200])


@pytest.fixture
def example(installation):
    """The address of the example service, which calls back to a running installation."""
    installation.serve("--workers", "1")
    settings = {"PORT": "0", "CALLBACK_URL": f"{installation.url}/api/v1/restendpoint/callback", "no_proxy": "*"}
    log = installation.folder / "example.log"
    command = [sys.executable, ROOT / "examples/preprocessor/app.py"]
    with log.open("w") as output, subprocess.Popen(command, env=os.environ | settings, stderr=output) as app:
        try:
            yield wait_for(lambda: re.search(r"http://127.0.0.1:\d+", log.read_text()), "the example")[0]
        finally:
            app.terminate()


def test_the_example_service_in_both_modes(installation, example):
    set_up(
        installation,
        direct={"endpoint": f"{example}/preprocess/sync"},
        later={"endpoint": f"{example}/preprocess/async", "async": True, "batchSize": 1},
    )
    feed = 'sku;name;EAN;Net price\nA;"Jar, ""tall""\nand wide";400638133393;10,02\nB;Mug;4006381333931;ask\n'
    by_server = installation.reaches(installation.upload(feed, "direct"))
    by_command = json.loads(installation.run("load", "later", installation.write("feed.csv", feed), "--json").stdout)
    for process in (by_server, by_command):
        assert process["status"] == "COMPLETED"
        rows = installation.api.get(f"loader-processes/{process['id']}/steps/2/").json()["rows"]
        assert [(row["name"], row["EAN"], row["Gross price"]) for row in rows] == [
            ('Jar, "tall"\nand wide', "4006381333931", "12,53"),
            ("Mug", "4006381333931", None),
        ]
    for content, config in (("sku,name\nC,Pot\n", "direct"), ('[{"sku": "D", "name": "Pan"}]', "later")):
        assert installation.reaches(installation.upload(content, config))["counts"]["created"] == 1
