import signal
import subprocess

from tests.serving import wait_for


def workers_of(installation):
    found = subprocess.run(["pgrep", "-P", str(installation.server.pid)], capture_output=True, text=True)
    return found.stdout.split()


def is_running(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", pid], capture_output=True, text=True).stdout
    return state.strip()[:1] not in ("", "Z")


def test_a_worker_loads_an_upload_and_ctrl_c_stops_everything(stocked):
    stocked.serve()
    process = stocked.reaches(stocked.upload("sku,name,price\nA,Jar,4\n"))
    assert (process["status"], process["counts"]["created"]) == ("COMPLETED", 1)
    assert stocked.api.get(process["steps"][0]["url"]).json()["rows"] == [{"sku": "A", "name": "Jar", "price": "4"}]

    taken = stocked.run("serve", "--port", stocked.port, status=1)
    assert f"Cannot listen on 127.0.0.1:{stocked.port}" in taken.stderr

    headers = {"Authorization": f"Token {stocked.run('token', 'admin').stdout.strip()}"}
    assert stocked.api.get("projects/", headers=headers).status_code == 200

    workers = workers_of(stocked)
    assert len(workers) == 2
    stocked.server.send_signal(signal.SIGINT)
    assert stocked.server.wait() == 0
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
