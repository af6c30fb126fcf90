"""A real installation in a temporary folder: its commands, and `serve` with its workers."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import httpx

from tests.loading import CASES
from tests.waiting import PATIENCE_SECONDS, wait_for

COMMAND = [sys.executable, "-m", "loader_admin"]
CASE_CONFIG = {
    "name": "case",
    "loadType": ["ITEM"],
    "federatedMappings": {"federatedId": "sku", "typePath": "item:product"},
}


class Installation:
    def __init__(self, folder: Path, **environment):
        self.folder = folder
        self.environment = {key: value for key, value in os.environ.items() if key not in _NOT_INHERITED}
        self.environment |= {"LOADER_DATA_DIR": str(folder / "data"), **environment}
        self.server = None
        self.port = 0
        self.password = None

    def run(self, *arguments, status=0):
        done = subprocess.run([*COMMAND, *map(str, arguments)], env=self.environment, capture_output=True, text=True)
        assert "Traceback" not in done.stderr, done.stderr
        assert done.returncode == status, done.stderr + done.stdout
        return done

    def write(self, name, content):
        (self.folder / name).write_text(content)
        return self.folder / name

    def apply(self, **setup):
        self.run("apply", self.write("setup.json", json.dumps(setup)))

    def add_products(self):
        self.run("apply", CASES / "setup.yaml")

    def serve(self, *arguments):
        """Start it on the port that it had before, if any, and sign `api` in as an administrator."""
        self.log = self.folder / "serve.log"
        with self.log.open("w") as log:
            command = [*COMMAND, "serve", "--port", str(self.port), *arguments]
            self.server = subprocess.Popen(command, env=self.environment, stdout=log, stderr=subprocess.STDOUT)
        self.port = int(wait_for(self._announced_port, "the server"))
        self.url = f"http://127.0.0.1:{self.port}"
        if password := re.search(r"Password: (\S+)", self.log.read_text()):
            self.password = password[1]
        token = self.run("token", "admin").stdout.strip()
        headers = {"Authorization": f"Token {token}"}
        self.api = httpx.Client(
            base_url=f"{self.url}/api/v1", headers=headers, timeout=PATIENCE_SECONDS, trust_env=False
        )

    def _announced_port(self):
        assert self.server.poll() is None, self.log.read_text()
        found = re.search(r"http://127.0.0.1:(\d+)/", self.log.read_text())
        return found and found[1]

    def upload(self, content, config="case", filename="feed.csv", **fields):
        files = {"file": (filename, content.encode() if isinstance(content, str) else content)}
        response = self.api.post("loader-processes/", data={"config": config, **fields}, files=files)
        assert response.status_code == 202, response.text
        return response.json()["id"]

    def process(self, number):
        return self.api.get(f"loader-processes/{number}/").json()

    def reaches(self, number, *statuses):
        """The process, once it has one of the statuses or has come to rest."""
        statuses = (*statuses, "COMPLETED", "FAILED", "CANCELLED", "AWAITING_REVIEW")
        return wait_for(lambda: (found := self.process(number))["status"] in statuses and found, f"process {number}")

    def stop(self, *, kill=False):
        if self.server:
            self.api.close()
            self.server.kill() if kill else self.server.terminate()
            self.server.wait(PATIENCE_SECONDS)
            self.server = None
            assert "Traceback" not in self.log.read_text(), self.log.read_text()


_NOT_INHERITED = ("DJANGO_SETTINGS_MODULE", "DATABASE_URL", "CELERY_BROKER_URL")
