"""Tokens on either database: their use costs a reader nothing, and those of the first release are kept."""

from tests.faults.site import COMMITTING, feed

LAST_USE = "SELECT last_used FROM loader_admin_apitoken WHERE name = 'Shop'"


def test_a_reader_does_not_wait_for_a_commit(site):
    site.open()
    site.run("token", "admin", "--name", "Old")
    site.sql("UPDATE loader_admin_apitoken SET expiry = '2020-01-01 00:00:00' WHERE name = 'Old'")
    headers = {"Authorization": f"Token {site.run('token', 'admin', '--name', 'Shop').stdout.strip()}"}
    number, _ = site.hold(COMMITTING, feed(5, 1))
    assert site.api.get("entities/", headers=headers).json()["results"] == []
    site.gate.open()
    site.reaches(number)
    assert site.api.get("entities/", headers=headers).json()["count"] == 5
    assert site.sql(LAST_USE) != [(None,)]


def test_a_token_in_the_clear_is_hashed(site):
    key = "0123456789abcdef0123456789abcdef01234567"
    site.run("token", "robot", "--group", "Viewer")
    site.sql("CREATE TABLE authtoken_token (key varchar(40), created timestamptz, user_id integer)")
    site.sql(f"INSERT INTO authtoken_token SELECT '{key}', date_joined, id FROM auth_user")
    site.run("migrate", "loader_admin", "0009_api_tokens")
    site.open(workers=0)
    assert site.api.get("projects/", headers={"Authorization": f"Token {key}"}).status_code == 200
