"""Every command of docs/running/deployment.md, taken from the page. Only its example paths and hosts are replaced."""

import os
import re
import shlex
import subprocess
import sys
import textwrap
from contextlib import ExitStack, closing
from pathlib import Path

import httpx
import psycopg
import pytest

from tests.loading import BASE_SETUP
from tests.servers import S3, Nginx, Postgres, Redis, program
from tests.serving import CASE_CONFIG, Installation
from tests.waiting import PATIENCE_SECONDS

pytestmark = pytest.mark.slow
ROOT = Path(__file__).parents[1]
PAGE = (ROOT / "docs/running/deployment.md").read_text()
(NGINX,) = re.findall(r"```nginx\n(.*?)```", PAGE, re.S)
PROSE = PAGE.replace(f"```nginx\n{NGINX}```", "")
BLOCKS = [textwrap.dedent(block) for block in re.findall(r"(?:^    .*\n)+", PROSE, re.M)]
COMMANDS = BLOCKS + re.findall(r"`((?:loader-admin|pip) .*?)`", PROSE)
JAR = "sku,name,price\nA,Jar,4\n"
taken = set()


def command(words):
    (found,) = [each for each in COMMANDS if words in each]
    taken.add(found)
    return found


INSTALL, WHEEL = command("-m venv"), command("pip wheel")
SERVE, WORKER = command("loader-admin serve"), command("loader-admin worker")
CLUSTER, OBJECT_STORE, PROXY = command("CELERY_BROKER_URL"), command("S3Storage"), command("LOADER_HTTPS")
BACKUP, DUMP, RESTORE = command("sqlite3"), command("pg_dump"), command("pg_restore")
UNLOCK, PRUNE = command("axes_reset"), command("prune")


def replaced(text, examples):
    for example, own in examples.items():
        assert example in text
        text = text.replace(example, str(own))
    return text


