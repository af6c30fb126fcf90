import signal
import subprocess

from tests.serving import CASE_CONFIG, wait_for


def workers_of(installation):
    found = subprocess.run(["pgrep", "-P", str(installation.server.pid)], capture_output=True, text=True)
    return found.stdout.split()


def is_running(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", pid], capture_output=True, text=True).stdout
    return state.strip()[:1] not in ("", "Z")


def test_a_worker_loads_an_upload_and_ctrl_c_stops_everything(installation):
    installation.add_products()
    installation.apply(loaderConfigs=[CASE_CONFIG])
    installation.serve()
    process = installation.reaches(installation.upload("sku,name,price\nA,Jar,4\n"))
    assert (process["status"], process["counts"]["created"]) == ("COMPLETED", 1)
    assert installation.api.get(process["steps"][0]["url"]).json()["rows"] == [
        {"sku": "A", "name": "Jar", "price": "4"}
    ]

    taken = installation.run("serve", "--port", installation.port, status=1)
    assert f"Cannot listen on 127.0.0.1:{installation.port}" in taken.stderr

    workers = workers_of(installation)
    assert len(workers) == 2
    installation.server.send_signal(signal.SIGINT)
    assert installation.server.wait() == 0
    wait_for(lambda: not any(map(is_running, workers)), "the workers to end")


def test_the_demo_and_the_password_come_once(installation):
    installation.serve("--demo", "--workers", "0")
    assert "Password:" in installation.log.read_text()
    processes = installation.api.get("loader-processes/").json()["results"]
    outcomes = {(process["status"], any(step["warnings"] for step in process["steps"])) for process in processes}
    assert {("COMPLETED", False), ("COMPLETED", True)} <= outcomes
    assert [process["failureArea"] for process in processes if process["failureArea"]] == ["TRANSFORMING_DATA"]
    installation.stop()

    installation.serve("--demo", "--workers", "0")
    assert "Password:" not in installation.log.read_text()
    assert installation.api.get("loader-processes/").json()["results"] == processes
