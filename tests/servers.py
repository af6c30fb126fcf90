"""A PostgreSQL and a Redis of the tests' own, on loopback. `python -m tests.servers COMMAND` runs a command on them."""

import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
from contextlib import closing, contextmanager
from pathlib import Path
from urllib.parse import urlsplit
from uuid import uuid4

import psycopg
import pytest

from tests.waiting import wait_for

# Where these are set, the tests run on those servers instead of SQLite and the embedded broker.
DATABASE_URL = os.environ.get("DATABASE_URL")
BROKER_URL = os.environ.get("CELERY_BROKER_URL")


@contextmanager
def new_database(copy_of=None):
    """The address of a database beside the one of DATABASE_URL."""
    name, template = f"test_{uuid4().hex}", urlsplit(copy_of).path[1:] if copy_of else "template0"
    with psycopg.connect(DATABASE_URL, autocommit=True) as server:
        server.execute(f"CREATE DATABASE {name} TEMPLATE {template}")
        try:
            yield _with_path(DATABASE_URL, name)
        finally:
            server.execute(f"DROP DATABASE {name} WITH (FORCE)")


def own_broker():
    """Redis's database 1 for the first of pytest's processes, 2 for the second, and so on."""
    return _with_path(BROKER_URL, 1 + int(os.environ.get("PYTEST_XDIST_WORKER", "gw0").removeprefix("gw")))


def _with_path(url, path):
    return urlsplit(url)._replace(path=f"/{path}").geturl()


def program(name):
    """Debian keeps PostgreSQL's programs off the path."""
    folders = [*sorted(map(str, Path("/usr/lib/postgresql").glob("*/bin")), reverse=True), os.environ["PATH"]]
    found = shutil.which(name, path=os.pathsep.join(folders))
    return found or (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{name} is not installed")


class _Server:
    def __init__(self):
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        self.process = None

    def _start(self, command, is_ready, **options):
        with tempfile.NamedTemporaryFile() as log:
            self.process = subprocess.Popen(command, stdout=log, stderr=log, start_new_session=True, **options)

            def answers():
                assert self.process.poll() is None, Path(log.name).read_text()
                return is_ready()

            wait_for(answers, command[0])

    def stop(self):
        """Both servers take SIGINT as the order to drop their clients and end."""
        if self.process:
            self.process.send_signal(signal.SIGINT)
            self.process.wait()
            self.process = None

    close = stop


class Redis(_Server):
    def __init__(self):
        super().__init__()
        self.url = f"redis://127.0.0.1:{self.port}/0"
        self._command = [program("redis-server"), "--bind", "127.0.0.1", "--port", str(self.port), "--save", ""]

    def start(self):
        self._start(self._command, self._listens)

    def _listens(self):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0


class Postgres(_Server):
    """It sorts as English does, like most real servers and unlike SQLite."""

    def __init__(self):
        super().__init__()
        self.url = f"postgres://loader@127.0.0.1:{self.port}/postgres"
        initdb = program("initdb")
        self._folder = tempfile.mkdtemp(prefix="loader-admin-postgres-")
        self._as_owner = {"cwd": self._folder, "user": None}
        if os.geteuid() == 0:  # it refuses to run as root
            shutil.chown(self._folder, "nobody")
            self._as_owner["user"] = "nobody"
        language = ["--encoding=UTF8", "--locale=C", "--locale-provider=icu", "--icu-locale=en-US"]
        command = [initdb, "--pgdata=.", "--username=loader", "--auth=trust", "--no-sync", *language]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL, **self._as_owner)

    def start(self):
        address = ["-h", "127.0.0.1", "-p", str(self.port)]
        probe = [program("pg_isready"), "--quiet", *address]
        command = [program("postgres"), "-D", ".", "-F", "-k", "", *address]
        self._start(command, lambda: subprocess.call(probe) == 0, **self._as_owner)

    def close(self):
        self.stop()
        shutil.rmtree(self._folder)


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with closing(Postgres()) as postgres, closing(Redis()) as redis:
        postgres.start()
        redis.start()
        servers = {"DATABASE_URL": postgres.url, "CELERY_BROKER_URL": redis.url}
        sys.exit(subprocess.call(sys.argv[1:], env=os.environ | servers))