def shell(site, script, folder=None):
    """Runs it in the site's folder, and keeps what it exports for the site's later processes."""
    exported = site.folder / "exported"
    done = subprocess.run(
        ["bash", "-ec", f"{script}\nenv -0 >{exported}"],
        cwd=folder or site.folder,
        env=site.environment,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    site.environment = dict(line.split("=", 1) for line in exported.read_text().split("\0") if line)
    return done.stdout + done.stderr


@pytest.fixture
def stack():
    with ExitStack() as stack:
        yield stack


@pytest.fixture
def site(tmp_path, stack):
    """With the data folder that the page names, and `serve` started as it says."""
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    site = Installation(tmp_path, LOADER_DATA_DIR=str(tmp_path / "loader-data"), PATH=path)
    site.command = shlex.split(SERVE.removesuffix(" serve"))
    yield site
    site.stop()


def started(stack, server):
    stack.enter_context(closing(server)).start()
    return server


def load_a_jar(site):
    site.apply(**BASE_SETUP, loaderConfigs=[CASE_CONFIG])
    assert site.reaches(site.upload(JAR))["status"] == "COMPLETED"


def assert_has_the_jar(site):
    assert site.api.get("entities/").json()["results"][0]["name"] == "Jar"
    assert site.api.get("feeds/1/file/").text == JAR


def test_no_command_is_left_out():
    assert set(COMMANDS) == taken


def test_installing_and_an_object_store(site, stack):
    site.environment |= {"PIP_COMPILE": "false", "PIP_WHEEL_DIR": str(site.folder)}
    shell(site, replaced(INSTALL, {"/opt/loader-admin": site.folder / "opt"}), ROOT)
    assert shell(site, "command -v loader-admin").strip() == str(site.folder / "opt/bin/loader-admin")
    shell(site, WHEEL, ROOT)
    assert len(list(site.folder.glob("loader_admin-*.whl"))) == 1

    store = started(stack, S3())
    own = {"loader-files": store.options["bucket_name"], "https://s3.example.com": store.options["endpoint_url"]}
    credentials = {"AWS_ACCESS_KEY_ID": "testing", "AWS_SECRET_ACCESS_KEY": "testing"}
    site.environment |= store.environment | credentials | {"AWS_DEFAULT_REGION": "us-east-1"}
    shell(site, replaced(OBJECT_STORE, own))
    site.serve("--workers", "1")
    load_a_jar(site)
    assert_has_the_jar(site)
    assert store.names()


def test_a_backup_while_it_runs_restores_and_pruning_frees_storage(site):
    program("sqlite3")
    site.serve("--workers", "1")
    shell(site, BACKUP)
    load_a_jar(site)
    shell(site, BACKUP)
    site.sql("UPDATE loader_admin_loaderprocess SET finished_at = '2020-01-01 00:00:00'")
    assert "Removed step results: 1" in shell(site, PRUNE)
    site.stop()

    site.environment["LOADER_DATA_DIR"] = str(site.folder / "backup")
    site.serve("--workers", "0")
    assert_has_the_jar(site)
    assert site.api.get("loader-processes/1/steps/1/").json()["rows"][0]["name"] == "Jar"


def test_several_machines_and_their_backup(site, stack):
    postgres, redis = started(stack, Postgres()), started(stack, Redis())
    own = {
        "db.example.com": f"127.0.0.1:{postgres.port}",
        "queue.example.com:6379": f"127.0.0.1:{redis.port}",
        "/mnt/shared": site.folder / "shared",
    }
    database = stack.enter_context(psycopg.connect(postgres.url, autocommit=True))
    database.execute("CREATE DATABASE loader")
    shell(site, replaced(CLUSTER, own))
    site.serve("--workers", "0")
    elsewhere = site.environment | {"LOADER_DATA_DIR": str(site.folder / "elsewhere")}
    with subprocess.Popen(shlex.split(WORKER), env=elsewhere) as worker:
        try:
            load_a_jar(site)
        finally:
            worker.kill()
    shell(site, DUMP)
    site.stop()

    database.execute("DROP DATABASE loader WITH (FORCE)")
    database.execute("CREATE DATABASE loader")
    shell(site, RESTORE)
    site.serve("--workers", "0")
    assert_has_the_jar(site)
    site.stop()


def sign_in(url, source, password, **headers):
    """The status of a login as kim, from one of the loopback addresses."""
    transport = httpx.HTTPTransport(local_address=source, verify=False)
    with httpx.Client(transport=transport, headers=headers, timeout=PATIENCE_SECONDS, trust_env=False) as browser:
        csrf = browser.get(f"{url}/login/").cookies["csrftoken"]
        form = {"username": "kim", "password": password, "csrfmiddlewaretoken": csrf}
        return browser.post(f"{url}/login/", data=form, headers={"Cookie": f"csrftoken={csrf}"}).status_code


def serve_to_kim(site):
    site.serve("--workers", "0")
    site.sql("UPDATE auth_user SET username = 'kim'")


needs_loopback_addresses = pytest.mark.skipif(sys.platform != "linux", reason="Only Linux answers at all of 127/8")
AS_PROXIED = {"Host": "loader.example.com", "Origin": "https://loader.example.com"}


@needs_loopback_addresses
def test_behind_the_proxy(site, stack):
    nginx = stack.enter_context(closing(Nginx(site.folder)))
    assert "no issues" in shell(site, PROXY)
    serve_to_kim(site)
    shell(
        site, f"{program('openssl')} req -x509 -newkey rsa:2048 -nodes -subj /CN=x -keyout loader.key -out loader.pem"
    )
    own = {"listen 443": f"listen 127.0.0.1:{nginx.port}", "/etc/ssl": site.folder, ":8080": f":{site.port}"}
    nginx.start(replaced(NGINX, own))
    proxy = f"https://127.0.0.1:{nginx.port}"

    def attempt(source, password, claims):
        return sign_in(proxy, source, password, **AS_PROXIED, **{"X-Forwarded-For": claims})

    assert [attempt("127.0.0.2", "wrong", f"127.0.0.{claim}") for claim in range(3, 8)] == [200, 200, 200, 200, 429]
    assert attempt("127.0.0.2", site.password, "127.0.0.9") == 429
    assert attempt("127.0.0.3", site.password, "127.0.0.2") == 302
    shell(site, UNLOCK)
    assert attempt("127.0.0.2", site.password, "127.0.0.2") == 302

    for url in (proxy, site.url):
        assert httpx.get(f"{url}/health/", verify=False, trust_env=False).json() == {"status": "ok"}
    assert httpx.get(f"{site.url}/login/", headers=AS_PROXIED, trust_env=False).status_code == 301


@needs_loopback_addresses
@pytest.mark.parametrize(
    "settings",
    [{}, {"LOADER_HTTPS": "true"}, {"LOADER_HTTPS": "true", "LOADER_PROXY_ADDRESS": "127.0.0.9"}],
    ids=["no proxy", "a proxy that is not named", "past the proxy"],
)
def test_no_other_senders_header_is_believed(installation, settings):
    installation.environment |= settings
    serve_to_kim(installation)
    headers = {"X-Forwarded-Proto": "https", "Origin": installation.url.replace("http", "https")} if settings else {}
    claims = ({"X-Forwarded-For": f"127.0.0.{claim}"} for claim in range(3, 8))
    answers = [sign_in(installation.url, "127.0.0.1", "wrong", **headers, **claim) for claim in claims]
    assert answers == [200, 200, 200, 200, 429]


def test_a_proxy_is_named_by_its_address(installation):
    installation.environment["LOADER_PROXY_ADDRESS"] = "localhost"
    assert "must be an IP address" in installation.run("dump", status=1).stderr
