"""A real installation in a temporary folder: its commands, and `serve` with its workers."""

import hashlib
import json
import os
import re
import secrets
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, contextmanager
from pathlib import Path

import httpx
import psutil
import psycopg

from tests.waiting import PATIENCE_SECONDS, wait_for

COMMAND = [sys.executable, "-m", "loader_admin"]
CASE_CONFIG = {
    "name": "case",
    "loadType": ["ITEM"],
    "federatedMappings": {"federatedId": "sku", "typePath": "item:product"},
}


class Installation:
    command = COMMAND
    # Each is called with every reply that `api` gets.
    reply_checks = ()

    def __init__(self, folder: Path, **environment):
        self.folder = folder
        self.environment = {key: value for key, value in os.environ.items() if key not in _NOT_INHERITED}
        self.environment |= {"LOADER_DATA_DIR": str(folder / "data"), **environment}
        self.server = None
        self.port = 0
        self.password = None

    @property
    def data(self):
        return Path(self.environment["LOADER_DATA_DIR"])

    @property
    def is_on_postgres(self):
        return "DATABASE_URL" in self.environment

    def run(self, *arguments, status=0):
        done = subprocess.run(
            [*self.command, *map(str, arguments)], env=self.environment, capture_output=True, text=True
        )
        assert "Traceback" not in done.stderr, done.stderr
        assert done.returncode == status, done.stderr + done.stdout
        return done

    def write(self, name, content):
        (self.folder / name).write_text(content)
        return self.folder / name

    def apply(self, **setup):
        self.run("apply", self.write("setup.json", json.dumps(setup)))

    def add_products(self):
        self.run("apply", Path(__file__).parent / "cases/setup.yaml")

    def serve(self, *arguments):
        """Start it on the port that it had before, if any, and sign `api` in as an administrator."""
        self.log, self._checked = self.folder / "serve.log", 0
        with self.log.open("w") as log:
            command = [*self.command, "serve", "--port", str(self.port), *arguments]
            self.server = subprocess.Popen(command, env=self.environment, stdout=log, stderr=subprocess.STDOUT)
        self.port = int(wait_for(self._announced_port, "the server"))
        self.url = f"http://127.0.0.1:{self.port}"
        if password := re.search(r"Password: (\S+)", self.log.read_text()):
            self.password = password[1]
        headers = {"Authorization": f"Token {self._token()}"}
        self.api = httpx.Client(
            base_url=f"{self.url}/api/v1", headers=headers, timeout=PATIENCE_SECONDS, trust_env=False
        )
        self.api.event_hooks["response"].append(self._check_reply)

    def _check_reply(self, response):
        for check in self.reply_checks:
            check(response)

    def _token(self):
        """Written directly, since the `token` command would cost each test another process."""
        token = secrets.token_hex(32)
        self.sql(
            "INSERT INTO loader_admin_apitoken (digest, token_key, name, created, user_id)"
            f" SELECT '{hashlib.sha512(token.encode()).hexdigest()}', '', 'Tests', CURRENT_TIMESTAMP, id"
            " FROM auth_user WHERE username = 'admin'"
        )
        return token

    def _announced_port(self):
        assert self.server.poll() is None, self.log.read_text()
        found = re.search(r"http://127.0.0.1:(\d+)/", self.log.read_text())
        return found and found[1]

    def add_loaders(self, *configs):
        for config in configs:
            response = self.api.post("loader-configs/", json=config)
            assert response.status_code == 201, response.text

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

    def sign_in(self, username="admin"):
        console = httpx.Client(base_url=self.url, timeout=PATIENCE_SECONDS, trust_env=False)
        console.headers["X-CSRFToken"] = console.get("/login/").cookies["csrftoken"]
        assert console.post("/login/", data={"username": username, "password": self.password}).status_code == 302
        console.headers["X-CSRFToken"] = console.cookies["csrftoken"]
        return console

    def connect(self):
        if self.is_on_postgres:
            return psycopg.connect(self.environment["DATABASE_URL"], autocommit=True)
        return sqlite3.connect(self.data / "catalog.sqlite3", PATIENCE_SECONDS, isolation_level=None)

    def sql(self, statement):
        with closing(self.connect()) as database:
            cursor = database.execute(statement)
            return cursor.fetchall() if cursor.description else []

    @contextmanager
    def restored(self):
        """Puts its SQLite database back afterwards. The files can stay, since their names are random."""
        with closing(sqlite3.connect(":memory:")) as copy, closing(self.connect()) as database:
            database.backup(copy)
            try:
                yield
            finally:
                self._wait_until_idle()
                copy.backup(database)

    def _wait_until_idle(self):
        """The server goes on with a request that the browser has given up, such as the preview of a page it left."""
        server = psutil.Process(self.server.pid)

        def is_idle():
            before = sum(server.cpu_times())
            time.sleep(0.15)
            return sum(server.cpu_times()) == before

        wait_for(is_idle, "the server to rest")

    def stop(self, *, kill=False):
        if self.server:
            self.api.close()
            self.server.kill() if kill else self.server.terminate()
            self.server.wait(PATIENCE_SECONDS)
            self.server = None
            self.check_log()

    def check_log(self):
        """What the server has logged since the last check."""
        text = self.log.read_text()
        new, self._checked = text[self._checked :], len(text)
        assert "Traceback" not in new, new


# Without bytecode, each process would compile the product again.
_NOT_INHERITED = ("PYTHONDONTWRITEBYTECODE", "DJANGO_SETTINGS_MODULE", "DATABASE_URL", "CELERY_BROKER_URL")
