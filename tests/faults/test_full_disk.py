"""A full disk fails the load with a clear message, and harms nothing stored."""

import base64
import os
import re
import resource
import shutil
import subprocess
import sys
from contextlib import closing, contextmanager, suppress

import pytest

from tests.faults.site import CHUNK_ROWS, COMMITTING, PARSING, feed, items

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="It needs Linux's tmpfs or prlimit")
MB = 2**20
# More than a few loads write to the database's log, and less than one chunk of `large_feed`.
FILE_SIZE_LIMIT = 4 * MB
# As PostgreSQL reports it.
REFUSE_THE_COMMIT = """
    CREATE FUNCTION refuse() RETURNS trigger LANGUAGE plpgsql AS
        $$ BEGIN RAISE disk_full USING MESSAGE = 'could not extend file: No space left on device'; END $$;
    CREATE CONSTRAINT TRIGGER refuse AFTER INSERT ON loader_admin_record INITIALLY DEFERRED
        FOR EACH ROW EXECUTE FUNCTION refuse()
"""


def large_feed():
    lines = (f"{sku},Jar,2,{base64.b64encode(os.urandom(50_000)).decode()}\n" for sku in range(2 * CHUNK_ROWS))
    return "sku,name,price,description\n" + "".join(lines)


@pytest.fixture
def full_disk(site):
    """Makes the disk full for a process. It is a small tmpfs where one can be mounted, or else a limit on file size."""
    disk = site.folder / "disk"
    disk.mkdir()
    is_mounted = not subprocess.run(["mount", "-t", "tmpfs", "-o", "size=160m", "tmpfs", disk]).returncode

    @contextmanager
    def filled(pid):
        with suppress(OSError), (disk / "filling").open("wb", buffering=0) as filling:
            while True:
                filling.write(bytes(MB))
        yield
        (disk / "filling").unlink()

    @contextmanager
    def limited(pid):
        usual = resource.prlimit(pid, resource.RLIMIT_FSIZE)
        resource.prlimit(pid, resource.RLIMIT_FSIZE, (FILE_SIZE_LIMIT, usual[1]))
        yield
        resource.prlimit(pid, resource.RLIMIT_FSIZE, usual)

    try:
        if site.data.exists():
            shutil.move(site.data, disk)
        site.environment |= {"LOADER_DATA_DIR": str(disk / "data"), "TMPDIR": str(disk)}
        site.open()
        assert site.load(feed(5, 1))["status"] == "COMPLETED"
        yield filled if is_mounted else limited
    finally:
        if is_mounted:
            subprocess.run(["umount", "--lazy", disk], check=True)


def assert_unharmed(site):
    assert site.catalog() == items(5, 1)
    assert site.api.get("loader-processes/1/steps/1/").json()["rows"][0]["name"] == "Jar"
    assert site.is_on_postgres or site.sql("PRAGMA integrity_check") == [("ok",)]


def test_a_token_still_reads(site, full_disk):
    site.sql("UPDATE loader_admin_apitoken SET last_used = NULL")
    with closing(site.connect()) as database:
        # Keeps SQLite's shared memory, as a running load does, and leaves its log no room to reuse.
        site.is_on_postgres or database.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        with full_disk(site.server.pid):
            assert site.api.get("entities/").json()["count"] == 5


def test_at_upload(site, full_disk):
    with full_disk(site.server.pid):
        refusal = site.api.post("loader-processes/", data={"config": "case"}, files={"file": ("a.csv", large_feed())})
    assert refusal.status_code == 507
    assert "could not be stored" in refusal.text
    assert site.api.get("feeds/").json()["count"] == len(list((site.data / "files/feeds").iterdir())) == 1
    assert_unharmed(site)
    assert site.load(large_feed())["status"] == "COMPLETED"


@pytest.mark.parametrize("phase", [PARSING, COMMITTING], ids=["in step results", "at the commit"])
def test_during_a_load(site, full_disk, phase):
    is_for_postgres = site.is_on_postgres and phase == COMMITTING
    if is_for_postgres:
        site.sql(REFUSE_THE_COMMIT)
    number, worker = site.hold(phase, large_feed())
    with full_disk(worker):
        site.gate.open()
        process = site.reaches(number)
        assert (process["status"], process["failureArea"]) == ("FAILED", "UPLOADING_DATA")
        assert [issue["code"] for issue in process["issues"]] == ["storage-fault"]
        assert re.search("space left|is full|too large|I/O error", process["issues"][0]["message"])
        assert_unharmed(site)
    if is_for_postgres:
        site.sql("DROP FUNCTION refuse CASCADE")
    again = site.api.post(f"loader-processes/{number}/rerun/").json()["id"]
    assert site.reaches(again)["counts"]["created"] == 2 * CHUNK_ROWS - 5
