"""The first release stored its tokens in the clear."""

import subprocess

import pytest

from tests.released.make import HERE
from tests.released.test_released import Upgraded

REVOKED = "0123456789abcdef0123456789abcdef01234567"


def files_holding(text, folder):
    """Searched by another process, since closing a file here would end this one's locks on it."""
    found = subprocess.run(["grep", "-rlF", text, "."], cwd=folder, capture_output=True, text=True)
    return [name.removeprefix("./") for name in found.stdout.splitlines()]


@pytest.fixture
def release(tmp_path):
    release = Upgraded(HERE / "18b4597.tar.xz", tmp_path)
    yield release
    release.stop()


def test_a_token_still_works_and_is_nowhere_in_the_data_folder(release):
    tokens = [key for (key,) in release.sql("SELECT key FROM authtoken_token")]
    assert release.answers["token"] in tokens
    # It stays open, so that the log is not removed: a killed server leaves one behind.
    database = release.connect()
    database.executescript(
        f"""
        PRAGMA secure_delete = OFF;
        INSERT INTO django_admin_log (object_id, object_repr, action_flag, change_message, content_type_id, user_id,
            action_time) SELECT user_id, key, 1, '[]', type.id, user_id, created
            FROM authtoken_token, django_content_type AS type WHERE model = 'tokenproxy';
        CREATE TABLE freed AS WITH RECURSIVE copies(n) AS (SELECT 1 UNION SELECT n + 1 FROM copies WHERE n < 50000)
            SELECT key, '{REVOKED}' FROM authtoken_token, copies;
        PRAGMA wal_checkpoint;
        DROP TABLE freed;
        """
    )
    for token in (*tokens, REVOKED):
        assert sorted(files_holding(token, release.data)) == ["catalog.sqlite3", "catalog.sqlite3-wal"]

    release.serve("--workers", "0")
    for token in tokens:
        assert release.api.get("projects/", headers={"Authorization": f"Token {token}"}).status_code == 200
    for token in (*tokens, REVOKED):
        assert files_holding(token, release.data) == []
    console = release.sign_in()
    assert console.get("/admin/").status_code == 200
    assert "buyer" in console.get("/admin/tokens/").text
    database.close()
