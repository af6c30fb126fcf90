import gzip
import os
import random
import subprocess
import sys
import tempfile

import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import storages

from loader_admin.infra.outages import StorageOutage
from loader_admin.infra.storage import on_disk, save
from pipeline.core.files import PACKED

ROWS = b"A1,Jar,4.50\r\n" * 300_000


@pytest.mark.parametrize("content", [b"", ROWS, random.Random(1).randbytes(3_000_000)], ids=["empty", "text", "noise"])
def test_it_reads_back_byte_for_byte(content):
    with on_disk(save(f"feeds/a{PACKED}", ContentFile(content))) as path:
        assert path.read_bytes() == content


def test_it_takes_less_room_and_is_never_read_in_part():
    name = save(f"feeds/b{PACKED}", ContentFile(ROWS))
    stored = storages["configured"]
    assert stored.size(name) < len(ROWS) / 100
    with stored.open(name, "r+b") as file:
        file.truncate(stored.size(name) - 5)
    with pytest.raises(StorageOutage), on_disk(name):
        pass


def test_the_copy_of_a_killed_process_goes_and_one_in_use_stays(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    name = save(f"feeds/c{PACKED}", ContentFile(ROWS))
    with on_disk(name) as in_use:
        (tmp_path / "loader-admin-copy-killed").write_bytes(ROWS)
        with on_disk(name) as another:
            assert set(tmp_path.iterdir()) == {in_use, another}
            another.unlink()  # as another process may, between its closing and its removal


def test_a_killed_process_leaves_an_archives_feed_only_until_the_next_file_is_opened(tmp_path, monkeypatch):
    archive, folder = tmp_path / "feed.csv.gz", tmp_path / "temporary"
    archive.write_bytes(gzip.compress(ROWS))
    folder.mkdir()
    killed = (
        "import os, sys, pathlib; from pipeline.formats.archives.unpacking import unpacked_start\n"
        "with unpacked_start(pathlib.Path(sys.argv[1]), 'feed.csv.gz', None): os._exit(0)"
    )
    subprocess.run([sys.executable, "-c", killed, archive], env=os.environ | {"TMPDIR": str(folder)}, check=True)
    assert len(list(folder.iterdir())) == 1
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    with on_disk(save(f"feeds/d{PACKED}", ContentFile(ROWS))) as in_use:
        assert list(folder.iterdir()) == [in_use]
