"""Servers of the tests' own, on loopback. `python -m tests.servers COMMAND` runs a command on PostgreSQL and Redis."""

import os
import re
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

import httpx
import psycopg
import pytest

from tests.waiting import PATIENCE_SECONDS, wait_for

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
    """Debian keeps PostgreSQL's programs off the path, and nginx off that of most users."""
    folders = [*sorted(map(str, Path("/usr/lib/postgresql").glob("*/bin")), reverse=True), os.environ["PATH"]]
    folders.append("/usr/sbin")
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

    def _listens(self):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0

    @contextmanager
    def hung(self):
        """It takes connections, and answers none."""
        self.process.send_signal(signal.SIGSTOP)
        try:
            yield
        finally:
            self.process.send_signal(signal.SIGCONT)

    def stop(self):
        """Each server takes SIGINT as the order to drop their clients and end."""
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


class S3(_Server):
    """moto's S3 API, with one bucket, which is empty after each start. `options` are those of django-storages."""

    # Without the first, boto3 may ask a cloud's metadata service. The second spares the tests its retries.
    environment = {"AWS_EC2_METADATA_DISABLED": "true", "AWS_MAX_ATTEMPTS": "1", "NO_PROXY": "127.0.0.1"}

    def __init__(self):
        super().__init__()
        self.options = {
            "endpoint_url": f"http://127.0.0.1:{self.port}",
            "bucket_name": "private-bucket",
            "region_name": "us-east-1",
            "access_key": "testing",
            "secret_key": "testing",
        }
        self._bucket = f"{self.options['endpoint_url']}/{self.options['bucket_name']}"

    def start(self):
        command = [sys.executable, "-m", "moto.server", "--host", "127.0.0.1", "--port", str(self.port)]
        self._start(command, self._listens, env=os.environ | self.environment)
        httpx.put(self._bucket, timeout=PATIENCE_SECONDS, trust_env=False).raise_for_status()

    def names(self):
        listing = httpx.get(self._bucket, trust_env=False).raise_for_status()
        return re.findall("<Key>(.*?)</Key>", listing.text)


class Nginx(_Server):
    """It runs the `server` block that `start` is given, and keeps its files in `folder`."""

    def __init__(self, folder):
        super().__init__()
        self._folder = folder
        self._program = program("nginx")

    def start(self, server):
        temporary = "".join(f"{use}_temp_path {use};" for use in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
        main = "daemon off; master_process off; pid nginx.pid; events {}"
        (self._folder / "nginx.conf").write_text(f"{main} http {{ access_log off; {temporary} {server} }}")
        self._start([self._program, "-e", "stderr", "-p", self._folder, "-c", "nginx.conf"], self._listens)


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

    def start(self, *, durable=False):
        """Unless `durable`, it does not wait for the disk."""
        address = ["-h", "127.0.0.1", "-p", str(self.port)]
        probe = [program("pg_isready"), "--quiet", *address]
        command = [program("postgres"), "-D", ".", f"--fsync={durable}", "-k", "", *address]
        self._start(command, lambda: subprocess.call(probe) == 0, **self._as_owner)

    def close(self):
        self.stop()
        shutil.rmtree(self._folder)


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    is_durable = sys.argv[1] == "--durable"
    try:
        with closing(Postgres()) as postgres, closing(Redis()) as redis:
            postgres.start(durable=is_durable)
            redis.start()
            servers = {"DATABASE_URL": postgres.url, "CELERY_BROKER_URL": redis.url}
            sys.exit(subprocess.call(sys.argv[1 + is_durable :], env=os.environ | servers))
    except pytest.skip.Exception as missing:
        sys.exit(f"This needs PostgreSQL and Redis, and {missing}.")
